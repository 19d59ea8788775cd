package rules

import "github.com/steptwo/steptwo/stub/wire"

// These rules concern how a loop ended.
var (
	LoopFailed = define(Rule{
		ID: "loop-failed", Summary: "ended in an error though nothing had gone wrong", Class: wire.Broken, Cause: Loop,
		Why: "Every turn was one that the provider can send, and every request was sound.",
		Fix: "read the loop's own error",
	})
	SilentFailure = define(Rule{
		ID: "silent-failure", Summary: "gave up after a fault and reported success", Class: wire.Broken, Cause: Loop,
		Why: "Stopping is a fair policy when a request, a stream or a call fails. Returning as if the model had finished hides the failure from the user.",
		Fix: "retry, tell the model, or return an error",
	})
)
