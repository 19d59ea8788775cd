package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	noResult       = newFault("no-result", wire.Broken, "a call has no result")
	noLegacyResult = newFault("no-legacy-result", wire.Broken, "a legacy function_call has no function message")

	_ = define(Rule{
		ID: "unanswered-call", About: aboutCalls, Summary: "left a call without a result",
		Why:   "Most providers refuse the request, and every later one, since the turn stays in the history. The rest let the model guess what the tool said.",
		Cause: Dispatcher, Fix: "send a result for every call, even one that failed or was cancelled",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{noResult, noLegacyResult}, check: checkUnanswered,
	})

	noCallTurn   = newFault("no-call-turn", wire.Broken, "a result does not follow a turn that makes calls")
	wrongCallID  = newFault("wrong-call-id", wire.Broken, "a result names another call than the one that lacks a result")
	extraResult  = newFault("extra-result", wire.Broken, "a result is for no call of the turn before it")
	noLegacyCall = newFault("no-legacy-call", wire.Broken, "a legacy function message has no function_call")

	_ = define(Rule{
		ID: "orphan-result", About: aboutCalls, Summary: "sent a result without its call",
		Why:   "The assistant's turn was not added to the history, was trimmed away, or the result carries the wrong id.",
		Cause: Serialiser, Fix: "add the assistant's turn to the history before its results, and trim only between whole rounds",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{noCallTurn, wrongCallID, extraResult, noLegacyCall}, check: checkOrphans,
	})

	secondResult  = newFault("second-result", wire.Broken, "a call is answered twice")
	resultInPlace = newFault("result-in-place", wire.Broken, "a call is answered twice, and another not at all")
	lateRepeat    = newFault("late-repeat", wire.Broken, "a call is answered again after other messages")
	legacyRepeat  = newFault("legacy-repeat", wire.Broken, "a legacy function_call is answered twice")

	_ = define(Rule{
		ID: "duplicate-result", About: aboutCalls, Summary: "answered a call twice",
		Why:   "It usually means that a tool ran twice, or that every result was given one call's id.",
		Cause: Dispatcher, Fix: "send exactly one result for each call, under that call's own id",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{secondResult, resultInPlace, lateRepeat, legacyRepeat}, check: checkDuplicates,
	})
)

func checkUnanswered(p *pass) {
	g := p.pairs()
	if g.open == 0 {
		return
	}
	// A stray result explains the gap in its turn, and is the one reported.
	explained := map[int]bool{}
	for _, s := range g.strays {
		if call := g.early(s); call != nil {
			explained[call.group] = true
		} else {
			explained[s.group] = true
		}
	}
	for group := 0; group < len(g.calls) && !p.full(); {
		turn := g.turn(group)
		if open := unanswered(turn); len(open) > 0 && !explained[group] {
			p.reportUnanswered(turn, open)
		}
		group += len(turn)
	}
}

func (p *pass) reportUnanswered(turn []pairedCall, open []*pairedCall) {
	s := violation{fault: noResult, vars: p.callVars(turn, open)}
	if open[0].Legacy {
		s.fault = noLegacyResult
	}
	s.at, s.within = p.resultsPlace(open[0])
	s.message = callTable(turn).under("%s made %s; this request answers %d", p.turnName(turn[0]), Count(len(turn), "call"), len(turn)-len(open))
	call, result := p.word(api.MeansCall, "call"), p.word(api.MeansResult, "result")
	if kind := p.Profile.Traits.ClientCall(open[0].More().Type); kind != nil && kind.Result != "" {
		call, result = kind.Call, kind.Result
	}
	switch p.Profile.Traits.Layout {
	case api.OneMessage:
		s.fix = fmt.Sprintf("send one %s for every %s, all in the next user message", result, call)
	case api.MessageEach:
		s.fix = "send one tool message for every call, straight after the assistant's message"
	case api.Anywhere:
		s.fix = fmt.Sprintf("send one %s for every %s", result, call)
	}
	if open[0].Legacy {
		s.fix = "send a function message straight after the function_call"
	}
	if e := p.echoed(); e != nil && e.invented() != nil && len(turn)-len(open) == len(e.calls) && slices.Contains(p.Parent.Echo, open[0].Part) {
		s.message = callTable(turn).under("%s made %s; this request's history has %d, and answers %d", p.turnName(turn[0]), Count(len(e.calls), "call"), len(turn), len(turn)-len(open))
		s.fix, s.cause = "echo the calls of this turn alone, each once", Parser
	}
	p.report(s)
}

// resultsPlace returns where a call's result belongs: the content of the next
// message on APIs that gather results there, and otherwise the call.
func (p *pass) resultsPlace(call *pairedCall) (at int, within string) {
	next := call.message + 1
	if call.message < 0 && len(p.req.Messages) > 0 {
		return p.req.Messages[0].At, ""
	}
	if p.Profile.Traits.Layout == api.OneMessage && next < len(p.req.Messages) {
		return p.req.Messages[next].At, "/" + p.word(api.MeansContent, "content")
	}
	return call.At, ""
}

// callVars are the placeholders of a provider's complaint about missing results.
func (p *pass) callVars(turn []pairedCall, open []*pairedCall) vars {
	ids := make([]string, len(open))
	for i, call := range open {
		ids[i] = call.ID
	}
	message := turn[0].message
	return vars{
		"id": open[0].ID, "missing": open[0].ID, "call": strings.ReplaceAll(cmp.Or(open[0].More().Type, "function_call"), "_", " "), "ids": strings.Join(ids, ", "), "turn": strconv.Itoa(message),
		"next": strconv.Itoa(min(message+1, len(p.req.Messages)-1)),
	}
}

// turnName names the turn that made a call, by its step where it is the prior one.
func (p *pass) turnName(call pairedCall) string {
	if p.Parent != nil && (call.message < 0 || slices.Contains(p.Parent.Echo, call.Part)) {
		return "turn " + strconv.Itoa(p.Parent.Step)
	}
	return "message " + strconv.Itoa(call.message)
}

func callTable(turn []pairedCall) *table {
	var t table
	for _, call := range turn {
		if call.result.Part == nil {
			t.add("missing", CallLine(call.Part))
		} else {
			t.add("answered", CallLine(call.Part))
		}
	}
	return &t
}

func resultName(result *wire.Part) string {
	if name := cmp.Or(result.ID, result.Name); name != "" {
		return Excerpt(name)
	}
	return "no id"
}

// follows reports whether only results stand between a turn and a stray result.
func (p *pass) follows(s stray, turn []pairedCall) bool {
	if len(turn) == 0 {
		return false
	}
	for i := turn[len(turn)-1].message + 1; i < s.message && p.Profile.Traits.Layout != api.Anywhere; i++ {
		if !hasKind(p.req.Messages[i].Parts, wire.KindResult) {
			return false
		}
	}
	return true
}

// strayVars are the placeholders of a provider's complaint about a result.
func (p *pass) strayVars(s stray, turn []pairedCall) vars {
	v := vars{}
	if open := unanswered(turn); len(open) > 0 {
		v = p.callVars(turn, open)
	}
	v["id"], v["previous"] = s.ID, "system"
	if s.message > 0 {
		v["previous"] = p.req.Messages[s.message-1].RoleName
	}
	return v
}

func checkOrphans(p *pass) {
	g := p.pairs()
	reported := -2
	for _, s := range g.strays {
		if p.full() {
			return
		}
		if s.twin >= 0 || s.group == reported || g.early(s) != nil {
			continue
		}
		reported = s.group
		turn := g.turn(s.group)
		found := violation{fault: extraResult, at: s.At, vars: p.strayVars(s, turn)}
		follows := p.follows(s, turn)
		switch {
		case follows && len(unanswered(turn)) > 0:
			found.fault = wrongCallID
			found.message = callTable(turn).under("a result answers %s, which %s did not call", resultName(s.Part), p.turnName(turn[0]))
			found.fix = "copy each call's own id into its result"
			if s.ID == "" && s.Name != "" {
				found.fix = "give each result the name of the tool that was called"
			}
		case p.issued(s.Part) != nil:
			found.message = fmt.Sprintf("the result for %s is here, but the call that turn %d made is not\n  %s",
				resultName(s.Part), p.Parent.Step, CallLine(p.issued(s.Part)))
		default:
			found.message = fmt.Sprintf("the result for %s has no call before it", resultName(s.Part))
		}
		if !follows {
			found.fault = noCallTurn
		}
		if s.Legacy {
			found.fault = noLegacyCall
		}
		p.report(found)
	}
}

// issued returns the call of the prior turn that a result answers, or nil.
func (p *pass) issued(result *wire.Part) *wire.Part {
	if p.Parent == nil || !slices.Contains(p.Parent.Results, result) {
		return nil
	}
	if e := p.echoed(); e != nil {
		for _, call := range e.calls {
			if call.back == nil && p.pairs().answers(result, call.said) {
				return call.said
			}
		}
	}
	return nil
}

func checkDuplicates(p *pass) {
	g := p.pairs()
	reported := -1
	for _, s := range g.strays {
		if s.twin < 0 || s.group == reported || p.full() {
			continue
		}
		reported = s.group
		call, turn := g.calls[s.twin], g.turn(s.group)
		found := violation{fault: secondResult, at: s.At, vars: p.strayVars(s, turn)}
		found.vars["first"] = strconv.Itoa(call.result.message)
		rows := &table{}
		rows.add("call", CallLine(call.Part))
		rows.add("first", Excerpt(call.result.Content()))
		rows.add("again", Excerpt(s.Content()))
		if call.group != s.group || !p.follows(s, turn) {
			found.fault = lateRepeat
		}
		for _, open := range unanswered(turn) {
			rows.add("missing", CallLine(open.Part))
			if found.fault == secondResult {
				found.fault, found.cause = resultInPlace, Serialiser
			}
		}
		found.message = rows.under("a call of %s has two results", p.turnName(call))
		if s.Legacy {
			found.fault = legacyRepeat
		}
		p.report(found)
	}
}
