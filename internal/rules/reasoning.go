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
	emptySignature      = newFault("", "reasoning has an empty signature")
	unsignedCall        = newFault("", "the first call of a step in the current turn has no signature")
	callWithoutThinking = newFault("", "a message with calls has no reasoning field while thinking is on")
	earlierUnreasoned   = newFault("", "a message with calls, from before the user last spoke, has no reasoning field while thinking is on")
	itemWithoutThinking = newFault(wire.Broken, "a call's item comes back, by its id, without the reasoning item issued with it")
	someThinkingLost    = newFault(wire.Broken, "some of the turn's signed reasoning comes back, but not all")
	signedThinkingLost  = newFault(wire.Broken, "the turn comes back without its signed reasoning")
	plainThinkingLost   = newFault(wire.Advice, "the turn comes back without its unsigned reasoning")

	_ = define(Rule{
		ID: "reasoning-dropped", Summary: "echoed the turn without its reasoning and signature",
		Why:   "The model picks up the tool loop without the plan that it made. Some providers refuse the request; the rest answer worse and miss their cache.",
		Cause: Serialiser, Fix: "send reasoning and signatures back exactly as they came, in their place in the turn",
		area: wire.InHistory, phase: echoPhase, check: checkReasoningKept,
		faults: []*fault{emptySignature, unsignedCall, callWithoutThinking, earlierUnreasoned, itemWithoutThinking, someThinkingLost, signedThinkingLost, plainThinkingLost},
	})

	changedSignature = newFault(wire.Broken, "an issued signature comes back changed")
	changedRedacted  = newFault(wire.Broken, "issued redacted reasoning comes back changed")
	thinkingRebound  = newFault("", "signed reasoning comes back under other system text or tools")

	_ = define(Rule{
		ID: "bad-signature", Summary: "changed a reasoning signature, or what it is bound to",
		Why:   "Providers verify signatures. One that steptwo did not issue is taken on trust.",
		Cause: Parser, Fix: keepSignature,
		area: wire.InHistory, phase: contentPhase, faults: []*fault{changedSignature, changedRedacted, thinkingRebound}, check: checkSignatures,
	})

	thinkingRepeated = newFault(wire.Broken, "signed reasoning comes back twice")
	thinkingEdited   = newFault(wire.Broken, "signed reasoning comes back with other text")
	thinkingAlone    = newFault("", "a reasoning item comes back, by its id, without the item issued after it")
	thinkingMoved    = newFault(wire.Broken, "reasoning comes back on the other side of a call")
	textMoved        = newFault(wire.Advice, "text comes back on the other side of a call")

	_ = define(Rule{
		ID: "turn-rearranged", Summary: "edited the turn's reasoning, or regrouped its parts",
		Why:   "Reasoning belongs to the call that follows it. A turn that is rebuilt from separate lists of thoughts, text and calls loses that order.",
		Cause: Serialiser, Fix: "keep the turn as one ordered list of parts, and echo it unchanged",
		area: wire.InHistory, phase: echoPhase, check: checkArrangement,
		faults: []*fault{thinkingRepeated, thinkingEdited, thinkingAlone, thinkingMoved, textMoved},
	})
)

const (
	keepSignature      = "keep the signature as an opaque string; in a stream it comes in an event of its own"
	keepReasoningField = "echo reasoning_content on every assistant message that makes calls"
)

func checkReasoningKept(p *pass) {
	signed := p.Profile.minds(emptySignature) && !p.issuedUnsigned(wire.KindReasoning)
	for i := 0; i < len(p.req.Messages) && signed && p.count == 0; i++ {
		parts := p.req.Messages[i].Parts
		if j := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindReasoning && part.Signature == "" }); j >= 0 {
			p.report(sighting{fault: emptySignature, at: parts[j].At, message: "this reasoning has no signature", fix: keepSignature, cause: Parser})
		}
	}
	p.checkCurrentSteps()
	// Only the turn in progress needs its reasoning, and only for the same model.
	if e := p.whole(); p.count == 0 && e != nil && len(e.calls) > 0 && p.Prior.Latest && p.Prior.Asked.Model == p.History.Model {
		p.checkIssuedReasoning(e)
	}
	if p.count == 0 && p.Profile.minds(earlierUnreasoned) && p.Profile.Thinking(p.req).Text {
		if i := slices.IndexFunc(p.req.Messages, callsUnreasoned); i >= 0 {
			p.report(sighting{
				fault: earlierUnreasoned, at: p.req.Messages[i].At, fix: keepReasoningField,
				message: "thinking is on, but this earlier message with calls has no reasoning_content",
			})
		}
	}
}

func callsUnreasoned(message wire.Message) bool {
	return hasKind(message.Parts, wire.KindCall) && !hasKind(message.Parts, wire.KindReasoning)
}

// checkCurrentSteps judges the assistant messages since the user last spoke,
// which some providers require to carry reasoning whoever wrote them.
func (p *pass) checkCurrentSteps() {
	needsSignature := p.Profile.minds(unsignedCall) && !p.issuedUnsigned(wire.KindCall)
	needsField := p.Profile.minds(callWithoutThinking) && p.Profile.Thinking(p.req).Text
	if !needsSignature && !needsField {
		return
	}
	messages := p.req.Messages
	first := len(messages)
	for first > 0 && (messages[first-1].Role != wire.RoleUser || !hasKind(messages[first-1].Parts, wire.KindText) || hasKind(messages[first-1].Parts, wire.KindResult)) {
		first--
	}
	for i := first; i < len(messages) && p.count == 0; i++ {
		parts := messages[i].Parts
		at := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindCall })
		if at < 0 {
			continue
		}
		continued := i > 0 && messages[i-1].Role == wire.RoleAssistant && hasKind(messages[i-1].Parts, wire.KindCall)
		if call := &parts[at]; needsSignature && call.Signature == "" && !continued {
			p.report(sighting{
				fault: unsignedCall, at: call.At, name: call.Name, vars: vars{"position": strconv.Itoa(i + 1)},
				message: fmt.Sprintf("the call to %s has no thought signature", Excerpt(call.Name)),
				fix:     "return the signature on the part that had it, and keep a turn's calls in one message",
			})
		} else if needsField && !hasKind(parts, wire.KindReasoning) {
			p.report(sighting{
				fault: callWithoutThinking, at: messages[i].At,
				message: "thinking is on, but this message with calls has no reasoning_content",
				fix:     keepReasoningField,
			})
		}
	}
}

func hasKind(parts []wire.Part, kind wire.Kind) bool {
	for i := range parts {
		if parts[i].Kind == kind {
			return true
		}
	}
	return false
}

// stateOf returns what identifies a part's reasoning to the provider: its
// signature, or the id of a reasoning item that the provider has stored.
func (p *pass) stateOf(part *wire.Part) string {
	if part.Signature == "" && part.Kind == wire.KindReasoning && !p.Prior.Unstored {
		return part.More().ItemID
	}
	return part.Signature
}

// copyOf returns the echo's copy of a part that holds reasoning state, or nil.
func (p *pass) copyOf(said *wire.Part) *wire.Part {
	for _, back := range p.Prior.Echo {
		sameItem := said.Kind == wire.KindReasoning && said.More().ItemID != "" && said.More().ItemID == back.More().ItemID
		if sameItem || said.Signature != "" && said.Signature == back.Signature {
			return back
		}
	}
	for _, back := range p.Prior.Echo {
		if said.Kind == back.Kind && said.Signature != "" && back.Signature != "" && (said.Kind == wire.KindCall || said.Text.Equal(back.Text)) &&
			p.excusesSignatures(said.Signature, back.Signature) {
			return back
		}
	}
	return nil
}

func (p *pass) checkIssuedReasoning(e *echo) {
	var lost *wire.Part
	kept := 0
	for i := range e.said {
		if said := &e.said[i]; p.stateOf(said) != "" && p.copyOf(said) != nil {
			kept++
		} else if p.stateOf(said) != "" && lost == nil && said.Kind != wire.KindText {
			lost = said
		}
	}
	found := sighting{fault: signedThinkingLost, at: p.Prior.At}
	if lost == nil {
		thought := func(part wire.Part) bool {
			return part.Kind == wire.KindReasoning && !part.Text.Blank() && part.More().ItemID == ""
		}
		if kept == 0 && slices.ContainsFunc(e.said, thought) && !slices.ContainsFunc(p.Prior.Echo, func(back *wire.Part) bool { return thought(*back) }) {
			found.fault, found.message = plainThinkingLost, fmt.Sprintf("turn %d's reasoning is not in this request's history", p.Prior.Step)
			p.report(found)
		}
		return
	}
	found.message = fmt.Sprintf("turn %d's signed reasoning is not in this request's history", p.Prior.Step)
	if lost.Kind == wire.KindCall {
		found.message = fmt.Sprintf("turn %d's call to %s comes back without its signature", p.Prior.Step, Excerpt(lost.Name))
	} else if slices.ContainsFunc(p.Prior.Echo, func(back *wire.Part) bool {
		return back.Kind == lost.Kind && back.Signature == "" && back.Text.Equal(lost.Text)
	}) {
		found.message, found.fix = fmt.Sprintf("turn %d's reasoning comes back without its signature", p.Prior.Step), keepSignature
	} else if kept > 0 {
		found.fault = someThinkingLost
		found.message = fmt.Sprintf("only some of turn %d's signed reasoning is in this request's history", p.Prior.Step)
	}
	for _, call := range e.calls {
		if item := call.back.More().ItemID; kept == 0 && item != "" && item == call.said.More().ItemID && lost.More().ItemID != "" {
			found.fault, found.at, found.vars = itemWithoutThinking, call.back.At, vars{"item": item, "reasoning": lost.More().ItemID}
			break
		}
	}
	p.report(found)
}

// placeholders are the signatures that Google documents for history that its
// models did not write, plain and in base64.
var placeholders = []string{
	"skip_thought_signature_validator", "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I",
	"context_engineering_is_the_way_to_go", "Y29udGV4dF9lbmdpbmVlcmluZ19pc190aGVfd2F5X3RvX2dv",
}

// IsPlaceholder reports whether a signature is one of those that Google documents.
func IsPlaceholder(signature string) bool {
	plain := strings.NewReplacer("/", "_", "=", "").Replace(signature)
	return slices.Contains(placeholders, plain)
}

func checkSignatures(p *pass) {
	e := p.echoed()
	if e == nil {
		return
	}
	for _, back := range p.Prior.Echo {
		if back.Signature == "" || slices.ContainsFunc(e.said, func(said wire.Part) bool { return said.Signature == back.Signature }) || IsPlaceholder(back.Signature) {
			continue
		}
		lost := slices.IndexFunc(e.said, func(said wire.Part) bool {
			return said.Kind == back.Kind && said.Signature != "" &&
				!slices.ContainsFunc(p.Prior.Echo, func(other *wire.Part) bool { return other.Signature == said.Signature })
		})
		if lost >= 0 {
			p.reportSignature(&e.said[lost], back)
			return
		}
	}
	if asked := &p.Prior.Asked; asked.System != p.History.System || asked.ToolSet != p.History.ToolSet {
		if i := slices.IndexFunc(p.Prior.Echo, func(back *wire.Part) bool { return back.Signature != "" }); i >= 0 {
			p.report(sighting{
				fault: thinkingRebound, at: p.Prior.Echo[i].At, cause: Loop,
				message: fmt.Sprintf("turn %d's reasoning was signed under other %s", p.Prior.Step, pick(asked.System != p.History.System, "system text", "tools")),
				fix:     `keep the system text and tools the same, or set thinking.block_binding.prefix_mismatch_behavior to "drop_block"`,
			})
		}
	}
}

func (p *pass) reportSignature(said, back *wire.Part) {
	if p.excusesSignatures(said.Signature, back.Signature) {
		return
	}
	how := "changed"
	if strings.Contains(said.Signature, back.Signature) {
		how = "cut short"
	}
	var rows table
	sent, echoed := aroundDifference(said.Signature, back.Signature)
	rows.add("sent", sent)
	rows.add("echoed", echoed)
	const shown = 4
	found := sighting{
		fault: changedSignature, at: back.At, message: rows.under("turn %d's signature comes back %s", p.Prior.Step, how),
		vars: vars{"head": back.Signature[:min(shown, len(back.Signature))], "tail": back.Signature[max(0, len(back.Signature)-shown):]},
	}
	if back.Redacted {
		found.fault = changedRedacted
	}
	p.report(found)
}

func checkArrangement(p *pass) {
	e := p.echoed()
	if e == nil || !p.Prior.Latest && len(e.calls) > 0 {
		return
	}
	for i := range e.said {
		said := &e.said[i]
		if said.Kind != wire.KindReasoning || p.copyOf(said) == nil {
			continue
		}
		if fault, seen := p.reasoningFault(e, i); fault != nil {
			p.report(sighting{
				fault: fault, at: p.copyOf(said).At, vars: vars{"reasoning": said.More().ItemID},
				message: fmt.Sprintf("turn %d's reasoning %s", p.Prior.Step, seen),
			})
			return
		}
	}
	if p.whole() == nil || len(e.calls) == 0 || p.Profile.Traits.Layout == api.MessageEach {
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
		if at := lastText(p.Prior.Echo); at != 0 && at < e.calls[0].back.At {
			p.report(sighting{fault: textMoved, at: at, message: fmt.Sprintf("turn %d's text came after its calls, and comes back before them", p.Prior.Step)})
		}
	}
}

// followed reports whether a reasoning item's copy has the next item after it.
// A stored message is known by its id alone.
func (p *pass) followed(back, next *wire.Part) bool {
	after := p.Prior.Echo[slices.Index(p.Prior.Echo, back)+1:]
	if len(after) == 0 {
		return false
	}
	stored := p.req.Setting(wire.Store).Value != "false" && !p.Prior.Unstored
	return !stored || next.Kind != wire.KindText || next.More().ItemID == "" || after[0].Kind != wire.KindText || after[0].More().ItemID != ""
}

// reasoningFault says what happened to the turn's part at index, whose copy exists.
func (p *pass) reasoningFault(e *echo, index int) (_ *fault, seen string) {
	said := &e.said[index]
	back := p.copyOf(said)
	item := said.More().ItemID
	ordered := p.Profile.Traits.Layout != api.MessageEach
	if item != "" && back.More().ItemID == item && ordered && index+1 < len(e.said) && !p.followed(back, &e.said[index+1]) {
		return thinkingAlone, "comes back without the item that followed it"
	}
	if !ordered {
		return nil, ""
	}
	same := func(other *wire.Part) bool { return other != back && other.Signature == back.Signature }
	if item == "" && slices.ContainsFunc(p.Prior.Echo, same) && !slices.ContainsFunc(e.said[index+1:], func(other wire.Part) bool { return other.Signature == said.Signature }) &&
		!slices.ContainsFunc(e.said[:index], func(other wire.Part) bool { return other.Signature == said.Signature }) {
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
