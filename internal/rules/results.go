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
	noResult       = newFault(wire.Broken, "a call has no result")
	noLegacyResult = newFault(wire.Broken, "a legacy function_call has no function message")

	_ = define(Rule{
		ID: "unanswered-call", Summary: "left a call without a result",
		Why:   "Most providers refuse the request, and every later one, since the turn stays in the history. The rest let the model guess what the tool said.",
		Cause: Dispatcher, Fix: "send a result for every call, even one that failed or was cancelled",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{noResult, noLegacyResult}, check: checkUnanswered,
	})

	noCallTurn   = newFault(wire.Broken, "a result does not follow a turn that makes calls")
	wrongCallID  = newFault(wire.Broken, "a result names another call than the one that lacks a result")
	extraResult  = newFault(wire.Broken, "a result is for no call of the turn before it")
	noLegacyCall = newFault(wire.Broken, "a legacy function message has no function_call")

	// OrphanResult also explains why a turn seems never to have been answered.
	OrphanResult = define(Rule{
		ID: "orphan-result", Summary: "sent a result without its call",
		Why:   "The assistant's turn was not added to the history, was trimmed away, or the result carries the wrong id.",
		Cause: Serialiser, Fix: "add the assistant's turn to the history before its results, and trim only between whole rounds",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{noCallTurn, wrongCallID, extraResult, noLegacyCall}, check: checkOrphans,
	})

	secondResult  = newFault(wire.Broken, "a call is answered twice")
	resultInPlace = newFault(wire.Broken, "a call is answered twice, and another not at all")
	lateRepeat    = newFault(wire.Broken, "a call is answered again after other messages")
	legacyRepeat  = newFault(wire.Broken, "a legacy function_call is answered twice")

	_ = define(Rule{
		ID: "duplicate-result", Summary: "answered a call twice",
		Why:   "It usually means that a tool ran twice, or that every result was given one call's id.",
		Cause: Dispatcher, Fix: "send exactly one result for each call, under that call's own id",
		area: wire.InHistory, phase: pairingPhase, faults: []*fault{secondResult, resultInPlace, lateRepeat, legacyRepeat}, check: checkDuplicates,
	})

	resultBeforeCall  = newFault(wire.Broken, "a result comes before its call")
	messageBetween    = newFault(wire.Broken, "another message stands between a call and its result")
	turnSplit         = newFault(wire.Broken, "a turn is spread over several assistant messages")
	partBeforeResult  = newFault(wire.Advice, "text or media comes before a result in its message")
	resultsSplit      = newFault(wire.Advice, "a turn's results are spread over several messages")
	resultInAssistant = newFault(wire.Broken, "a result is in an assistant message")
	itemBetween       = newFault("", "a message stands between a call and its result, on an API that pairs them anywhere")

	_ = define(Rule{
		ID: "misplaced-result", Summary: "put something before or between results that must be together",
		Why:   "Providers look for a turn's results straight after it, and treat any that come later as missing.",
		Cause: Serialiser, Fix: "send all of a turn's results straight after it; put other text and images after them",
		area: wire.InHistory, phase: pairingPhase, check: checkPlacement,
		faults: []*fault{resultBeforeCall, messageBetween, turnSplit, partBeforeResult, resultsSplit, resultInAssistant, itemBetween},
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
	s := sighting{fault: noResult, vars: p.callVars(turn, open)}
	if open[0].Legacy {
		s.fault = noLegacyResult
	}
	s.at, s.within = p.resultsPlace(open[0])
	s.message = callTable(turn).under("%s made %s; this request answers %d", p.turnName(turn[0]), Count(len(turn), "call"), len(turn)-len(open))
	call, result := p.word(api.MeansCall, "call"), p.word(api.MeansResult, "result")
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
		"id": open[0].ID, "missing": open[0].ID, "ids": strings.Join(ids, ", "), "turn": strconv.Itoa(message),
		"next": strconv.Itoa(min(message+1, len(p.req.Messages)-1)),
	}
}

// turnName names the turn that made a call, by its step where it is the prior one.
func (p *pass) turnName(call pairedCall) string {
	if p.Prior != nil && (call.message < 0 || slices.Contains(p.Prior.Echo, call.Part)) {
		return "turn " + strconv.Itoa(p.Prior.Step)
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
	return p.Profile.Traits.Layout == api.Anywhere || p.intruder(turn[len(turn)-1].message, s.message) < 0
}

// intruder returns the first message between two others that holds no result, or -1.
func (p *pass) intruder(after, before int) int {
	for i := after + 1; i < before; i++ {
		if !slices.ContainsFunc(p.req.Messages[i].Parts, func(part wire.Part) bool { return part.Kind == wire.KindResult }) {
			return i
		}
	}
	return -1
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
		found := sighting{fault: extraResult, at: s.At, vars: p.strayVars(s, turn)}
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
				resultName(s.Part), p.Prior.Step, CallLine(p.issued(s.Part)))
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
	if p.Prior == nil || !slices.Contains(p.Prior.Results, result) {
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
		found := sighting{fault: secondResult, at: s.At, vars: p.strayVars(s, turn)}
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

func checkPlacement(p *pass) {
	g := p.pairs()
	for _, s := range g.strays {
		if call := g.early(s); call != nil {
			p.report(sighting{
				fault: resultBeforeCall, at: s.At, vars: p.strayVars(s, g.turn(call.group)),
				message: fmt.Sprintf("the result for %s comes before its call", resultName(s.Part)),
				fix:     "add the assistant's turn to the history first, then its results",
			})
			return
		}
	}
	for group := 0; group < len(g.calls) && !p.full(); {
		turn := g.turn(group)
		p.checkTurnPlacement(turn)
		group += len(turn)
	}
}

// checkTurnPlacement reports the first thing that keeps a turn from its results.
func (p *pass) checkTurnPlacement(turn []pairedCall) {
	var first, last *pairedCall
	for i := range turn {
		if call := &turn[i]; call.result.Part != nil {
			if first == nil || call.result.At < first.result.At {
				first = call
			}
			if last == nil || call.result.At > last.result.At {
				last = call
			}
		}
	}
	if last == nil || last.Legacy {
		return
	}
	fault, at, seen := p.obstacle(turn, first.result, last.result)
	// Calls that were never answered run into the next turn, and are the mistake.
	if fault == nil || !p.minds(sighting{fault: fault}) || fault == turnSplit && len(unanswered(turn)) > 0 {
		return
	}
	var cutOff []*pairedCall
	for i := range turn {
		if turn[i].result.Part != nil && turn[i].result.At >= at {
			cutOff = append(cutOff, &turn[i])
		}
	}
	if len(cutOff) == 0 {
		cutOff = append(cutOff, last)
	}
	found := sighting{fault: fault, at: at, vars: p.callVars(turn, cutOff), message: fmt.Sprintf(seen, p.turnName(turn[0]))}
	found.vars["previous"] = p.req.Messages[max(0, last.result.message-1)].RoleName
	switch fault {
	case turnSplit:
		found.fix = "keep a turn's text and all its calls in one assistant message"
	case resultsSplit:
		found.fix = "put all of a turn's results in one user message"
	case resultInAssistant:
		found.fix = "send results in the user message after the assistant's"
	}
	p.report(found)
}

// obstacle returns what stands between a turn and its last result, and a
// description that takes the turn's name.
func (p *pass) obstacle(turn []pairedCall, first, last placed) (_ *fault, at int, seen string) {
	messages, layout := p.req.Messages, p.Profile.Traits.Layout
	if messages[first.message].Role == wire.RoleAssistant {
		return resultInAssistant, first.At, "a result for %s is inside an assistant message"
	}
	var splitAt int
	for i := turn[0].message + 1; i <= last.message; i++ {
		message := &messages[i]
		if message.Role == wire.RoleAssistant && i < first.message && (splitAt != 0 || i == turn[0].message+1) {
			splitAt = cmp.Or(splitAt, message.At)
			continue
		}
		if i < last.message && p.intruder(i-1, i+1) >= 0 {
			if layout == api.Anywhere && !p.Profile.minds(itemBetween) {
				break
			}
			seen = withArticle(message.Role.String()) + " message stands between %s and its results"
			if layout == api.Anywhere {
				return itemBetween, message.At, seen
			}
			return messageBetween, message.At, seen
		}
		for j := range message.Parts {
			if part := &message.Parts[j]; part.At < last.At && (part.Kind == wire.KindText || part.Kind == wire.KindMedia) {
				return partBeforeResult, part.At, "other content comes before a result for %s"
			}
		}
	}
	switch {
	case layout == api.OneMessage && first.message != last.message:
		return resultsSplit, messages[first.message+1].At, "the results for %s are spread over several messages"
	case layout == api.Anywhere && splitAt != 0 && p.Profile.minds(itemBetween):
		for i := turn[0].message + 1; i < first.message; i++ {
			if hasKind(messages[i].Parts, wire.KindText) {
				return itemBetween, messages[i].At, "an assistant message stands between %s and its results"
			}
		}
	case layout != api.Anywhere && splitAt != 0:
		return turnSplit, splitAt, "another assistant message stands between %s and its results"
	}
	return nil, 0, ""
}
