package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	emptySignature      = newFault("empty-signature", "", "reasoning has an empty signature")
	unsignedCall        = newFault("unsigned-call", "", "the first call of a step in the current turn has no signature")
	unsignedStep        = newFault("unsigned-step", "", "a step of the current turn has calls, and no signature before or on them")
	callWithoutThinking = newFault("call-without-thinking", "", "a message with calls has no reasoning field while thinking is on")
	earlierUnreasoned   = newFault("earlier-unreasoned", "", "a message with calls, from before the latest user message, has no reasoning field while thinking is on")
	itemWithoutThinking = newFault("item-without-thinking", wire.Broken, "a call comes back with its item id, but without the reasoning item that came with it")
	someThinkingLost    = newFault("some-thinking-lost", wire.Broken, "some of the turn's signed reasoning comes back, but not all")
	signedThinkingLost  = newFault("signed-thinking-lost", wire.Broken, "the turn comes back without its signed reasoning")
	plainThinkingLost   = newFault("plain-thinking-lost", wire.Advice, "the turn comes back without its unsigned reasoning")

	_ = define(Rule{
		ID: "reasoning-dropped", About: aboutReasoning, Summary: "echoed the turn without its reasoning and signature",
		Why:   "The model picks up the tool loop without the plan that it made. Some providers refuse the request; the rest answer worse and miss their cache.",
		Cause: Serialiser, Fix: "send reasoning and signatures back exactly as they came, in their place in the turn",
		area: wire.InHistory, phase: echoPhase, check: checkReasoningKept,
		faults: []*fault{emptySignature, unsignedCall, unsignedStep, callWithoutThinking, earlierUnreasoned, itemWithoutThinking, someThinkingLost, signedThinkingLost, plainThinkingLost},
	})
)

const (
	keepSignature      = "keep the signature as an opaque string; in a stream it comes in an event of its own"
	keepReasoningField = "echo reasoning_content on every assistant message that makes calls"
)

func checkReasoningKept(p *pass) {
	signed := p.Profile.checks(emptySignature) && !p.issuedUnsigned(wire.KindReasoning)
	for i := 0; i < len(p.req.Messages) && signed && p.count == 0; i++ {
		parts := p.req.Messages[i].Parts
		if j := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindReasoning && part.Signature == "" }); j >= 0 {
			p.report(violation{fault: emptySignature, at: parts[j].At, message: "this reasoning has no signature", fix: keepSignature, cause: Parser})
		}
	}
	p.checkCurrentSteps()
	// Only the turn in progress needs its reasoning, and only for the same model.
	e := p.fullEcho()
	inProgress := e != nil && len(e.calls) > 0 && p.Parent.Latest
	if p.count == 0 && inProgress && p.Parent.Asked.Model == p.Model {
		p.checkIssuedReasoning(e)
	}
	if p.count == 0 && p.Profile.checks(earlierUnreasoned) && p.Profile.Thinking(p.req).Text {
		if i := slices.IndexFunc(p.req.Messages, callsUnreasoned); i >= 0 {
			p.report(violation{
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
	needsSignature := p.Profile.checks(unsignedCall) && !p.issuedUnsigned(wire.KindCall)
	needsField := p.Profile.checks(callWithoutThinking) && p.Profile.Thinking(p.req).Text
	// What is repeated beside a stored turn is not known to be checked.
	needsThought := p.Profile.checks(unsignedStep) && p.req.PreviousID == "" && !p.issuedUnsigned(wire.KindCall)
	if !needsSignature && !needsField && !needsThought {
		return
	}
	messages := p.req.Messages
	first := len(messages)
	for first > 0 && !userSpeaks(&messages[first-1]) {
		first--
	}
	signed := false
	for i := first; i < len(messages) && p.count == 0; i++ {
		parts := messages[i].Parts
		signed = messages[i].Role == wire.RoleAssistant && (signed || slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Signature != "" }))
		at := slices.IndexFunc(parts, func(part wire.Part) bool { return part.Kind == wire.KindCall })
		if at < 0 {
			continue
		}
		continued := i > 0 && messages[i-1].Role == wire.RoleAssistant && hasKind(messages[i-1].Parts, wire.KindCall)
		if call := &parts[at]; needsSignature && call.Signature == "" && !continued {
			p.report(violation{
				fault: unsignedCall, at: call.At, name: call.Name, vars: vars{"position": strconv.Itoa(i + 1)},
				message: fmt.Sprintf("the call to %s has no thought signature", Excerpt(call.Name)),
				fix:     "return the signature on the part that had it, and keep a turn's calls in one message",
			})
		} else if needsThought && !signed {
			p.report(violation{fault: unsignedStep, at: call.At, message: fmt.Sprintf("the call to %s comes without the signed reasoning before it", Excerpt(call.Name))})
		} else if needsField && !hasKind(parts, wire.KindReasoning) {
			p.report(violation{
				fault: callWithoutThinking, at: messages[i].At,
				message: "thinking is on, but this message with calls has no reasoning_content",
				fix:     keepReasoningField,
			})
		}
	}
}

// userSpeaks reports whether a message is the user's own words or media, not a carrier of results.
func userSpeaks(message *wire.Message) bool {
	return message.Role == wire.RoleUser && (hasKind(message.Parts, wire.KindText) || hasKind(message.Parts, wire.KindMedia)) && !hasKind(message.Parts, wire.KindResult)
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
	if part.Signature == "" && part.Kind == wire.KindReasoning && !p.Parent.Unstored {
		return part.More().ItemID
	}
	return part.Signature
}

// copyOf returns the echo's copy of a part that holds reasoning state, or nil.
func (p *pass) copyOf(said *wire.Part) *wire.Part {
	for _, back := range p.Parent.Echo {
		sameItem := said.Kind == wire.KindReasoning && said.More().ItemID != "" && said.More().ItemID == back.More().ItemID
		if sameItem || said.Signature != "" && said.Signature == back.Signature {
			return back
		}
	}
	for _, back := range p.Parent.Echo {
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
	found := violation{fault: signedThinkingLost, at: p.Parent.At}
	if lost == nil {
		thought := func(part wire.Part) bool {
			return part.Kind == wire.KindReasoning && !part.Text.Blank() && part.More().ItemID == ""
		}
		if kept == 0 && slices.ContainsFunc(e.said, thought) && !slices.ContainsFunc(p.Parent.Echo, func(back *wire.Part) bool { return thought(*back) }) {
			found.fault, found.message = plainThinkingLost, fmt.Sprintf("turn %d's reasoning is not in this request's history", p.Parent.Step)
			p.report(found)
		}
		return
	}
	found.message = fmt.Sprintf("turn %d's signed reasoning is not in this request's history", p.Parent.Step)
	if lost.Kind == wire.KindCall {
		found.message = fmt.Sprintf("turn %d's call to %s comes back without its signature", p.Parent.Step, Excerpt(lost.Name))
	} else if slices.ContainsFunc(p.Parent.Echo, func(back *wire.Part) bool {
		return back.Kind == lost.Kind && back.Signature == "" && back.Text.Equal(lost.Text)
	}) {
		found.message, found.fix = fmt.Sprintf("turn %d's reasoning comes back without its signature", p.Parent.Step), keepSignature
	} else if kept > 0 {
		found.fault = someThinkingLost
		found.message = fmt.Sprintf("only some of turn %d's signed reasoning is in this request's history", p.Parent.Step)
	}
	for _, call := range e.calls {
		if item := call.back.More().ItemID; kept == 0 && item != "" && item == call.said.More().ItemID && lost.More().ItemID != "" {
			found.fault, found.at, found.vars = itemWithoutThinking, call.back.At, vars{"item": item, "reasoning": lost.More().ItemID}
			break
		}
	}
	p.report(found)
}
