package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/stub/wire"
)

// An echo sets the prior turn beside the request's copy of it.
type echo struct {
	said  []wire.Part
	calls []echoedCall
	// extra holds the calls in the copy that were never made.
	extra []*wire.Part
}

type echoedCall struct {
	said *wire.Part
	// back is nil for a call that the copy lacks.
	back *wire.Part
}

// echoed returns the comparison, or nil if there is no turn to repeat.
func (p *pass) echoed() *echo {
	// A turn that is handed to another API cannot be repeated as it was.
	if p.echo != nil || p.Prior == nil || p.Prior.Inherited || p.Prior.Failed || p.Prior.Asked.API != p.req.API {
		return p.echo
	}
	if slices.ContainsFunc(p.Prior.Echo, api.IsReference) {
		// The provider holds the item, so the copy is whole by definition.
		return nil
	}
	p.echo = newEcho(p.Prior.Said(), p.Prior.Echo)
	return p.echo
}

// PairCalls returns the copy of each call that was said, or nil where there is
// none, and the copy's calls that were never made, as the rules pair them.
func PairCalls(said []wire.Part, copied []*wire.Part) (backs, extra []*wire.Part) {
	e := newEcho(said, copied)
	for _, call := range e.calls {
		backs = append(backs, call.back)
	}
	return backs, e.extra
}

func newEcho(said []wire.Part, copied []*wire.Part) *echo {
	e := &echo{said: said}
	for _, part := range copied {
		if part.Kind == wire.KindCall {
			e.extra = append(e.extra, part)
		}
	}
	for i := range e.said {
		if e.said[i].Kind == wire.KindCall {
			e.calls = append(e.calls, echoedCall{said: &e.said[i]})
		}
	}
	e.join(func(call *wire.Part) string { return call.ID }, func(said, back *wire.Part) bool { return said.ID != "" && said.ID == back.ID })
	e.join(func(call *wire.Part) string { return Token(call.Name, call.Text.String()) }, func(said, back *wire.Part) bool {
		return said.Name == back.Name && ledger.SameArguments(said.Text.String(), back.Text.String())
	})
	e.join(func(call *wire.Part) string { return call.Name }, func(said, back *wire.Part) bool { return said.Name == back.Name })
	e.join(func(*wire.Part) string { return "" }, func(_, _ *wire.Part) bool { return true })
	return e
}

// join gives each call that has no copy yet the first spare one that fits.
// Calls that fit have the same key, by which a turn out of order is searched.
func (e *echo) join(key func(*wire.Part) string, fits func(said, back *wire.Part) bool) {
	const few = 16
	if len(e.extra) <= few {
		for i := range e.calls {
			e.extra = e.calls[i].take(e.extra, fits)
		}
		return
	}
	spare, taken := map[string][]*wire.Part{}, map[*wire.Part]bool{}
	for _, back := range e.extra {
		k := key(back)
		spare[k] = append(spare[k], back)
	}
	for i := range e.calls {
		if call := &e.calls[i]; call.back == nil {
			k := key(call.said)
			spare[k] = call.take(spare[k], fits)
			taken[call.back] = true
		}
	}
	e.extra = slices.DeleteFunc(e.extra, func(back *wire.Part) bool { return taken[back] })
}

// take looks for a call's copy among the first spare ones, and returns the others.
func (c *echoedCall) take(spare []*wire.Part, fits func(said, back *wire.Part) bool) []*wire.Part {
	for j := 0; c.back == nil && j < min(len(spare), maxSameID); j++ {
		if fits(c.said, spare[j]) {
			c.back = spare[j]
			copy(spare[1:j+1], spare[:j])
			return spare[1:]
		}
	}
	return spare
}

// whole returns the comparison if the copy has every call. Otherwise what else
// it lacks is part of the same mistake.
func (p *pass) whole() *echo {
	e := p.echoed()
	if e == nil || len(p.Prior.Echo) == 0 && len(e.calls) > 0 || slices.ContainsFunc(e.calls, func(c echoedCall) bool { return c.back == nil }) {
		return nil
	}
	return e
}

var (
	callMissing = newFault(wire.Broken, "the history lacks a call that the model made")

	_ = define(Rule{
		ID: "call-dropped", About: aboutCalls, Summary: "echoed the turn without one of its calls",
		Why:   "The request is well-formed, so nothing complains, but the tool never ran and the model does not know that it asked.",
		Cause: Parser, Fix: "keep every call of the turn: key streamed fragments by their index, and loop over all calls",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{callMissing}, check: checkCallsKept,
	})

	callRenamed  = newFault(wire.Broken, "a call comes back under another name")
	callInvented = newFault(wire.Broken, "the turn comes back with a blank or repeated call")

	_ = define(Rule{
		ID: "call-changed", About: aboutCalls, Summary: "echoed a call under another name, or one that was never made",
		Why:   "A stream was put together wrongly: a name was doubled or cut, or a fragment began a call of its own.",
		Cause: Parser, Fix: "start a call only at a new index, and take its id and name once",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{callRenamed, callInvented}, check: checkCallsUnchanged,
	})

	idReplaced = newFault(wire.Advice, "a call and its result come back under a new id")
	idDoubled  = newFault(wire.Broken, "a call's id comes back repeated")

	_ = define(Rule{
		ID: "ids-changed", Summary: "replaced call ids on both sides",
		Why:   "Providers accept it, but logs and traces no longer line up, and a prompt cache may miss.",
		Cause: Serialiser, Fix: "keep the provider's ids; make one up only for a call that has none",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{idReplaced, idDoubled}, check: checkIDs,
	})

	textMissing = newFault(wire.Broken, "the turn comes back without its text, or with other text")

	_ = define(Rule{
		ID: "narration-dropped", About: aboutText, Summary: "echoed the turn without its text",
		Why:   "The model no longer sees what it told the user, so it repeats or contradicts itself.",
		Cause: Serialiser, Fix: "keep the turn's text beside its calls",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{textMissing}, check: checkNarration,
	})

	serverPartMissing = newFault(wire.Broken, "the turn comes back without the provider's own call or its result")

	_ = define(Rule{
		ID: "server-part-dropped", Summary: "echoed the turn without a server tool's call or result",
		Why:   "The model loses what it searched for or ran, and does it again at the user's cost.",
		Cause: Parser, Fix: "echo every block of the turn as it came, even of types that the loop does not handle",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{serverPartMissing}, check: checkServerParts,
	})

	failedTurnKept = newFault(wire.Broken, "a turn whose stream broke is in the history")

	_ = define(Rule{
		ID: "partial-turn-kept", Summary: "went on from a turn that never finished",
		Why:   "The stream reported an error or ended early, so its text and arguments are incomplete. Most SDKs raise nothing when a stream just ends.",
		Cause: Parser, Fix: "use a turn only after its closing event; otherwise send the same request again, or return the error",
		area: wire.InHistory, phase: shapePhase, faults: []*fault{failedTurnKept}, check: checkPartialTurn,
	})
)

// dropsCalls reports whether the copy lacks a call that it should have. A loop
// may discard a turn that the token limit cut short.
func (p *pass) dropsCalls() bool {
	excused := p.echoed() == nil || p.Abandonable && len(p.Prior.Results) == 0 || p.Prior.Turn.Finish == wire.FinishLength
	return !excused && p.whole() == nil && !slices.Contains(p.Policy.Allow, "call-dropped")
}

func checkCallsKept(p *pass) {
	if !p.dropsCalls() {
		return
	}
	e := p.echoed()
	found := sighting{fault: callMissing, at: p.Prior.At}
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
		if kind, changed := p.argumentChange(e, call); changed && kind == emptied {
			label, found.fix = "emptied", "give each call its own buffer: start one at a new index, or at a new id with a name"
		}
		rows.add(label, CallLine(call.said))
		kept++
	}
	found.message = rows.under("turn %d made %s; this request's history has %d", p.Prior.Step, Count(len(e.calls), "call"), kept)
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
		p.report(sighting{fault: callInvented, at: added.At, message: fmt.Sprintf(
			"turn %d made %s; this request's history has %d\n  added  %s",
			p.Prior.Step, Count(len(e.calls), "call"), len(e.calls)+len(e.extra), CallLine(added))})
		return
	}
	for _, call := range e.calls {
		// Repairing the name of a tool that does not exist is a kindness.
		if call.back != nil && call.back.Name != call.said.Name && (p.req.Tool(call.said.Name) != nil || p.req.Tool(call.back.Name) == nil) {
			var fix string
			if strings.Contains(call.said.Name, call.back.Name) {
				fix = "a name can come late or in pieces: collect it from every fragment, and use it when the stream ends"
			}
			p.report(sighting{fault: callRenamed, at: call.back.At, fix: fix, message: fmt.Sprintf(
				"turn %d called %q; this request's history says %q", p.Prior.Step, Excerpt(call.said.Name), Excerpt(call.back.Name))})
			return
		}
	}
}

func checkIDs(p *pass) {
	e := p.whole()
	if e == nil {
		return
	}
	for _, call := range e.calls {
		// Some SDKs leave out an id that their API does not need.
		if said, back := call.said.ID, call.back.ID; said != "" && back != "" && said != back {
			found := sighting{fault: idReplaced, at: call.back.At}
			found.message = fmt.Sprintf("turn %d's call %s comes back as %s", p.Prior.Step, Excerpt(said), Excerpt(back))
			if strings.HasPrefix(back, said+said) {
				found.fault, found.cause, found.fix = idDoubled, Parser, "set a call's id once; some hosts repeat it on every fragment"
			}
			p.report(found)
			return
		}
	}
}

func checkNarration(p *pass) {
	e := p.whole()
	// An app may store a tidied copy of a final answer.
	if e == nil || len(e.calls) == 0 && (len(p.Prior.Echo) > 0 || !p.Prior.Awaits) || p.sameText(e.said) {
		return
	}
	said, repeated := ledger.Narration(e.said, p.Prior.Echo)
	if strings.Contains(repeated, said) {
		return
	}
	var rows table
	rows.add("said", Excerpt((&wire.Turn{Parts: e.said}).Text()))
	found := sighting{fault: textMissing, at: p.Prior.At}
	if repeated == "" {
		found.message = rows.under("turn %d's text is not in this request's history", p.Prior.Step)
	} else {
		var kept strings.Builder
		for _, part := range p.Prior.Echo {
			if part.Kind == wire.KindText {
				kept.WriteString(part.Text.String())
			}
		}
		rows.add("echoed", Excerpt(kept.String()))
		found.message = rows.under("turn %d's text comes back changed", p.Prior.Step)
		found.cause, found.fix = Parser, "append every text fragment as it came"
	}
	p.report(found)
}

// sameText is the quick test, for an echo that keeps each text as it was.
func (p *pass) sameText(said []wire.Part) bool {
	for i := range said {
		kept := func(back *wire.Part) bool { return back.Kind == wire.KindText && back.Text.Equal(said[i].Text) }
		if said[i].Kind == wire.KindText && !slices.ContainsFunc(p.Prior.Echo, kept) {
			return false
		}
	}
	return true
}

func checkServerParts(p *pass) {
	e := p.whole()
	if e == nil || len(e.calls) == 0 && p.Prior.Turn.Finish != wire.FinishPause {
		return
	}
	for i := range e.said {
		said := &e.said[i]
		kept := func(back *wire.Part) bool { return back.Kind == said.Kind }
		if (said.Kind == wire.KindServerCall || said.Kind == wire.KindServerResult) && !slices.ContainsFunc(p.Prior.Echo, kept) {
			what := "call"
			if said.Kind == wire.KindServerResult {
				what = "result"
			}
			p.report(sighting{fault: serverPartMissing, at: p.Prior.At, message: fmt.Sprintf(
				"turn %d held a server tool's %s (%s), which this request's history lacks",
				p.Prior.Step, what, Excerpt(strings.TrimSpace(said.Name+" "+said.More().Type)))})
			return
		}
	}
}

func checkPartialTurn(p *pass) {
	if p.Prior == nil || !p.Prior.Failed || !slices.ContainsFunc(p.Prior.Echo, func(back *wire.Part) bool { return back.Kind == wire.KindCall }) {
		return
	}
	how := "ended before its closing event"
	if failure := p.Prior.Turn.Error; failure != nil {
		how = "reported an error (" + Excerpt(failure.Message) + ")"
	}
	p.report(sighting{fault: failedTurnKept, at: p.Prior.At, message: fmt.Sprintf(
		"turn %d's stream %s, yet its calls are in this request's history", p.Prior.Step, how)})
}
