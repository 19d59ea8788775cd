package rules

import (
	"cmp"
	"fmt"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	resultBeforeCall  = newFault("result-before-call", wire.Broken, "a result comes before its call")
	messageBetween    = newFault("message-between", wire.Broken, "another message stands between a call and its result")
	turnSplit         = newFault("turn-split", wire.Broken, "a turn is spread over several assistant messages")
	partBeforeResult  = newFault("part-before-result", wire.Advice, "text or media comes before a result in its message")
	resultsSplit      = newFault("results-split", wire.Advice, "a turn's results are spread over several messages")
	resultInAssistant = newFault("result-in-assistant", wire.Broken, "a result is in an assistant message")
	itemBetween       = newFault("item-between", "", "a message stands between a call and its result, on an API that usually allows that")

	_ = define(Rule{
		ID: "misplaced-result", About: aboutCalls, Summary: "did not put a turn's results together, straight after its calls",
		Why:   "Providers look for a turn's results straight after it, and treat any that come later as missing.",
		Cause: Serialiser, Fix: "send all of a turn's results straight after it; put other text and images after them",
		area: wire.InHistory, phase: pairingPhase, check: checkPlacement,
		faults: []*fault{resultBeforeCall, messageBetween, turnSplit, partBeforeResult, resultsSplit, resultInAssistant, itemBetween},
	})
)

func checkPlacement(p *pass) {
	g := p.pairs()
	for _, s := range g.strays {
		if call := g.early(s); call != nil {
			p.report(violation{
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
		if call := &turn[i]; call.result.Part != nil && !call.Async {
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
	// A turn with unanswered calls looks like one turn with the next. unanswered-call reports that.
	if fault == nil || !p.wouldReport(violation{fault: fault}) || fault == turnSplit && len(unanswered(turn)) > 0 {
		return
	}
	// Anthropic joins neighbouring messages of one role, and an unknown host may pass the request on to it.
	if fault == turnSplit && p.Profile.Provider == wire.ProviderGeneric && p.Profile.Traits.Layout == api.OneMessage {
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
	found := violation{fault: fault, at: at, vars: p.callVars(turn, cutOff), message: fmt.Sprintf(seen, p.turnName(turn[0]))}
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
		if i < last.message && !hasKind(message.Parts, wire.KindResult) {
			if layout == api.Anywhere && !p.Profile.checks(itemBetween) {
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
	case layout == api.Anywhere && splitAt != 0 && p.Profile.checks(itemBetween):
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
