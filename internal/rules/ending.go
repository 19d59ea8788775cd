package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules concern where a conversation stopped, or that it did not.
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
		ID: "endless-loop", Summary: "never stopped while the model kept asking for more", Class: wire.Broken, Cause: Loop,
		Why: "A model can call tools for ever, and always does while tool_choice forces a call.",
		Fix: "cap the number of steps, and stop forcing tool_choice after the first call",
	})
	NoRequest = define(Rule{
		ID: "no-request", Summary: "never called the model", Class: wire.Broken, Cause: Loop,
		Why: "A test in which nothing reached the stub has tested nothing, and may have reached a real provider.",
		Fix: "give the SDK the stub's HTTP client or base URL, and a dummy key if it demands one",
	})
	LoopFailed = define(Rule{
		ID: "loop-failed", Summary: "ended in an error though nothing had gone wrong", Class: wire.Broken, Cause: Loop,
		Why: "The stub played no fault, and no request broke a rule, so the error is the loop's own.",
		Fix: "read the loop's own error; if it wanted the model to end through a tool, name that with `--final-tool`",
	})
	SilentFailure = define(Rule{
		ID: "silent-failure", Summary: "gave up after a failure, or at its limit on steps, and reported success", Class: wire.Broken, Cause: Loop,
		Why: "A loop may stop when a request, a stream or a call fails, or when the model never finishes. Returning as if it had finished hides that from the user.",
		Fix: "retry, tell the model, or return an error",
	})
	gaveUp = define(Rule{
		ID: "gave-up", About: aboutCalls, Summary: "ended in an error over a bad or failed call, without telling the model", Class: wire.Advice, Cause: Dispatcher,
		Why: "Models often correct a bad call, or work around a failed tool, once they are told. An exception that escapes costs the user the whole task.",
		Fix: "catch the error, and send its text as the call's result",
	})
	Panicked = define(Rule{
		ID: "panicked", Summary: "panicked, or one of its tools did", Class: wire.Broken, Cause: Loop,
		Why: "One unusual turn takes the whole process down.",
		Fix: "read the stack",
	})
)

// Limits on a loop that gets nowhere. Requests that open a conversation show no
// ids, so many clients with one prompt look like one that is stuck.
const (
	maxOpenings = 500
	maxRepeats  = 64
	// fairRepeats is how often a loop may ask again after a reply that it cannot use.
	fairRepeats = 5
	maxIdle     = 8
)

// Stuck returns the finding with which to cut off a loop that gets nowhere.
// due is the turn that it would be sent, and spent is set once the script has nothing new.
func (c *Case) Stuck(due *conversation.Node, spent bool) (_ wire.Finding, stuck bool) {
	switch idle := c.Idle(); {
	case c.Side && (idle <= maxIdle || !c.Parent.Side):
	case c.Repeats >= maxOpenings && (c.Parent != nil || !plainAnswer(due) && !due.Failed), c.Repeats >= maxRepeats && c.Parent != nil && !plainAnswer(due):
		return RepeatedRequest.Finding(0, "step %d was answered %d times, and sent again each time with %s added", c.Step(), c.Repeats, pick(c.Nudged, "only a system message", "nothing")), true
	case spent && idle > fairRepeats && len(c.Parent.Added)+len(c.Parent.Results) == 0:
		finding := RepeatedRequest.Finding(0, "the loop has asked again after %d answers in a row, adding nothing but the model's own text", idle)
		finding.Fix = "stop after a turn that makes no calls, or limit how often the loop asks it to go on"
		return finding, true
	case spent && idle > maxIdle && c.ToolNames != 0:
		finding := EndlessLoop.Finding(0, "the model has given its answer %d times, and each time the loop has told it the same and asked again", idle)
		if finding.Fix = "stop at the model's answer"; !due.Final {
			finding.Fix += "; if the loop ends only through a tool, " + declareFinal(likelyFinal(c.Request, c.Parent.Added))
		}
		return finding, true
	case due.Endless && c.Step() > scenarios.MaxEndlessSteps:
		finding := EndlessLoop.Finding(0, "the model has gone on for %d steps, and the loop has not stopped", c.Step()-1)
		finding.Fix = pick(c.Request.Choice.Mode == wire.ChoiceRequired, finding.Fix, "cap the number of steps")
		return finding, true
	}
	return wire.Finding{}, false
}

// likelyFinal returns the declared tool that some texts name, or a placeholder.
func likelyFinal(req *wire.Request, texts []*wire.Part) string {
	for _, tool := range slices.Backward(req.Tools) {
		if tool.Name != "" && slices.ContainsFunc(texts, func(part *wire.Part) bool { return strings.Contains(part.Text.Source(), tool.Name) }) {
			return tool.Name
		}
	}
	return "NAME"
}

func plainAnswer(n *conversation.Node) bool {
	return n.Final || !n.Failed && !n.Open() && n.Turn.Finish == wire.FinishStop && len(n.Turn.Parts) > 0
}

// An Ending is how a run ended, as far as that is known.
type Ending struct {
	// Returned is set if the loop is known to have returned, with Err.
	Returned bool
	Err      error
	// Stopped is why the driver ended the run, if it had to.
	Stopped *wire.Finding
	// Output is what a command printed.
	Output string
}

// NothingSent says that the loop never asked for a model's turn.
func NothingSent(end Ending) wire.Finding {
	finding := NoRequest.Finding(0, "no request for a model's turn reached the stub%s", end.LoopError())
	if strings.Contains(end.Output, "baseURL and endpoint are mutually exclusive") {
		finding.Fix = "Node's AzureOpenAI refuses an endpoint beside OPENAI_BASE_URL: run with `--provider azure`, or leave the option out"
	}
	return finding
}

// A Run is what the end of a run shows.
type Run struct {
	Ending
	Policy Policy
	// Tips holds the turns from which no request went on.
	Tips []*conversation.Node
	// Shared is set when conversations may be different tests', and Optional
	// when a script need not be played to its end.
	Shared, Optional bool
}

// LoopError returns the loop's error as the last line of a message, or "".
func (e Ending) LoopError() string {
	if e.Err == nil {
		return ""
	}
	const most = 600
	return "\nthe loop ended with: " + phrase.Shorten(secret.Scrub(strings.TrimSpace(e.Err.Error())), most)
}

// Excuses reports whether ending at a turn gives the loop a reason for an error.
func (r *Run) Excuses(n *conversation.Node) bool {
	return n.Failed || !n.Side && (n.Endless || n.Repeated || n.Unusable || n.Full && n.Awaits || r.paused(n) || (!n.Awaits || n.BeforePrompt && !n.Open()) && !plainAnswer(n))
}

func (r *Run) paused(n *conversation.Node) bool {
	return n.Open() && slices.ContainsFunc(n.Turn.Calls(), func(call wire.Call) bool { return r.Policy.May(Pause, call.Name) })
}

// CheckTip judges a turn from which no request went on.
func (r *Run) CheckTip(n *conversation.Node) (_ wire.Finding, wrong bool) {
	next, calls := n.Step+1, n.Turn.Count(wire.KindCall)
	succeeded := r.Returned && r.Err == nil
	_, continued := n.Twins()
	const longRun = 5
	switch {
	case n.Script == "" && (n.Side || !n.Failed && !n.Recorded) || r.paused(n):
	case n.Restart != nil && n.Restart.Continued > 0 && !r.Shared:
		finding := toolRanTwice.Finding(n.Step, "step %d %s, and the loop began its task again, so the model made its calls again and their tools ran again", n.Step, trouble(n))
		finding.Cause, finding.Fix = string(Loop), "retry the failed request alone, or give the fall-back the history so far"
		return finding, true
	case n.Endless && r.Stopped != nil && n.Step >= longRun:
		finding := EndlessLoop.Finding(next, "the model had gone on for %d steps, and the loop had not stopped%s", n.Step, r.LoopError())
		finding.Fix = "cap the number of steps; if the loop has a cap that takes longer to reach, raise the timeout"
		return finding, true
	case n.Follows() && n.Repeats >= fairRepeats && !n.Nudged && !n.Failed && !n.Open() && !plainAnswer(n):
		return RepeatedRequest.Finding(n.Step, "step %d was answered %d times, and sent again each time with nothing added", n.Step, n.Repeats+1), true
	case n.MayStop && !n.Failed && !n.Follows() && continued > 0:
		// The loop threw the turn away, asked the same again, and went on from that.
	case n.Failed || n.MayStop || n.MayAbandon:
		if succeeded && !n.Recorded && !n.MayAbandon && !n.Told && n.Aside == nil {
			return SilentFailure.Finding(next, "turn %d %s; %s", n.Step, trouble(n),
				pick(n.Delegated(), "it was a sub-agent's, and neither its caller's model nor the user was told", "the loop stopped there and reported no error")), true
		}
		if r.Err != nil && r.Stopped == nil && n.MayStop && n.Open() && n.Turn.Finish == wire.FinishCalls {
			return gaveUp.Finding(next, "turn %d %s, and the model was not told%s", n.Step, trouble(n), r.LoopError()), true
		}
	case succeeded && !n.Awaits && n.Turn.Finish == wire.FinishLength && !n.Open() && !n.Recorded && n.Aside == nil:
		finding := SilentFailure.Finding(next, "turn %d %s, and the loop ended as if it were a whole answer", n.Step, trouble(n))
		finding.Class, finding.Fix = wire.Advice, "tell the user that the answer is cut, or ask the model to go on a few times"
		return finding, true
	case n.Endless:
		if succeeded && n.Open() && n.Aside == nil {
			finding := SilentFailure.Finding(next, "the loop stopped after %s with calls unanswered, and reported no error", Count(n.Step, "step"))
			finding.Fix = "at the cap, return an error, or ask for an answer with the tools withheld"
			return finding, true
		}
	case !n.Awaits, n.Repeated && r.Stopped == nil:
	case n.Full && r.Err != nil && r.Stopped == nil:
		// It may stop here, as it may once the provider has refused a request for its size.
	case n.Full && succeeded && n.Open():
		finding := SilentFailure.Finding(next, "turn %d reported a full context window, and the loop stopped with its calls unanswered and reported no error", n.Step)
		finding.Fix = "make the history smaller and go on, or return an error"
		return finding, true
	case n.Open():
		return r.stalled(n, calls), true
	case n.Turn.Finish == wire.FinishPause:
		finding := Stalled.Finding(next, "turn %d paused, and no request followed%s", n.Step, r.LoopError())
		finding.Fix = "send a paused turn back as it is, so that the provider can go on"
		return finding, true
	case n.Final && slices.ContainsFunc(n.Calls, func(call *scenarios.Call) bool { return call.Invalid }):
		return unvalidatedArguments.Finding(next, "turn %d's final call is not valid, and the loop took it for the answer%s", n.Step, r.LoopError()), true
	case n.Recorded || r.Optional:
	case r.Err != nil && r.Stopped == nil && r.Excuses(n):
		// The player knows whether the loop was given the next prompt.
	case !n.Follows() && slices.ContainsFunc(r.Tips, func(other *conversation.Node) bool {
		return other.Script == n.Script && other.Follows() && other.Asked.System != n.Asked.System
	}):
		// A title or a guardrail suits a script of plain text as well as the chat does.
	case !r.Shared && slices.ContainsFunc(r.Tips, n.Restarts):
		// The first of them has the finding.
	case !r.Shared && slices.ContainsFunc(r.Tips, func(later *conversation.Node) bool { return later.Restarts(n) }):
		return Restarted(n), true
	default:
		return NotPlayed.Finding(next, "scenario %s goes on after turn %d, but the conversation did not%s", n.Script, n.Step, r.LoopError()), true
	}
	return wire.Finding{}, false
}

// Restarted says that the prompt after a turn came in a conversation of its own.
func Restarted(n *conversation.Node) wire.Finding {
	finding := historyDropped.Finding(n.Step+1, "scenario %s goes on after turn %d, but the next prompt came without the conversation before it", n.Script, n.Step)
	finding.Fix = "keep the history between prompts, and send all of it with each"
	return finding
}

// AnswerLost says that a later prompt came with some of the conversation, but nothing of a turn that answered.
func AnswerLost(n *conversation.Node) wire.Finding {
	finding := historyDropped.Finding(n.Step+1, "the next prompt came without turn %d's answer, or any summary that covers it\n  missing  %s", n.Step, Excerpt(n.Turn.Text()))
	finding.Fix = "save the model's turns as well as the prompts, also after a compaction, and send them with the next prompt"
	return finding
}

func (r *Run) stalled(n *conversation.Node, calls int) wire.Finding {
	served, continued := n.Twins()
	if n.Follows() {
		served, continued = n.Repeats+1, 0
	}
	if served > 1 && continued == 0 {
		return RepeatedRequest.Finding(n.Step+1, "step %d was sent %d times, and its calls were never answered%s", n.Step, served, r.LoopError())
	}
	var rows table
	for i := range n.Turn.Parts {
		if part := &n.Turn.Parts[i]; part.Kind == wire.KindCall {
			rows.add("waiting", CallLine(part))
		}
	}
	followed := pick(n.Aside == nil, "no request followed", "only a side request followed")
	finding := Stalled.Finding(n.Step+1, "%s%s", rows.under("turn %d made %s, and %s", n.Step, Count(calls, "call"), followed), r.LoopError())
	switch name := n.Turn.Calls()[0].Name; {
	case r.Err != nil:
		finding.Fix = "start from the loop's own error: it could not read this turn, or gave up before answering it"
	case calls == 1 && (n.Forced || phrase.ContainsAny(name, "final", "finish", "submit", "complet", "done")):
		finding.Fix += "; if this call is the loop's answer, " + declareFinal(name)
	case mayAwaitApproval(n.Turn):
		mixed := slices.ContainsFunc(n.Turn.Calls(), func(call wire.Call) bool { return call.Name != name })
		finding.Fix += declare("instead the loop stops on purpose until the user approves this call", Pause, pick(mixed, "TOOL", name))
	}
	return finding
}

// mayAwaitApproval reports whether stopping at a turn could be a design. Text
// beside the calls, or a finish reason of "stop", is more likely to have been taken
// for the answer, and a harmless probe needs no approval. Declaring a pause would hide those bugs.
func mayAwaitApproval(turn *wire.Turn) bool {
	return turn.Finish == wire.FinishCalls && strings.TrimSpace(turn.Text()) == "" && slices.ContainsFunc(turn.Calls(), func(call wire.Call) bool {
		tool := probe.Named(call.Name)
		return tool == nil || tool == probe.Guarded
	})
}

func trouble(n *conversation.Node) string {
	switch {
	case n.Failed && len(n.Turn.Parts) > 0:
		return "broke off in mid-stream"
	case n.Turn.Error != nil && tellsOfOverflow(n.Turn.Error):
		return "was refused for a full context window"
	case n.Turn.Error != nil:
		return fmt.Sprintf("failed with status %d", n.Turn.Error.Status)
	case n.Turn.Finish == wire.FinishLength:
		return "was cut short by the token limit"
	case n.Turn.Finish == wire.FinishRefusal:
		return "was a refusal"
	}
	return "made a call that could not succeed"
}
