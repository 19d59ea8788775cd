package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/scenarios"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	callMissing = newFault("call-missing", wire.Broken, "the history lacks a call that the model made")

	_ = define(Rule{
		ID: "call-dropped", About: aboutCalls, Summary: "echoed the turn without one of its calls",
		Why:   "The request is well-formed, so nothing complains, but the tool never ran and the model does not know that it asked.",
		Cause: Parser, Fix: "keep every call of the turn: key streamed fragments by their index, and loop over all calls",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{callMissing}, check: checkCallsKept,
	})

	callRenamed  = newFault("call-renamed", wire.Broken, "a call comes back under another name")
	callInvented = newFault("call-invented", wire.Broken, "the turn comes back with a blank or repeated call")

	_ = define(Rule{
		ID: "call-changed", About: aboutCalls, Summary: "echoed a call under another name, or one that was never made",
		Why:   "A stream was put together wrongly: a name was doubled or cut, or a fragment began a call of its own.",
		Cause: Parser, Fix: "start a call only at a new index, and take its id and name once",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{callRenamed, callInvented}, check: checkCallsUnchanged,
	})

	idReplaced = newFault("id-replaced", wire.Advice, "a call and its result come back under a new id")
	idDoubled  = newFault("id-doubled", wire.Broken, "a call's id comes back repeated")

	_ = define(Rule{
		ID: "ids-changed", Summary: "gave a call and its result a new id, in place of the provider's",
		Why:   "Providers accept it, but logs and traces no longer line up, and a prompt cache may miss.",
		Cause: Serialiser, Fix: "keep the provider's ids; make one up only for a call that has none",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{idReplaced, idDoubled}, check: checkIDs,
	})

	textMissing   = newFault("text-missing", wire.Broken, "the turn comes back without its text, or with other text")
	planMissing   = newFault("plan-missing", wire.Advice, "the turn comes back without its text, on an API that keeps that text in tool_plan")
	answerMissing = newFault("answer-missing", wire.Advice, "a new prompt follows a scenario's last answer, and the history lacks that answer")

	_ = define(Rule{
		ID: "narration-dropped", About: aboutText, Summary: "echoed the turn without its text",
		Why:   "The model no longer sees what it told the user, so it repeats or contradicts itself.",
		Cause: Serialiser, Fix: "keep the turn's text beside its calls",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{textMissing, planMissing, answerMissing}, check: checkNarration,
	})

	serverPartMissing = newFault("server-part-missing", wire.Broken, "the turn comes back without the provider's own call or its result")

	_ = define(Rule{
		ID: "server-part-dropped", Summary: "echoed the turn without a server tool's call or result",
		Why:   "The model loses what it searched for or ran, and does it again at the user's cost.",
		Cause: Parser, Fix: "echo every block of the turn as it came, even of types that the loop does not handle",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{serverPartMissing}, check: checkServerParts,
	})

	cutCallKept   = newFault("cut-call-kept", wire.Broken, "a call that a broken stream left unfinished is in the history")
	wholeCallKept = newFault("whole-call-kept", wire.Advice, "the calls that were finished before a stream broke are in the history")

	_ = define(Rule{
		ID: "partial-turn-kept", Summary: "went on from a turn that never finished",
		Why:   "The stream reported an error or ended early, so its text and arguments are incomplete. Most SDKs raise nothing when a stream just ends.",
		Cause: Parser, Fix: "use a turn only after its closing event; otherwise send the same request again, or return the error",
		area: wire.InHistory, phase: shapePhase, faults: []*fault{cutCallKept, wholeCallKept}, check: checkPartialTurn,
	})
)

// unrunnable reports whether a call of the parent could not be run as it stood.
func (p *pass) unrunnable(call *wire.Part) bool {
	tool := p.req.Tool(call.Name)
	if tool == nil {
		invented := func(scripted *scenarios.Call) bool { return scripted.Invalid && scripted.Name == call.Name }
		return slices.ContainsFunc(p.Parent.Calls, invented) || len(p.req.Tools) > 0 && !hasMembers(p.req) && p.Parent.Asked.ToolSet == p.ToolSet && !p.req.Remote
	}
	return tool.Type == "" && ArgumentsFlaw(call.Text.String(), tool.Schema) != ""
}

// hasMembers reports whether a built-in tool is a set of others, so that a call may
// name a tool that is not declared. Gemini's computerUse gets calls to open_web_browser.
func hasMembers(req *wire.Request) bool {
	return slices.ContainsFunc(req.Tools, func(tool wire.Tool) bool {
		kind := all.For(req.API).Traits().ClientTool(&tool)
		return kind != nil && kind.Address != nil && tool.NameAt == 0
	})
}

// dropsCalls reports whether the copy lacks a call that it should have. A loop
// may discard a turn that is of no use, a call to a tool that does not exist, a handoff, and
// the turn at which it reached its cap.
func (p *pass) dropsCalls() bool {
	e, m := p.echoedOnAnyAPI(), p.Parent
	if e == nil || m.Turn.Finish == wire.FinishLength || slices.Contains(p.Policy.Allow, "call-dropped") {
		return false
	}
	if (m.MayAbandon || m.Final || p.HandedOver() || m.Repeated && len(m.Added) > 0 || m.Void && m.Shown == conversation.Omitted) && len(m.Results) == 0 {
		return false
	}
	return slices.ContainsFunc(e.calls, func(c echoedCall) bool {
		return c.back == nil && (p.req.Tool(c.said.Name) != nil || !p.unrunnable(c.said))
	})
}

// checkCallsQuoted is for a loop that repeats a turn as text.
func (p *pass) checkCallsQuoted() {
	calls, _ := conversation.Answers(p.Parent.Turn.Parts, nil)
	if i := slices.IndexFunc(calls, func(call *wire.Part) bool { return (call.ID == "" || !p.Mentions(call.ID)) && !p.Quotes(call) }); i >= 0 && p.Parent.Turn.Finish != wire.FinishLength {
		p.report(violation{fault: callMissing, at: p.Parent.At, cause: Serialiser, fix: "write every call of the turn into the text", message: fmt.Sprintf(
			"turn %d made %s, and this request's text quotes only some\n  missing  %s", p.Parent.Step, Count(len(calls), "call"), CallLine(calls[i]))})
	}
}

func checkCallsKept(p *pass) {
	if p.Parent != nil && p.Parent.Shown == conversation.Quoted {
		p.checkCallsQuoted()
	}
	if !p.dropsCalls() {
		return
	}
	e := p.echoedOnAnyAPI()
	found := violation{fault: callMissing, at: p.Parent.At, fix: pick(p.req.Stream, "", "keep every call of the turn, and loop over all of them")}
	var rows table
	kept := 0
	for _, call := range e.calls {
		if call.back == nil {
			rows.add("missing", CallLine(call.said))
			continue
		}
		if e.spliced(call) {
			return
		}
		label := "kept"
		if kind, changed := p.argumentChange(e, call); changed && kind == emptied && p.req.Stream {
			label, found.fix = "emptied", "give each call its own buffer: start one at a new index, or at a new id with a name"
		}
		rows.add(label, CallLine(call.said))
		kept++
	}
	found.message = rows.under("turn %d made %s; this request's history has %d", p.Parent.Step, Count(len(e.calls), "call"), kept)
	if kept == 0 {
		found.cause, found.fix = Serialiser, "add the assistant's turn to the history with its calls, then a result for each"
	}
	p.report(found)
}

// invented returns a call in the copy that is blank or repeats another, or nil.
// A call to some other tool may be a framework's own addition.
func (e *echo) invented() *wire.Part {
	for _, extra := range e.extra {
		repeats := func(c echoedCall) bool { return c.said.Name == extra.Name || c.said.ID != "" && c.said.ID == extra.ID }
		if extra.Name == "" || slices.ContainsFunc(e.calls, repeats) {
			return extra
		}
	}
	return nil
}

func checkCallsUnchanged(p *pass) {
	e := p.echoed()
	if e == nil {
		return
	}
	if added := e.invented(); added != nil {
		fix := pick(p.req.Stream, "", "echo the calls of this turn alone, each once")
		if slices.ContainsFunc(e.extra, p.FromFailure) {
			fix = "the added calls are from an attempt that broke off: begin each retry with nothing collected"
		}
		p.report(violation{fault: callInvented, at: added.At, fix: fix, message: fmt.Sprintf(
			"turn %d made %s; this request's history has %d\n  added  %s",
			p.Parent.Step, Count(len(e.calls), "call"), len(e.calls)+len(e.extra), CallLine(added))})
		return
	}
	for _, call := range e.calls {
		if call.back != nil && call.back.Name != call.said.Name && !p.renamedAsUnrunnable(call) {
			fix := pick(p.req.Stream, "", "keep each call's name as the model gave it")
			if p.req.Stream && strings.Contains(call.said.Name, call.back.Name) {
				fix = "a name can come late or in pieces: collect it from every fragment, and use it when the stream ends"
			}
			p.report(violation{fault: callRenamed, at: call.back.At, fix: fix, message: fmt.Sprintf(
				"turn %d called %q; this request's history says %q", p.Parent.Step, Excerpt(call.said.Name), Excerpt(call.back.Name))})
			return
		}
	}
}

// renamedAsUnrunnable reports whether a call that could not run comes back under another
// name: that of the tool that was meant, or any name, if the model is told.
func (p *pass) renamedAsUnrunnable(call echoedCall) bool {
	if call.back.Name == call.said.Name || call.back.Name == "" || !p.unrunnable(call.said) {
		return false
	}
	return p.req.Tool(call.said.Name) == nil && p.req.Tool(call.back.Name) != nil || TellsFailure(p.Parent.Results)
}

func checkIDs(p *pass) {
	e := p.fullEcho()
	if e == nil {
		return
	}
	for _, call := range e.calls {
		// Some SDKs leave out an id that their API does not need.
		if said, back := call.said.ID, call.back.ID; said != "" && back != "" && said != back {
			found := violation{fault: idReplaced, at: call.back.At}
			found.message = fmt.Sprintf("turn %d's call %s comes back as %s", p.Parent.Step, Excerpt(said), Excerpt(back))
			if strings.HasPrefix(back, said+said) {
				found.fault, found.cause, found.fix = idDoubled, Parser, "set a call's id once; some hosts repeat it on every fragment"
			}
			p.report(found)
			return
		}
	}
}

func checkNarration(p *pass) {
	e := p.fullEcho()
	// An app may store a tidied copy of a final answer.
	if e == nil || len(e.calls) == 0 && len(p.Parent.Echo) > 0 || p.Parent.Void || p.sameText(e.said) {
		return
	}
	said, repeated := conversation.Narration(e.said, p.Parent.Echo)
	if strings.Contains(repeated, said) || p.SummarisedText() {
		return
	}
	var rows table
	rows.add("said", Excerpt((&wire.Turn{Parts: e.said}).Text()))
	found := violation{fault: textMissing, at: p.Parent.At}
	if len(e.calls) == 0 {
		found.fault, found.fix = pick(p.Parent.Awaits, textMissing, answerMissing), "add the model's answer to the history before the next prompt"
	}
	if repeated == "" {
		if len(e.calls) > 0 && p.Profile.Traits.ToolPlan {
			found.fault, found.fix = planMissing, "send the turn's `"+api.ToolPlan+"` back beside its calls"
		}
		found.message = rows.under("turn %d's text is not in this request's history", p.Parent.Step)
	} else {
		var kept strings.Builder
		for _, part := range p.Parent.Echo {
			if part.Kind == wire.KindText {
				kept.WriteString(part.Text.String())
			}
		}
		rows.add("echoed", Excerpt(kept.String()))
		found.message = rows.under("turn %d's text comes back changed", p.Parent.Step)
		found.cause, found.fix = pick(p.req.Stream, Parser, Serialiser), pick(p.req.Stream, "append every text fragment as it came", "keep the turn's text as it came")
	}
	p.report(found)
}

// sameText is the quick test, for an echo that keeps each text as it was.
func (p *pass) sameText(said []wire.Part) bool {
	for i := range said {
		kept := func(back *wire.Part) bool { return back.Kind == wire.KindText && back.Text.Equal(said[i].Text) }
		if said[i].Kind == wire.KindText && !slices.ContainsFunc(p.Parent.Echo, kept) {
			return false
		}
	}
	return true
}

func checkServerParts(p *pass) {
	e := p.fullEcho()
	if e != nil && slices.ContainsFunc(e.said, func(said wire.Part) bool { return api.IsCompaction(&said) }) && conversation.LastCompaction(p.req) == nil {
		p.report(violation{fault: serverPartMissing, at: p.Parent.At, message: fmt.Sprintf(
			"turn %d held the provider's summary of the history, which this request lacks, so it will be made and paid for again", p.Parent.Step)})
	}
	if e == nil || len(e.calls) == 0 && p.Parent.Turn.Finish != wire.FinishPause {
		return
	}
	for i := range e.said {
		said := &e.said[i]
		kept := func(back *wire.Part) bool { return back.Kind == said.Kind }
		if (said.Kind == wire.KindServerCall || said.Kind == wire.KindServerResult) && !slices.ContainsFunc(p.Parent.Echo, kept) {
			what := pick(said.Kind == wire.KindServerResult, "result", "call")
			p.report(violation{fault: serverPartMissing, at: p.Parent.At, message: fmt.Sprintf(
				"turn %d held a server tool's %s (%s), which this request's history lacks",
				p.Parent.Step, what, Excerpt(strings.TrimSpace(said.Name+" "+said.More().Type)))})
			return
		}
	}
}

func checkPartialTurn(p *pass) {
	m := p.Parent
	if m == nil || !m.Failed {
		return
	}
	calls, copies, extra := conversation.Copies(m.Turn.Parts, m.Echo)
	whole, _ := conversation.Answers(m.Turn.Parts[:m.Whole], nil)
	_, results := conversation.Answers(m.Turn.Parts, m.Results)
	found := violation{at: m.At}
	for i, back := range copies {
		// A call that is marked as aborted was not taken for a whole one.
		aborted := results[i] != nil && (phrase.ContainsAny(phrase.Prefix(results[i].Content(), 80), "abort", "interrupt", "cancel") || m.MayAbandon && saysFailure(results[i]))
		if back != nil && !aborted && found.fault != cutCallKept {
			finished := i < len(whole) && len(extra) == 0 && (calls[i].More().Type != "" && calls[i].Text.Equal(back.Text) ||
				jsontree.Valid(calls[i].Text.String()) && jsontree.SameArguments(calls[i].Text.String(), back.Text.String()))
			found.fault = pick(finished, wholeCallKept, cutCallKept)
		}
	}
	if found.fault == nil {
		return
	}
	how := "ended before its closing event"
	if failure := m.Turn.Error; failure != nil {
		how = "reported an error (" + Excerpt(failure.Message) + ")"
	}
	found.message = fmt.Sprintf("turn %d's stream %s, yet %s in this request's history", m.Step, how, pick(found.fault == cutCallKept, "an unfinished call of it is", "the calls that it had finished are"))
	p.report(found)
}
