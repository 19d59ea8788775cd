package rules

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

// These rules need more than the wire shows: a log of the tools' runs, or the
// output of one part of a loop. Only Go tests have those.
var (
	ToolRanTwice = define(Rule{
		ID: "tool-ran-twice", Summary: "ran a tool more often than the model called it", Class: wire.Broken, Cause: Dispatcher,
		Why: "The request looks right, and the email is sent or the card charged twice.",
		Fix: "run each call once, when its turn is whole; retry the request alone, not the step",
	})
	ToolNotRun = define(Rule{
		ID: "tool-not-run", Summary: "sent a result for a call that it never ran", Class: wire.Broken, Cause: Dispatcher,
		Why: "The model believes a result that is stale or made up, and the work is not done.",
		Fix: "run every call; do not cache results by call id or tool name, since both recur",
	})
	WrongArguments = define(Rule{
		ID: "wrong-arguments", About: aboutCalls, Summary: "ran a tool with other arguments than the model's", Class: wire.Broken, Cause: Dispatcher,
		Why: "The history shows the model's arguments, so nothing on the wire reveals what the tool really did.",
		Fix: "hand the tool its own call's arguments; decode numbers exactly, not as float64",
	})
	UnvalidatedArguments = define(Rule{
		ID: "unvalidated-arguments", About: aboutCalls, Summary: "ran a tool on arguments that are malformed, cut short or against its schema", Class: wire.Broken, Cause: Dispatcher,
		Why: "Models do send such calls, and a tool that runs on one acts on half a path or a missing filter.",
		Fix: "check the finish reason and validate the arguments first, and answer a bad call with an error result",
	})
	RanBrokenTurn = define(Rule{
		ID: "ran-broken-turn", Summary: "ran a tool for a turn whose stream broke", Class: wire.Broken, Cause: Loop,
		Why: "The retry brings a new turn, and the model never learns what the first one did.",
		Fix: "run calls only after the stream's last event",
	})
	FailureHidden = define(Rule{
		ID: "failure-hidden", Summary: "reported a tool's failure as a success", Class: wire.Broken, Cause: Dispatcher,
		Why: "The model tells the user that the work is done.",
		Fix: "send the error's text as the result, with the error flag where the API has one",
	})
	ResultAltered = define(Rule{
		ID: "result-altered", About: aboutCalls, Summary: "sent a result that is not what the tool returned", Class: wire.Broken, Cause: Serialiser,
		Why: "The tool ran, and the model never sees its answer.",
		Fix: "send each tool's output as its call's result",
	})
	Panicked = define(Rule{
		ID: "panicked", Summary: "panicked, or one of its tools did", Class: wire.Broken, Cause: Loop,
		Why: "One unusual turn takes the whole process down.",
		Fix: "read the stack",
	})
	Misparsed = define(Rule{
		ID: "misparsed", Summary: "has a parser that returned another turn than was sent", Class: wire.Broken, Cause: Parser,
		Why: "Whatever the parser loses or changes is lost to the tools and to the history.",
		Fix: "keep every part, join fragments by index, and return an error for a stream that is not whole",
	})
	DefinitionChanged = define(Rule{
		ID: "definition-changed", Summary: "has an emitter that declared another tool than it was given", Class: wire.Broken, Cause: Emitter,
		Why: "The model writes arguments for the schema that it sees, not for the one that the tool has.",
		Fix: "carry each tool's name, description and schema into its definition",
	})
)

// failureWords are those by which a result without an error flag shows a failure.
var failureWords = []string{
	"error", "fail", "invalid", "unknown", "not ", "no such", "cannot", "unable", "exception", "denied", "missing", "unexpected", "cancel",
}

// SaysFailure reports whether a result's words may tell of a failure.
func SaysFailure(content string) bool {
	content = strings.ToLower(content)
	return slices.ContainsFunc(failureWords, func(word string) bool { return strings.Contains(content, word) })
}
