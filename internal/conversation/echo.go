package conversation

import (
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub/wire"
)

// searchedRounds is how many of the latest rounds are searched by content. A
// framework may add a round or two of its own after the model's.
const searchedRounds = 3

// A sought is a round whose served turn is being looked for.
type sought struct {
	*Place
	round
	index         int
	echo, results []*wire.Part
	// earlier holds the words of the texts before the round, once they are needed.
	earlier *passage
	// heir is the turn after the one that the round before shows by id.
	heir *Node
}

// findEchoed finds the latest turn that the request repeats in its proper
// place, or else the stored one that it names.
func (p *Place) findEchoed(named *Node) *Match {
	s := sought{Place: p, echo: make([]*wire.Part, 0, 4), results: make([]*wire.Part, 0, 4)}
	for s.index = len(p.rounds) - 1; s.index >= 0; s.index-- {
		s.round, s.earlier, s.heir = p.rounds[s.index], nil, nil
		s.echo, s.results = p.partsOf(s.index, s.index, s.echo[:0], s.results[:0])
		s.results = p.tree.withoutLate(s.results)
		if n := s.identify(); n != nil && (named == nil || n.Step > named.Step) {
			return s.match(s.overtaken(s.advance(n)))
		}
	}
	if named == nil {
		return nil
	}
	return &Match{Node: named, Shown: Named, Results: s.results, Added: texts(p.Request.Messages, wire.RoleUser), Latest: len(p.rounds) <= 1}
}

// identify returns the served turn that the round is likeliest to repeat, or nil.
func (s *sought) identify() (best *Node) {
	top := 0
	consider := func(n *Node) (more bool) {
		if score := s.score(n); score > top {
			best, top = n, score
		}
		return top&certain != certain
	}
	t := s.tree
	for _, parts := range [...][]*wire.Part{s.echo, s.results} {
		for _, part := range parts[:min(len(parts), maxCompared)] {
			// A summary that was made beside the conversation may have the next turn straight after it.
			if id := idOf(part); id != "" && (len(parts) == 1 || !api.IsCompaction(part) || !t.stoodAlone(id)) {
				t.at(fold(idKey, id))(consider)
			}
		}
	}
	if top >= byID {
		return best
	}
	// Among twins, one whose next step failed comes first, or its retry would never be counted.
	t.at(s.Digest)(func(n *Node) bool { return !n.Failed || !n.IsTip() || n.parent == nil || consider(n.parent) })
	if t.at(s.digest)(consider); top&certain == certain || s.index < len(s.rounds)-searchedRounds {
		return best
	}
	if s.findHeir(); s.heir != nil && s.score(s.heir) >= byContent|sameWork {
		return s.heir
	}
	// A repeated request has the parent that it had the first time.
	if s.twin != nil && s.twin.parent != nil {
		consider(s.twin.parent)
	}
	content := keyOf(s.echo, s.results)
	t.at(content)(consider)
	t.at(mint.Mix(content, s.latest))(consider)
	if top < sameWork && len(s.results)+countCalls(s.echo) > 0 && !slices.ContainsFunc(s.echo, identified) {
		// The loop has dropped the calls' ids, and the prompt may have changed too.
		t.recent()(func(n *Node) bool { return !hasCallIDs(n.Turn.Parts) || consider(n) })
	}
	return best
}

func (t *Tree) stoodAlone(compaction string) bool {
	n := t.latest(fold(idKey, compaction))
	return n != nil && len(n.Turn.Parts) == 1
}

func (s *sought) findHeir() {
	if s.index == 0 {
		return
	}
	before, _ := s.partsOf(s.index-1, s.index-1, nil, nil)
	for _, part := range before {
		if l := s.tree.index[fold(idKey, idOf(part))]; l != nil && l.older == nil {
			s.heir = l.node.child
		}
	}
}

// The evidence for a turn, from the weakest to the strongest. Among equals the
// latest serving wins, so servings without ids of their own are taken by count.
const (
	possible = 1 << iota
	unsummarised
	sameAgent
	unanswered
	sameForm
	sameHistory
	byContent
	sameWork
	byID

	certain = byID - 1
)

func (s *sought) score(n *Node) int {
	inPlace, latest := n.Asked.Digest == s.digest, s.index == len(s.rounds)-1
	// The round was already in this turn's request, so it cannot repeat the turn.
	if !inPlace && n.Asked.Digest == s.Digest && n.Asked.Latest != s.latest {
		return 0
	}
	grade := resemblance(n.Turn, s.echo, s.results)
	// A turn is due again when the step after it is retried.
	retried := n.child != nil && n.child.IsTip() && (n.child.Failed || n.child.Asked.Digest == s.Digest)
	live, tip, otherIDs := s.tree.Live, n.Continued == 0 || retried, grade < sameID && conflicts(n.Turn.Parts, s.echo)
	// A loop that prods the model after a blank answer may keep the reply in that one's place, without its own words.
	place := n
	for n.prodded && grade >= sameContent && place.Asked.Latest != s.latest && place.parent != nil && place.parent.blank() {
		place = place.parent
	}
	inPlace = inPlace || place.Asked.Digest == s.digest
	related := inPlace || n == s.heir || place == s.heir || (n.Asked.Latest == s.latest || place.Asked.Latest == s.latest) && s.latest != 0
	// In a recording, calls that only have the same names may be another episode's.
	due := latest && tip && (live || countCalls(s.echo) == n.Turn.Count(wire.KindCall) && n.Asked.Rounds == s.index)
	switch {
	case grade == sameID:
	case inPlace && grade == sameContent:
	case inPlace && grade == sameNames && tip && (live || due || !otherIDs):
	case inPlace && due && (live && (n.Awaits || n.Follows()) || n.Failed || n.Turn.Text() == "" && !n.Open()):
		// Nothing else was due here, however the loop has garbled it.
	case inPlace && due && !otherIDs && renamed(n.Turn, s.echo):
	case inPlace || grade == unlike || grade == sameNames && (!due || !n.Open()):
		return 0
	case related || !otherIDs && s.showsTask(n):
		related = true
	case !live || !latest || otherIDs || !n.Awaits || grade != sameContent || len(s.results) == 0 && s.latest != 0:
		// Only the turn that is due can be known by content with its task gone.
		return 0
	}
	score, agent := possible, n.Asked.System == s.System && n.Asked.ToolNames == s.ToolNames
	awaited := n.IsTip() || n.child != nil && n.child.Failed && n.child.IsTip()
	// A turn with ids comes back with them, unless the loop is at fault.
	form := n.Asked.API == s.API && (grade == sameID || !slices.ContainsFunc(n.Turn.Parts, func(part wire.Part) bool { return idOf(&part) != "" }))
	for bit, holds := range [...]bool{n.Aside == nil, agent, awaited, form, inPlace, grade >= sameContent, related, grade == sameID} {
		if holds {
			score |= unsummarised << bit
		}
	}
	return score
}

// showsTask reports whether a turn's prompt comes before the round.
func (s *sought) showsTask(n *Node) bool {
	if s.earlier == nil {
		s.earlier = passageOf(texts(s.Request.Messages[:s.first], 0))
	}
	return slices.ContainsFunc(n.task, s.earlier.holds)
}

// advance returns the last turn of n's conversation if the round repeats that
// too. Nothing separates a paused or cut turn from the one that goes on with
// it, and trimming moves a later call to the place of an earlier one.
func (s *sought) advance(n *Node) *Node {
	last := n.last()
	if last != n && last.Failed {
		// The request may be a retry, and then follows the turn that the failed one followed.
		last = last.parent
	}
	if last == n || last.Lost || last.Failed {
		return n
	}
	switch grade := resemblance(last.Turn, s.echo, s.results); {
	case grade == sameID && resemblance(n.Turn, s.echo, s.results) < sameID:
	case grade < sameContent || last.Open() && grade < sameID && (resemblance(n.Turn, s.echo, s.results) == sameID || conflicts(last.Turn.Parts, s.echo)):
		return n
	case last.Open() && n.Open() && last.Turn.Calls()[0].ID != "" && last.Turn.Calls()[0].ID == n.Turn.Calls()[0].ID && n.Asked.Digest == s.digest:
		// A host that numbers each turn's calls afresh; the place decides.
		return n
	case !last.Open() && (last.Asked.Rounds != s.Rounds || last.Asked.Digest == s.Digest || len(s.results) > 0):
		return n
	}
	if said, repeated := Narration(n.Turn.Parts, s.echo); !last.Open() && !n.Failed && len(repeated) <= len(said) {
		return n
	}
	return last
}

// overtaken returns the last turn of n's conversation if the loop has put that
// before n, and moves the search to its round.
func (s *sought) overtaken(n *Node) *Node {
	last := n.last()
	for i := s.index - 1; last != n && !last.Failed && i >= 0; i-- {
		if echo, results := s.partsOf(i, i, nil, nil); resemblance(last.Turn, echo, results) == sameID && resemblance(last.Turn, s.echo, s.results) < sameID {
			s.index, s.round, s.echo, s.results = i, s.rounds[i], echo, results
			return last
		}
	}
	return n
}

func (n *Node) last() *Node {
	for n.child != nil {
		n = n.child
	}
	return n
}

// match gathers what the request holds of a turn. Some loops write each call
// with its result as a round of its own, or put the turn's text in another.
func (s *sought) match(n *Node) *Match {
	first, last := s.index, s.index
	missing := lack{calls: n.Turn.Count(wire.KindCall) - countCalls(s.echo), text: n.Open() && n.Turn.Count(wire.KindText) > 0 && !repeatsText(n.Turn.Parts, s.echo)}
	for last+1 < len(s.rounds) && s.supplies(n, last+1, true, &missing) {
		last++
	}
	// An earlier round is the turn's only by an id, or where it stands in the turn's own place.
	for first > 0 && s.supplies(n, first-1, s.rounds[first-1].digest == n.Asked.Digest, &missing) {
		first--
	}
	m := &Match{Node: n, Echo: s.echo, Results: s.results, Latest: last == len(s.rounds)-1, before: s.rounds[first].digest}
	if first != last {
		m.Echo, m.Results = s.partsOf(first, last, nil, nil)
	}
	messages := s.Request.Messages
	m.At, m.Added = messages[s.rounds[first].first].At, texts(messages[s.rounds[last].first:], wire.RoleUser)
	if s.Held != 0 && len(m.Echo) == 0 {
		m.Shown = Named
	}
	return m
}

// A lack is what the rounds so far do not hold of a turn. known has its calls' ids and names.
type lack struct {
	calls int
	text  bool
	known map[string]bool
}

// supplies reports whether a round holds some of what is missing, and takes that off.
func (s *sought) supplies(n *Node, round int, placed bool, missing *lack) bool {
	if missing.calls <= 0 && (!missing.text || !placed) {
		return false
	}
	if missing.known == nil {
		missing.known = map[string]bool{}
		for _, call := range n.Turn.Calls() {
			missing.known[call.ID], missing.known[call.Name] = call.ID != "", true
		}
	}
	more, _ := s.partsOf(round, round, nil, nil)
	text := missing.text && repeatsText(n.Turn.Parts, more)
	calls := missing.calls > 0 && slices.ContainsFunc(more, func(back *wire.Part) bool {
		return back.Kind == wire.KindCall && (missing.known[back.ID] || placed && missing.known[back.Name])
	})
	if !calls && (!text || !placed) {
		return false
	}
	missing.calls, missing.text = missing.calls-countCalls(more), missing.text && !text
	return true
}

// Said returns the parts that the echo should repeat: of several candidates,
// the one that the loop took, and of two valid signatures, likewise.
func (m *Match) Said() []wire.Part {
	said, top := m.Turn.Parts, unlike
	if len(m.Turn.Alternatives) > 0 {
		top = resembles(said, m.Echo, m.Results)
	}
	for _, parts := range m.Turn.Alternatives {
		if grade := resembles(parts, m.Echo, m.Results); grade > top {
			said, top = parts, grade
		}
	}
	for i := range said {
		if detail := said[i].Detail; detail != nil && detail.Reissued != "" &&
			slices.ContainsFunc(m.Echo, func(back *wire.Part) bool { return back.Signature == detail.Reissued }) {
			said = slices.Clone(said)
			said[i].Signature = detail.Reissued
		}
	}
	return said
}
