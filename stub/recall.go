package stub

import (
	"slices"

	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxLapsed bounds the forgotten turns that can still be excused by a late answer.
const maxLapsed = 1 << 16

// evicted keeps what the verdict needs of a turn that the ledger lets go.
func (s *Stub) evicted(entry *ledger.Entry) {
	p := &s.progress
	delete(s.gates, entry)
	p.shelf.put(entry)
	if !entry.Awaits || entry.Continued > 0 || cueOf(entry).turn.MayStop {
		return
	}
	if p.lapsed == nil {
		p.lapsed = map[uint64]struct{}{}
	}
	if len(p.lapsed) < maxLapsed {
		p.lapsed[entry.Asked.Context] = struct{}{}
	} else {
		p.lapsedForGood++
	}
}

// recall puts back a forgotten turn that a request goes on from. Turns are
// deterministic, so each candidate can be built again and compared with the
// echo. The caller holds the lock.
func (s *Stub) recall(v *visit) bool {
	context, echo := v.History.LastContext(), v.History.LastEcho()
	if len(echo) == 0 {
		return false
	}
	// The rebuilding is done as for the earlier request, with findings discarded.
	earlier := *v
	history := *v.History
	history.Outline = ledger.Outline{API: history.API, Context: context, Model: history.Model}
	earlier.History, earlier.Exchange.Step = &history, v.History.Rounds
	var found *ledger.Entry
	try := func(c *cue) bool {
		if c.turn.Fails() || c.calls > 0 != slices.ContainsFunc(echo, func(p *wire.Part) bool { return p.Kind == wire.KindCall }) {
			return true
		}
		for position := 0; ; {
			entry := s.perform(&earlier, choice{cue: c, position: position}).entry
			// Turns without ids can look alike; then the count of rounds decides.
			if ledger.Repeats(entry.Turn, echo) && (found == nil || c.number == v.History.Rounds-1) {
				found = entry
			}
			if position = entry.Position; position == 0 {
				return true
			}
		}
	}
	suited := slices.Concat(s.scripts, s.retiredScripts)
	slices.SortStableFunc(suited, func(a, b *script) int { return b.fit(v.Request) - a.fit(v.Request) })
	for _, script := range suited {
		if script.started && found == nil {
			script.cues(try)
		}
	}
	for _, t := range slices.Concat(s.tapes.takes, s.retiredTakes) {
		if t.plays > 0 && found == nil {
			try(t.cue)
		}
	}
	if found == nil {
		return false
	}
	s.restore(found)
	return true
}

// restore puts a forgotten turn back, now that a request goes on from it.
func (s *Stub) restore(entry *ledger.Entry) {
	entry.Awaits = false
	// How often it was served is forgotten, so no repeat can be held against it.
	s.ledger.Issue(entry).Served = 1 << 30
	delete(s.progress.lapsed, entry.Asked.Context)
}
