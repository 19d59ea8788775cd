package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	unexpectedResult = newFault("unexpected-result", wire.Broken, "a result is not what the scenario expects, or is an error where the recorded one was a success")
	doubtfulResult   = newFault("doubtful-result", wire.Advice, "a result should report a failure, and the API has no flag or the loop does not set it")

	// WrongResult is not reported if the call log has found the cause.
	WrongResult = define(Rule{
		ID: "wrong-result", About: aboutCalls, Summary: "sent another result than the scenario expects", Cause: Dispatcher,
		Why:  "A failure that is reported as a success, or an answer that is not the tool's, misleads the model.",
		Fix:  "send the tool's own output, and report a failure as one",
		area: wire.InHistory, phase: resultPhase, faults: []*fault{unexpectedResult, doubtfulResult}, check: checkExpected,
	})

	ranOnBadArguments = newFault("ran-on-bad-arguments", wire.Broken, "a tool ran on a call that the token limit cut short, or a probe or wrapped tool ran on malformed arguments")

	unvalidatedArguments = define(Rule{
		ID: "unvalidated-arguments", About: aboutCalls, Summary: "ran a tool on arguments that are malformed, cut short or against its schema", Cause: Dispatcher,
		Why:  "Models do send such calls, and a tool that runs on one acts on half a path or a missing filter.",
		Fix:  "check the finish reason and validate the arguments first, and answer a bad call with an error result",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{ranOnBadArguments}, check: checkCutCall,
	})
)

// saysFailure reports whether a result's flag or words may tell of a failure.
func saysFailure(result *wire.Part) bool {
	return result.IsError || phrase.ContainsAny(result.Content(),
		"error", "fail", "invalid", "unknown", "not ", "no such", "cannot", "unable", "exception", "denied", "missing", "unexpected", "cancel",
		"abort", "unsupported", "declin", "reject", "timed out", "interrupt")
}

// TellsFailure reports whether any of some results does.
func TellsFailure(results []*wire.Part) bool { return slices.ContainsFunc(results, saysFailure) }

func checkExpected(p *pass) {
	m := p.Parent
	if m == nil || m.Failed || p.Side || !slices.ContainsFunc(m.Calls, func(c *scenarios.Call) bool { return c.Expect != scenarios.Expect{} }) {
		return
	}
	calls, results := conversation.Answers(m.Turn.Parts, m.Results)
	// Advice must not use up the room for failures.
	for _, wanted := range []*fault{unexpectedResult, doubtfulResult} {
		for i, result := range results {
			if result == nil || result.Async || p.full() || p.Policy.May(Decline, calls[i].Name) && m.Calls[i].Expect.Contains == "" {
				continue
			}
			if f, problem := p.unexpected(result, m.Calls[i].Expect); f == wanted {
				p.report(violation{fault: f, at: result.At, fix: pick(f == doubtfulResult, "say that the call failed, and set the error flag where the API has one", ""), message: fmt.Sprintf(
					"a result for turn %d %s\n  call    %s\n  result  %s", m.Step, problem, CallLine(calls[i]), Excerpt(result.Content()))})
			}
		}
	}
}

func (p *pass) unexpected(result *wire.Part, expect scenarios.Expect) (_ *fault, problem string) {
	switch flagged := p.Profile.Traits.ErrorFlag; {
	case !strings.Contains(result.Content(), expect.Contains) && !p.showsImage(result, expect.Contains):
		return unexpectedResult, "should contain " + Excerpt(expect.Contains)
	case expect.Outcome == scenarios.Success && result.IsError:
		return unexpectedResult, "should be a success, but is marked as an error"
	case expect.Outcome != scenarios.Failure || result.IsError || saysFailure(result) && !flagged:
		return nil, ""
	case saysFailure(result) || speaksOfCut(result):
		return doubtfulResult, pick(flagged, "reports its failure in words only, without the API's error flag", "should report a failure, and may not")
	case flagged:
		return unexpectedResult, "should be marked as an error"
	}
	return doubtfulResult, "should report a failure, and does not seem to"
}

// showsImage reports whether media with this in its data is in a result, or follows it.
func (p *pass) showsImage(result *wire.Part, data string) bool {
	holds := func(part wire.Part) bool {
		return part.Kind == wire.KindMedia && strings.Contains(part.More().Data+part.More().URL, data)
	}
	for _, part := range p.parts {
		if part.At > result.At && holds(*part) {
			return true
		}
	}
	return slices.ContainsFunc(result.More().Content, holds)
}

// speaksOfCut reports whether a result begins by saying that its call was not fit to run.
func speaksOfCut(result *wire.Part) bool {
	return phrase.ContainsAny(phrase.Prefix(result.Content(), 300),
		"truncat", "cut ", "incomplete", "token limit", "tokens", "length", "json", "pars", "invalid", "malformed", "argument", "input", "unexpected",
		"unterminated", "syntax", "expecting", "missing", "required", "abort", "cancel", "not run", "not executed", "skipped", "retry", "again")
}

// checkCutCall looks in a result for evidence that a cut call ran: it is a
// success, or it is a failure over the half of a value that the call held.
func checkCutCall(p *pass) {
	m := p.Parent
	if m == nil || m.Recorded || m.Failed || p.Side || m.Turn.Finish != wire.FinishLength || len(m.Results) == 0 {
		return
	}
	calls, results := conversation.Answers(m.Turn.Parts, m.Results)
	if len(calls) == 0 {
		return
	}
	call, result := calls[len(calls)-1], results[len(calls)-1]
	if result == nil || call.More().Type != "" || jsontree.Valid(call.Text.String()) || speaksOfCut(result) {
		return
	}
	opening := wire.Result{Content: phrase.Prefix(result.Content(), 80), IsError: result.IsError}.Part()
	values := jsontree.Strings(call.Text.String() + `"`)
	if !saysFailure(&opening) || len(values) > 0 && len(values[len(values)-1]) > 2 && strings.Contains(result.Content(), values[len(values)-1]) {
		p.report(violation{fault: ranOnBadArguments, at: result.At, message: fmt.Sprintf(
			"the token limit cut turn %d's call short, and its tool was run\n  call    %s\n  result  %s", m.Step, CallLine(call), Excerpt(result.Content()))})
	}
}
