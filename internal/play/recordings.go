package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/used"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// recordings holds a run's cassettes, arranged as trees of conversations.
type recordings struct {
	cassettes []*cassettes.Cassette
	sources   map[*cassettes.Cassette]*source
	// turns are the requests for a model's turn, of which roots open
	// conversations. others are for other endpoints.
	turns, roots, others []*recorded
	// byBody finds any of them. providers holds that of each API's roots, and
	// continued the responses that recorded requests go on from.
	byBody    map[uint64][]*recorded
	providers map[wire.API]wire.Provider
	continued map[string]bool
	// byWord lists, for each word, the places in roots of those that have it. It is built on first use.
	byWord map[string][]int
}

// A source is a cassette that is being played.
type source struct {
	// local is the cassette with this run's values.
	cassette, local *cassettes.Cassette
	exchanges       []*recorded
	noteUsed        func()
}

// A recorded is one exchange of a cassette.
type recorded struct {
	*judge.Request
	*source
	interaction *cassettes.Interaction
	plan        conversation.Plan
	parent      *recorded
	// next holds the requests that went on from it: retries, and branches.
	next []*recorded
	turn *turn
	// words are those of the request, for finding the most alike.
	words func() vocabulary
}

// progress is how far an exchange has come in one run. The exchanges themselves may be shared.
type progress uint8

const (
	unclaimed progress = iota
	claimed            // chosen for a request
	sent
)

// Inherit has a new player share the cassettes that another has read, so that it need not read them again.
// Both must be for a shared stub, whose cassettes are never moved to another folder.
func (p *Player) Inherit(from *Player) {
	if from.judge.Recording != nil {
		p.recordings, p.judge.Recording = from.recordings, from.judge.Recording.Clone()
	}
}

// reload returns the recordings of these cassettes. One that is already here
// keeps its exchanges, and so its place among equal recordings.
func (old *recordings) reload(list []*cassettes.Cassette, live *judge.Judge, localise func(*source) *cassettes.Cassette) recordings {
	if len(list) == 0 {
		return recordings{}
	}
	sources, changed := make(map[*cassettes.Cassette]*source, len(list)), !slices.Equal(list, old.cassettes)
	for _, cassette := range list {
		s := old.sources[cassette]
		if s == nil {
			s = &source{cassette: cassette, local: cassette, noteUsed: sync.OnceFunc(used.Later(cassette.Name))}
		}
		if local := localise(s); local != s.local || s.exchanges == nil {
			s.local, changed = local, true
			s.read(live)
		}
		sources[cassette] = s
	}
	if !changed {
		return *old
	}
	fresh := recordings{cassettes: list, sources: sources, byBody: map[uint64][]*recorded{}, providers: map[wire.API]wire.Provider{}, continued: map[string]bool{}}
	for _, cassette := range list {
		for _, e := range sources[cassette].exchanges {
			fresh.file(e)
		}
	}
	return fresh
}

func (s *source) read(live *judge.Judge) {
	reader, _ := judge.New(judge.Config{})
	reader.Recording, reader.Policy.Final = live.Recording, live.Policy.Final
	safe, _ := judge.Quotable(s.local)
	for i := range safe.Interactions {
		if i == len(s.exchanges) {
			s.exchanges = append(s.exchanges, &recorded{})
		}
		// Served turns point to these, so they stay the same objects.
		e := s.exchanges[i]
		*e = recorded{source: s, interaction: &safe.Interactions[i]}
		r, n := reader.Follow(e.interaction)
		if e.Request = r; r.Codec == nil {
			if n != nil {
				n.Source.(*recorded).script(n.Plan)
			}
			continue
		}
		if e.script(reader.RecordedPlan(r.Turn, &e.interaction.Response)); n == nil {
			continue
		}
		n.Source, e.words = e, sync.OnceValue(func() vocabulary { return vocabularyOf(r.Request) })
		if r.Parent != nil {
			e.parent = r.Parent.Source.(*recorded)
			e.parent.next = append(e.parent.next, e)
		}
	}
}

// script makes the recorded reply a turn that can be played on any API.
func (e *recorded) script(plan conversation.Plan) {
	scripted := scenarios.Turn{Error: e.Error}
	if e.Turn != nil {
		scripted = scenarios.FromTurn(e.Turn)
		scripted.Placeholder = true
	} else if e.Error == nil {
		scripted.Break = scenarios.BreakDrop
	}
	e.turn, e.plan = newTurn(&scripted, e.Index, nil), plan
	e.turn.recorded = e
}

// file lists an exchange where requests will look for it.
func (all *recordings) file(e *recorded) {
	key := xxhash.Sum64(e.interaction.Request.Body)
	if all.byBody[key] = append(all.byBody[key], e); e.turn == nil {
		all.others = append(all.others, e)
		return
	}
	if all.turns = append(all.turns, e); e.parent == nil {
		all.roots = append(all.roots, e)
		// With several, only what they all might accept is safe to demand.
		if known := all.providers[e.API]; known != "" && known != e.Provider {
			all.providers[e.API] = wire.ProviderGeneric
		} else {
			all.providers[e.API] = e.Provider
		}
	}
	if req := e.asked(); req != nil && req.PreviousID != "" {
		all.continued[req.PreviousID] = true
	}
}

// asked returns the recorded request, or nil if the recorder kept none.
func (e *recorded) asked() *wire.Request { return e.Request.Request }

func (e *recorded) leadsOn() bool {
	return slices.ContainsFunc(e.next, func(next *recorded) bool { return !next.Side })
}

func (e *recorded) stale(r *judge.Request) *wire.Finding {
	if e.asked() == nil || e.Turn == nil || e.Tools == r.Tools {
		return nil
	}
	return r.Stale(e.History, e.Turn, e.cassette.Name, e.describe())
}

// SoundTurns counts the recorded turns that did not fail.
func (p *Player) SoundTurns() int {
	return len(where(p.recordings.turns, func(e *recorded) bool { return !e.plan.Failed && !e.warmsUp() }))
}

func (e *recorded) warmsUp() bool { return e.asked() != nil && e.asked().Wants == wire.WantWarmUp }

// describe names an exchange by its place and by how its conversation opens.
func (e *recorded) describe() string {
	text := fmt.Sprintf("interaction %d", e.Index)
	if e.Line > 0 {
		text += fmt.Sprintf(" (line %d)", e.Line)
	}
	if e.asked() == nil {
		return text
	}
	return fmt.Sprintf("%s, step %d of \"%s\"", text, e.Step, rules.Excerpt(e.asked().Opening()))
}

func (all *recordings) unplayed(done map[*recorded]progress, end rules.Ending) (findings []wire.Finding) {
	byCassette := map[*cassettes.Cassette][]string{}
	for _, e := range all.turns {
		// A failure that the loop did not meet again covers nothing.
		if done[e] != sent && !e.warmsUp() && (!e.plan.Failed || len(e.cassette.Interactions) == 1) {
			byCassette[e.cassette] = append(byCassette[e.cassette], "\n  "+e.describe())
		}
	}
	for _, cassette := range all.cassettes {
		if list := byCassette[cassette]; len(list) > 0 {
			findings = append(findings, rules.NotPlayed.Finding(0, "%s holds %s that no request asked for%s%s",
				cassette.Name, rules.Count(len(list), "turn"), strings.Join(list[:min(len(list), 8)], ""), end.LoopError()))
		}
	}
	return findings
}

// replay plays a recorded turn to a client of its own API, with its own ids and
// signatures, and byte for byte unless the client wants another form. It returns
// nil if the turn must be built anew.
func (p *Player) replay(r *judge.Request, c choice) *Reply {
	e, req, recut := c.turn.recorded, r.Request, p.config.Recut
	then := e.asked()
	if then != nil && !c.proven && !r.Failed() {
		p.judge.Report(r, r.Departures(e.Place)...)
	}
	suits := then == nil || !e.lacksTool(req) && req.Legacy == then.Legacy && (len(c.turn.calls) < 2 || !req.SingleCall || then.SingleCall)
	if e.API != r.API || !c.proven && !suits {
		if e.Turn != nil {
			p.judge.Report(r, r.NotCarried(e.Turn, e.API)...)
		}
		return nil
	}
	n := &conversation.Node{Turn: cmp.Or(e.Turn, &wire.Turn{Error: e.Error}), Plan: e.plan, Source: choice{follows: e}}
	n.Script, n.Awaits = e.cassette.Name, !n.Failed && e.leadsOn()
	reply := &Reply{Node: n, Delivery: scenarios.Turn{Break: c.turn.Break, Stream: recut.Stream, Chunk: recut.Chunk, Split: recut.Split}}
	sameForm := then == nil || then.Stream == req.Stream && then.Dialect == req.Dialect && then.Background == req.Background
	if recutting := req.Stream && (recut.Stream != "" || recut.Chunk > 0 || recut.Split == scenarios.SplitEvents); e.Turn == nil || sameForm && !recutting {
		reply.Verbatim, r.Turn, r.Error = e.interaction, e.Turn, e.Error
	}
	return reply
}
