package rules

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

const historyDropped = "history-dropped"

var (
	messagesLost = newFault(wire.Broken, "earlier turns, the user's prompt or the system text are gone")

	_ = define(Rule{
		ID: historyDropped, About: aboutCalls, Summary: "lost earlier messages",
		Why:   "The model goes on without the task or its earlier results. Allow this rule for a loop that trims or summarises on purpose.",
		Cause: Loop, Fix: "append to the history; send all of it, and the system text, at every step",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{messagesLost}, check: checkHistoryKept,
	})

	promptRepeated = newFault(wire.Broken, "the user's message or an earlier turn is in the history twice")

	_ = define(Rule{
		ID: "history-doubled", About: aboutCalls, Summary: "added the same messages again",
		Why:   "Each retry or step makes the prompt longer, and the model sees the request twice.",
		Cause: Loop, Fix: "add each message to the history once, outside the retry",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{promptRepeated}, check: checkHistoryOnce,
	})

	prefixRewritten = newFault(wire.Advice, "the same tools come in another order or spelling, or the system text changes")
	keysReordered   = newFault("", "echoed arguments have their keys in another order")

	_ = define(Rule{
		ID: "unstable-prefix", Summary: "rewrote the start of the prompt between steps",
		Why:   "A prompt cache matches by prefix, so every step pays for the whole prompt again.",
		Cause: Emitter, Fix: "keep tools and their properties in a fixed order, and put changing text at the end",
		area: wire.InTools, phase: echoPhase, faults: []*fault{prefixRewritten, keysReordered}, check: checkPrefix,
	})

	unknownPrevious = newFault("", "previous_response_id names no stored response")

	_ = define(Rule{
		ID: "previous-not-found", Summary: "continued a response that the provider does not have",
		Why:   "The id is not a response's own, or that response was made with store set to false.",
		Cause: Loop, Fix: "pass the id of the last response, and leave store on; or send the whole history",
		area: wire.InHistory, phase: shapePhase, faults: []*fault{unknownPrevious}, check: checkPrevious,
	})
)

func checkHistoryKept(p *pass) {
	if p.Prior == nil || p.Prior.Failed || p.Trimmable || p.Prior.Asked.API != p.req.API {
		return
	}
	before, now := p.Prior.Asked, p.History.Outline
	found := sighting{fault: messagesLost}
	if len(p.req.Messages) > 0 {
		found.at = p.req.Messages[0].At
	}
	stored := p.req.PreviousID != "" || p.req.Remote
	switch {
	case !stored && p.Prior.RoundsBefore < before.Rounds:
		found.message = fmt.Sprintf("step %d held %s of the model; this request keeps %d before turn %d",
			p.Prior.Step, Count(before.Rounds, "earlier turn"), p.Prior.RoundsBefore, p.Prior.Step)
	case !stored && now.UserTexts < before.UserTexts && now.Opening != before.Opening && !p.mergedPrompt():
		found.message = fmt.Sprintf("the user's message that opened step %d is gone", p.Prior.Step)
	case before.System != 0 && now.System == 0 && len(p.Prior.Results) > 0 && p.systemWasNeeded():
		found.message = fmt.Sprintf("step %d had system text; this request has none", p.Prior.Step)
		if stored {
			found.fix = "send instructions at every step: previous_response_id does not carry them"
		}
	default:
		return
	}
	p.report(found)
}

// lostPrompt reports whether the user's words are all gone, and not on purpose.
func (p *pass) lostPrompt() bool {
	return p.Prior != nil && p.Prior.Asked.UserTexts > 0 && p.History.UserTexts == 0 && !p.Trimmable && !slices.Contains(p.Policy.Allow, historyDropped)
}

// mergedPrompt reports whether the user's texts may have been joined into fewer.
func (p *pass) mergedPrompt() bool {
	return p.History.UserTexts > 0 && p.History.UserBytes >= p.Prior.Asked.UserBytes
}

// systemWasNeeded reports whether system text had to be sent again. A stored
// conversation keeps its system messages, though not its instructions.
func (p *pass) systemWasNeeded() bool {
	if p.req.PreviousID != "" || p.req.Remote {
		return p.Prior.Asked.Instructed
	}
	return !slices.ContainsFunc(p.req.Messages, func(m wire.Message) bool { return m.Role == wire.RoleSystem })
}

func checkHistoryOnce(p *pass) {
	if p.Prior == nil || p.Prior.Inherited {
		return
	}
	before, now := p.Prior.Asked, p.History.Outline
	if p.Prior.Failed && len(p.Prior.Echo) == 0 && now.UserTexts > before.UserTexts && now.Latest == before.Latest {
		p.report(sighting{
			fault: promptRepeated, at: p.req.Messages[len(p.req.Messages)-1].At,
			message: "the retry after a failed attempt holds the user's message twice",
		})
	}
}

func checkPrefix(p *pass) {
	if p.Prior == nil || len(p.Prior.Results) == 0 {
		return
	}
	before, now := p.Prior.Asked, p.History.Outline
	switch {
	case now.ToolSet == before.ToolSet && now.Tools != before.Tools:
		p.report(sighting{fault: prefixRewritten, at: p.req.Tools[0].At, message: fmt.Sprintf(
			"the tools are those of step %d, but they or their properties come in another order", p.Prior.Step)})
	case now.System != before.System && now.System != 0 && before.System != 0:
		p.report(sighting{fault: prefixRewritten, cause: Loop, message: fmt.Sprintf("the system text differs from that of step %d", p.Prior.Step)})
	case p.Profile.minds(keysReordered) && p.whole() != nil:
		for _, call := range p.whole().calls {
			if said, back := call.said.Text.String(), call.back.Text.String(); jsontree.Same(said, back) && !slices.Equal(keysOf(said), keysOf(back)) {
				p.report(sighting{
					fault: keysReordered, at: call.back.At, cause: Serialiser, fix: "echo the arguments' raw bytes",
					message: fmt.Sprintf("turn %d's arguments come back with their keys in another order", p.Prior.Step),
				})
				return
			}
		}
	}
}

func keysOf(object string) (keys []string) {
	doc, err := jsontree.ParseString(object)
	if err != nil {
		return nil
	}
	defer doc.Release()
	for key := range doc.Root().Members() {
		keys = append(keys, key)
	}
	return keys
}

func checkPrevious(p *pass) {
	if id := p.req.PreviousID; id != "" && p.UnknownPrevious {
		p.report(sighting{
			fault: unknownPrevious, within: "/previous_response_id", vars: vars{"id": id},
			message: fmt.Sprintf("no stored response has the id %s", Excerpt(id)),
		})
	}
}
