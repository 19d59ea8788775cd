package stub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A performance is a cue made into the turn that answers one request.
type performance struct {
	cue   *cue
	entry *ledger.Entry
	// verbatim is set when the recorded bytes are the reply.
	verbatim bool
}

// perform builds the turn for a cue, as the request allows it to be.
func (s *Stub) perform(v *visit, chosen choice) performance {
	c := chosen.cue
	if c.take != nil && chosen.position == 0 {
		if c.take.api == v.Request.API && (chosen.settled || c.take.suits(v.Request)) {
			return s.performTake(v, c)
		}
		v.reportLosses(c.take)
	}
	// A copy, or the ledger would keep the whole body that the name is part of.
	entry := v.entry(&wire.Turn{Model: strings.Clone(v.Request.Model)})
	entry.Source, entry.Failed = c, c.turn.Fails()
	entry.Awaits = !entry.Failed && c.leadsOn()
	calls := v.scriptedCalls(c, entry, chosen.position)
	v.fill(entry, c, calls, chosen.position)
	v.identify(entry.Turn, v.History.Context, c, chosen.position)
	return performance{cue: c, entry: entry}
}

// leadsOn reports whether the loop is expected to come back after this cue.
func (c *cue) leadsOn() bool {
	if c.take != nil {
		return len(c.take.next) > 0
	}
	return c.next != nil && c.next != c
}

// scriptedCalls returns a call for each that the cue has, with no name for
// those that the request rules out.
func (v *visit) scriptedCalls(c *cue, entry *ledger.Entry, position int) []wire.Call {
	if c.calls == 0 || v.Request.Choice.Mode == wire.ChoiceNone {
		entry.Awaits = entry.Awaits && c.calls == 0
		return nil
	}
	extra := 0
	if c.next == c {
		extra = v.Exchange.Step * c.calls
	}
	calls, err := c.makeCalls(v.Request, extra)
	if err != nil {
		v.reportMismatch(c, err)
		entry.Awaits = false
		return nil
	}
	if c.take == nil && position == 0 {
		entry.Awaits = v.checkScripted(c, calls) && entry.Awaits
	}
	kept := 0
	for i := range calls {
		switch {
		case i < position || !allowed(v.Request, calls[i].Name):
			calls[i].Name = ""
		case kept > 0 && (v.Request.SingleCall || v.Request.Legacy):
			// The rest follow in turns of their own.
			entry.Position, entry.Awaits = cmp.Or(entry.Position, i), !entry.Failed
			calls[i].Name = ""
		default:
			kept++
		}
	}
	return calls
}

// performTake plays a recorded turn to a client of its own API, with its own
// ids and signatures, and byte for byte unless the client wants another form.
func (s *Stub) performTake(v *visit, c *cue) performance {
	t := c.take
	entry := v.entry(cmp.Or(t.exchange.Turn, &wire.Turn{Error: t.exchange.Error}))
	entry.Source, entry.Failed = c, t.failed()
	entry.Awaits = !entry.Failed && c.leadsOn()
	recut := s.config.Recut
	sameForm := t.exchange.Request == nil || t.exchange.Request.Stream == v.Request.Stream && t.dialect == v.Request.Dialect
	recutting := v.Request.Stream && (recut.Stream != "" || recut.Chunk > 0 || recut.Split == scenarios.SplitEvents)
	return performance{cue: c, entry: entry, verbatim: t.exchange.Turn == nil || sameForm && !recutting}
}

// reportLosses says what a recording loses when it is played on another API.
func (v *visit) reportLosses(t *take) {
	if t.api == v.Request.API || t.exchange.Turn == nil {
		return
	}
	var lost []string
	thinking := v.Profile.Thinking(v.Request)
	for _, part := range t.exchange.Turn.Parts {
		var what string
		switch {
		case part.Kind == wire.KindReasoning && !part.Text.Blank() && !thinking.Text:
			what = "its reasoning, which this request does not ask for"
		case part.Signature != "":
			what = "its signatures"
		case part.Kind == wire.KindServerCall || part.Kind == wire.KindServerResult:
			what = "its server tools"
		case part.Kind == wire.KindMedia || part.Kind == wire.KindOther:
			what = "its " + cmp.Or(part.More().Type, "media") + " parts"
		}
		if what != "" && !slices.Contains(lost, what) {
			lost = append(lost, what)
		}
	}
	if len(lost) > 0 {
		v.report(rules.NotCarried.Finding(0, "the turn was recorded on %s; on %s it is played without %s", t.api, v.Request.API, strings.Join(lost, ", or ")))
	}
}
