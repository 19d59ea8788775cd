package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	thinkingRepeated = newFault("thinking-repeated", wire.Broken, "signed reasoning comes back twice")
	thinkingEdited   = newFault("thinking-edited", wire.Broken, "signed reasoning comes back with other text")
	thinkingAlone    = newFault("thinking-alone", "", "a reasoning item comes back with its id, but without the item that followed it")
	thinkingMoved    = newFault("thinking-moved", wire.Broken, "reasoning and a call have changed places")
	thinkingStale    = newFault("thinking-stale", wire.Broken, "a turn's unsigned reasoning comes back mixed with an earlier turn's")
	callsSerialised  = newFault("calls-serialised", wire.Advice, "parallel calls come back as separate turns, each with its result")
	textMoved        = newFault("text-moved", wire.Advice, "text that followed the calls comes back before them")

	_ = define(Rule{
		ID: "turn-rearranged", About: aboutReasoning, Summary: "edited the turn's reasoning, or regrouped its parts",
		Why:   "Reasoning belongs to the call that follows it. A turn that is rebuilt from separate lists of thoughts, text and calls loses that order.",
		Cause: Serialiser, Fix: "keep the turn as one ordered list of parts, and echo it unchanged",
		area: wire.InHistory, phase: echoPhase, check: checkArrangement,
		faults: []*fault{thinkingRepeated, thinkingEdited, thinkingAlone, thinkingMoved, thinkingStale, callsSerialised, textMoved},
	})
)

func checkArrangement(p *pass) {
	e := p.echoed()
	if m := p.Parent; m != nil && m.Shown == conversation.Quoted {
		// A loop that rewrites a turn as text may still send its reasoning item.
		e = newEcho(m.Said(), m.Echo)
	}
	if e == nil || !p.Parent.Latest && len(e.calls) > 0 {
		return
	}
	for i := range e.said {
		said := &e.said[i]
		if said.Kind != wire.KindReasoning || p.copyOf(said) == nil {
			continue
		}
		if fault, seen := p.reasoningFault(e, i); fault != nil {
			p.report(violation{
				fault: fault, at: p.copyOf(said).At, vars: vars{"reasoning": said.More().ItemID},
				message: fmt.Sprintf("turn %d's reasoning %s", p.Parent.Step, seen),
			})
			return
		}
	}
	if p.fullEcho() == nil || len(e.calls) == 0 || p.checkStaleReasoning(e) || p.checkCallsTogether(e) || p.Profile.Traits.Layout == api.MessageEach {
		return
	}
	lastText := func(parts []*wire.Part) (at int) {
		for _, part := range parts {
			if part.Kind == wire.KindText && !part.Text.Blank() {
				at = part.At
			}
		}
		return at
	}
	if last := e.said[len(e.said)-1]; last.Kind == wire.KindText && !last.Text.Blank() {
		if at := lastText(p.Parent.Echo); at != 0 && at < e.calls[0].back.At {
			p.report(violation{fault: textMoved, at: at, message: fmt.Sprintf("turn %d's text came after its calls, and comes back before them", p.Parent.Step)})
		}
	}
}

// checkStaleReasoning finds a buffer that was not cleared between turns.
func (p *pass) checkStaleReasoning(e *echo) (found bool) {
	// A shorter thought could recur by chance.
	const shortest, turnsBack = 16, 4
	for _, back := range p.Parent.Echo {
		if back.Kind != wire.KindReasoning || back.Signature != "" || slices.ContainsFunc(e.said, func(said wire.Part) bool { return said.Text.Equal(back.Text) }) {
			continue
		}
		for earlier := range p.Parent.Lineage {
			if p.Parent.Step-earlier.Step > turnsBack {
				break
			}
			for _, part := range earlier.Turn.Parts {
				thought := strings.TrimSpace(part.Text.String())
				holds := func(part wire.Part) bool { return strings.Contains(part.Text.String(), thought) }
				if part.Kind == wire.KindReasoning && len(thought) >= shortest && holds(*back) && !slices.ContainsFunc(e.said, holds) {
					p.report(violation{fault: thinkingStale, at: back.At, cause: Parser, fix: "begin each turn with no reasoning collected", message: fmt.Sprintf(
						"turn %d comes back with turn %d's reasoning\n  echoed  %s", p.Parent.Step, earlier.Step, Excerpt(back.Text.String()))})
					return true
				}
			}
		}
	}
	return false
}

// checkCallsTogether finds a result between two calls of one turn. On Responses each
// call is an item of its own, so any order will do.
func (p *pass) checkCallsTogether(e *echo) (found bool) {
	m, last := p.Parent, e.calls[len(e.calls)-1].back
	if p.Profile.Traits.Layout == api.Anywhere || len(m.Results) < 2 || m.Results[0].At > last.At || m.Results[0].At < e.calls[0].back.At {
		return false
	}
	p.report(violation{
		fault: callsSerialised, at: last.At, fix: "send the turn back as one message with all of its calls, or the model learns to make them one at a time",
		message: fmt.Sprintf("turn %d made its calls together, and they come back as if each had waited for the result before it", m.Step),
	})
	return true
}

// followed reports whether a reasoning item's copy has the next item after it.
// The provider recognises a stored message by its id, so a copy without that does not count.
func (p *pass) followed(back, next *wire.Part) bool {
	after := p.Parent.Echo[slices.Index(p.Parent.Echo, back)+1:]
	if len(after) == 0 {
		return false
	}
	stored := !api.Unstored(p.req) && !p.Parent.Unstored
	nextHasID := next.Kind == wire.KindText && next.More().ItemID != ""
	copyLacksID := after[0].Kind == wire.KindText && after[0].More().ItemID == ""
	return !stored || !nextHasID || !copyLacksID
}

// reasoningFault says what happened to the turn's part at index, whose copy exists.
func (p *pass) reasoningFault(e *echo, index int) (_ *fault, seen string) {
	said := &e.said[index]
	back := p.copyOf(said)
	item := said.More().ItemID
	if p.Profile.Traits.Layout == api.MessageEach {
		// Such a turn is one message, whose parts have no order.
		return nil, ""
	}
	if item != "" && back.More().ItemID == item && index+1 < len(e.said) && !p.followed(back, &e.said[index+1]) {
		return thinkingAlone, "comes back without the item that followed it"
	}
	secondCopy := func(other *wire.Part) bool { return other != back && other.Signature == back.Signature }
	if item == "" && slices.ContainsFunc(p.Parent.Echo, secondCopy) && !hasSignature(e.said[:index], said.Signature) && !hasSignature(e.said[index+1:], said.Signature) {
		return thinkingRepeated, "comes back twice"
	}
	if item == "" && back.Kind == wire.KindReasoning && strings.TrimSpace(said.Text.String()) != strings.TrimSpace(back.Text.String()) {
		return thinkingEdited, "comes back with other text: " + cmp.Or(Excerpt(back.Text.String()), "none")
	}
	callsBefore := 0
	for i := range e.said[:index] {
		if e.said[i].Kind == wire.KindCall {
			callsBefore++
		}
	}
	for i, call := range e.calls {
		if call.back != nil && back.Kind == wire.KindReasoning && (i < callsBefore) != (call.back.At < back.At) {
			return thinkingMoved, "comes back on the other side of the call to " + Excerpt(call.said.Name)
		}
	}
	return nil, ""
}
