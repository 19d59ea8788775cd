package rules

import "github.com/steptwo/steptwo/stub/wire"

// These rules concern a whole run, a script or a file, not one request's
// content, so their findings are made by the code that can see those.
var (
	Stalled = define(Rule{
		ID: "stalled", Summary: "never sent the next step", Class: wire.Broken, Cause: Loop,
		Why: "The model asked for a tool and nothing came back. The loop missed the calls, crashed on the reply, or decided too early that the turn was final.",
		Fix: "when a turn has calls, run them and send the results, whatever its text or finish reason",
	})
	RepeatedRequest = define(Rule{
		ID: "repeated-request", Summary: "sent the same request again after getting its answer", Class: wire.Broken, Cause: Loop,
		Why: "The history is not growing, so the loop would run, and be billed, for ever.",
		Fix: "add the model's turn and its results to the history before the next request",
	})
	EndlessLoop = define(Rule{
		ID: "endless-loop", Summary: "kept going for as long as the model made calls", Class: wire.Broken, Cause: Loop,
		Why: "A model can call tools for ever, and always does while tool_choice forces a call.",
		Fix: "cap the number of steps, and stop forcing tool_choice after the first call",
	})
	NoRequest = define(Rule{
		ID: "no-request", Summary: "never called the model", Class: wire.Broken, Cause: Loop,
		Why: "A test in which nothing reached the stub has tested nothing, and may have reached a real provider.",
		Fix: "give the SDK the stub's HTTP client or base URL, and a dummy key if it demands one",
	})
	NotPlayed = define(Rule{
		ID: "not-played", Summary: "never asked for turns that the scenario or cassette holds", Class: wire.Broken, Cause: Loop,
		Why: "The test passes over what it was written to cover, or the cassette is stale.",
		Fix: "send the requests that the script expects, or remove the turns or record again",
	})
	ToolsDropped = define(Rule{
		ID: "tools-dropped", Summary: "stopped declaring a tool that the script goes on to call", Class: wire.Broken, Cause: Emitter,
		Why: "APIs keep no tools between requests, so the model cannot take a second step.",
		Fix: "send the tool definitions with every request",
	})
	ScriptMismatch = define(Rule{
		ID: "script-mismatch", Summary: "does not declare the tools, or the schema, that the script calls", Class: wire.Broken, Cause: Emitter,
		Why: "Either the loop's tool definitions are wrong, or the script asks for something that a model would not send.",
		Fix: "correct the tool definition or the script; mark a call that is wrong on purpose with `invalid: true`",
	})
	MalformedRequest = define(Rule{
		ID: "malformed-request", Summary: "sent a body that cannot be read", Class: wire.Refused, Cause: Serialiser,
		Why: "Every provider refuses a body that is not one JSON object, or is too large.",
		Fix: "build the body with a JSON encoder",
	})
	UnknownPath = define(Rule{
		ID: "unknown-path", Summary: "called an address that no API has", Class: wire.Broken, Cause: Loop,
		Why: "The base URL is usually wrong, or the endpoint is not in the cassette.",
		Fix: "check the base URL and the method; record other endpoints in a cassette",
	})
	WrongResult = define(Rule{
		ID: "wrong-result", About: aboutCalls, Summary: "sent another result than the scenario expects", Class: wire.Broken, Cause: Dispatcher,
		Why: "A failure that is reported as a success, or an answer that is not the tool's, misleads the model.",
		Fix: "send the tool's own output, and report a failure as one",
	})
	Drift = define(Rule{
		ID: "drift", Summary: "sent another prompt or result than the cassette recorded", Class: wire.Advice, Cause: Loop,
		Why: "The recorded answer was given to other words, so the test may no longer show what the model would do.",
		Fix: "record the cassette again if the change matters",
	})
	NotRecorded = define(Rule{
		ID: "not-recorded", Summary: "sent a request for which the cassette has no answer", Class: wire.Broken, Cause: Loop,
		Why: "The conversation has taken another course than the recorded one.",
		Fix: "record the cassette again if the new request is right",
	})
	NotCarried = define(Rule{
		ID: "not-carried", Summary: "is played a recording that its API cannot hold whole", Class: wire.Advice, Cause: Loop,
		Why: "Signatures and server tools belong to the provider that made them.",
		Fix: "record on this API to cover what was left out",
	})
	Credential = define(Rule{
		ID: "credential", Summary: "left a credential in a cassette", Class: wire.Broken, Cause: Loop,
		Why: "Cassettes get committed, and a key in version control is a leaked key.",
		Fix: "revoke the credential, then remove it from the file and its history",
	})
	UnreadableReply = define(Rule{
		ID: "unreadable-reply", Summary: "has a recorded reply that is not of its API", Class: wire.Advice, Cause: Loop,
		Why: "The step after it cannot be compared with it, and no SDK could replay it.",
		Fix: "record the cassette again",
	})
)
