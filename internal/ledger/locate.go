package ledger

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Match is the latest issued turn that a request goes on from, and what the
// request holds in its place.
type Match struct {
	*Entry
	// Echo holds the assistant's parts as the request repeats them, and
	// Results the answers that follow. Both are empty if the turn was left out.
	Echo, Results []*wire.Part
	// At is the place of the echo's first message.
	At int
	// RoundsBefore counts the model's turns that the request holds before it.
	RoundsBefore int
	// Latest is set when no other assistant message comes after it.
	Latest bool
	// Inherited is set when the request names the turn instead of repeating it.
	Inherited bool
}

// Locate finds the turn that a request continues, or returns nil if it opens a
// conversation. History that was not issued here is taken as given.
func (l *Ledger) Locate(h *History) *Match {
	if len(l.entries) == 0 {
		return nil
	}
	found := l.locateEcho(h)
	if found == nil {
		found = l.locateHeld(h)
	}
	if entry := l.locateOmitted(h); entry != nil && (found == nil || entry.Step > found.Step) {
		return &Match{Entry: entry, RoundsBefore: h.Rounds, Latest: true}
	}
	return found
}

// locateHeld finds the turn that a new message follows in a conversation that
// the provider holds. Only a turn that waits for the user counts, since tests
// use one id again and again.
func (l *Ledger) locateHeld(h *History) *Match {
	if h.Held == 0 || len(h.rounds) > 0 {
		return nil
	}
	if latest := l.index[h.Held]; latest != nil && latest.Awaits && latest.Turn.Count(wire.KindCall) == 0 {
		return &Match{Entry: latest, Latest: true, Inherited: true}
	}
	return nil
}

// Stored returns the turn that a previous_response_id names, or nil.
func (l *Ledger) Stored(id string) *Entry {
	if entry := l.index[idKey(id)]; entry != nil && entry.Turn.ID == id && !entry.Unstored {
		return entry
	}
	return nil
}

func (l *Ledger) locateEcho(h *History) *Match {
	var previous *Entry
	if id := h.Request.PreviousID; id != "" {
		previous = l.Stored(id)
	}
	echo, results := make([]*wire.Part, 0, 4), make([]*wire.Part, 0, 4)
	for i := len(h.rounds) - 1; i >= 0; i-- {
		r, latest := h.rounds[i], i == len(h.rounds)-1
		echo, results = h.partsOf(r, echo[:0], results[:0])
		entry := l.identify(h, r.context, echo, results, latest)
		if entry == nil || previous != nil && entry.Step <= previous.Step {
			continue
		}
		shared := 0
		if later := l.resumed(entry, r.context, echo, results); later != entry {
			entry, shared = later, 1
		}
		first, last := h.span(entry.Turn, i, echo)
		if h.opensIn(first-1, entry) && !repeatsText(entry.Turn.Parts, echo) {
			first--
		}
		if first != last {
			echo, results = h.partsOf(round{first: h.rounds[first].first, end: h.rounds[last].end}, echo[:0], results[:0])
		}
		return &Match{
			Entry: entry, Echo: echo, Results: results, At: h.Request.Messages[h.rounds[first].first].At,
			RoundsBefore: max(0, first-(len(h.rounds)-h.Rounds)) + shared, Latest: last == len(h.rounds)-1,
			Inherited: h.Held != 0 && len(echo) == 0,
		}
	}
	if previous == nil {
		return nil
	}
	return &Match{Entry: previous, Results: results, Latest: len(h.rounds) <= 1, Inherited: true}
}

// resumed returns the last turn that a round repeats. Nothing separates a
// paused or unanswered turn from those that go on with it, so they share a round.
func (l *Ledger) resumed(entry *Entry, context uint64, echo, results []*wire.Part) *Entry {
	unanswered := len(results) == 0 && countCalls(echo) > entry.Turn.Count(wire.KindCall)
	if entry.Turn.Finish != wire.FinishPause && !unanswered {
		return entry
	}
	for later := range l.At(Mix(context, 1)) {
		if later.Conversation == entry.Conversation && later.Step > entry.Step && !later.Failed && Repeats(later.Turn, echo[max(0, len(echo)-maxCompared):]) {
			entry = later
		}
	}
	return entry
}

// span returns the rounds that repeat a turn, around one that does. Some loops
// write each call with its result as a round of its own.
func (h *History) span(turn *wire.Turn, found int, echo []*wire.Part) (first, last int) {
	missing := turn.Count(wire.KindCall) - countCalls(echo)
	if missing <= 0 {
		return found, found
	}
	ids, names := map[string]bool{}, map[string]bool{}
	for i := range turn.Parts {
		if said := &turn.Parts[i]; said.Kind == wire.KindCall {
			ids[said.ID], names[said.Name] = said.ID != "", true
		}
	}
	supplies := func(i int, byContent bool) bool {
		if missing <= 0 || i < 0 || i >= len(h.rounds) {
			return false
		}
		more, _ := h.partsOf(h.rounds[i], nil, nil)
		for _, back := range more {
			if back.Kind == wire.KindCall && (ids[back.ID] || byContent && names[back.Name]) {
				missing -= countCalls(more)
				return true
			}
		}
		return false
	}
	first, last = found, found
	for supplies(last+1, true) {
		last++
	}
	// Without ids, the turn began where its context says, and is found there.
	for supplies(first-1, false) {
		first--
	}
	return first, last
}

// opensIn reports whether a round holds a turn's text, at the turn's own place.
// A framework may put a call of its own between that text and the turn's calls.
func (h *History) opensIn(i int, entry *Entry) bool {
	if i < 0 || h.rounds[i].context != entry.Asked.Context {
		return false
	}
	echo, _ := h.partsOf(h.rounds[i], nil, nil)
	return repeatsText(entry.Turn.Parts, echo)
}

func countCalls(parts []*wire.Part) (n int) {
	for _, part := range parts {
		if part.Kind == wire.KindCall {
			n++
		}
	}
	return n
}

// locateOmitted finds a turn that is missing between the user's texts.
func (l *Ledger) locateOmitted(h *History) *Entry {
	for i := len(h.pauses) - 1; i >= 0; i-- {
		for entry := range l.At(h.pauses[i]) {
			// A request without the tools is an aside, such as a title.
			open := entry.Continued < entry.Served && (entry.Awaits || entry.Failed)
			// Under other system text, it is another agent hearing what this one said.
			sameAgent := entry.Asked.System == h.System || entry.Turn.Count(wire.KindCall) > 0
			if open && sameAgent && entry.Asked.Rounds == h.Rounds && entry.Asked.ToolSet == h.ToolSet {
				return entry
			}
		}
	}
	return nil
}

// Likeness grades the evidence that a round repeats a turn.
type likeness int

const (
	unlike likeness = iota
	sameNames
	sameContent
	sameID
)

// identify finds the turn that a round repeats: among those issued at its
// context, else by an id, else by its calls.
func (l *Ledger) identify(h *History, context uint64, echo, results []*wire.Part, latest bool) *Entry {
	var best, open *Entry
	grade := unlike
	for entry := range l.At(context) {
		if g := resemblance(entry.Turn, echo, results); g > grade {
			best, grade = entry, g
		}
		if open == nil && entry.Awaits && entry.Continued < entry.Served {
			open = entry
		}
	}
	if grade == sameID {
		return best
	}
	var names uint64
	for _, parts := range [...][]*wire.Part{echo, results} {
		for _, part := range parts {
			if id := idOf(part); id != "" {
				if entry := l.index[idKey(id)]; entry != nil && resemblance(entry.Turn, echo, results) == sameID {
					return entry
				}
			}
			if part.Kind == wire.KindCall {
				names = MixText(Mix(names, callsSeed), part.Name)
			}
		}
	}
	// Where calls have no ids, only a signature tells the same call of two turns apart.
	if entry := l.index[names]; names != 0 && entry != nil && best != nil && signed(entry.Turn, echo) && !signed(best.Turn, echo) {
		return entry
	}
	// Trimming moves a later turn to the place of one that was answered long ago.
	displaced := grade == sameNames && best.Continued >= best.Served
	if best != nil && !displaced || !latest {
		return best
	}
	if l.Live && open != nil && !displaced {
		return open
	}
	// A history with a new question in it is some other conversation's, unless
	// it ends with the results that the stub is waiting for.
	awaited := l.Live && len(results) > 0 && h.Context == Mix(context, 1)
	if entry := l.index[names]; names != 0 && entry != nil && entry.Continued < entry.Served &&
		(awaited || h.UserTexts <= entry.Asked.UserTexts) && resemblance(entry.Turn, echo, nil) >= sameContent {
		return entry
	}
	return best
}

// signed reports whether an echo carries one of a turn's signatures.
func signed(turn *wire.Turn, echo []*wire.Part) bool {
	return slices.ContainsFunc(echo[:min(len(echo), maxCompared)], func(back *wire.Part) bool {
		return back.Signature != "" && slices.ContainsFunc(turn.Parts, func(said wire.Part) bool { return said.Signature == back.Signature })
	})
}

func resemblance(turn *wire.Turn, echo, results []*wire.Part) likeness {
	grade := resembles(turn.Parts, echo, results)
	for _, parts := range turn.Alternatives {
		grade = max(grade, resembles(parts, echo, results))
	}
	return grade
}

// Repeats reports whether an echo is plainly a copy of a turn: it has the
// turn's ids, or the turn has none and it has the turn's calls or text.
func Repeats(turn *wire.Turn, echo []*wire.Part) bool {
	grade := resemblance(turn, echo, nil)
	for i := range turn.Parts {
		if part := &turn.Parts[i]; part.Kind == wire.KindCall {
			return grade == sameID || grade == sameContent && part.ID == ""
		}
	}
	return grade > unlike
}

// maxCompared keeps the comparison of a turn with thousands of calls linear.
const maxCompared = 16

func resembles(issued []wire.Part, echo, results []*wire.Part) likeness {
	grade := unlike
	var saidText, sameArguments, otherArguments bool
	for i := range issued {
		part := &issued[i]
		id, repeated := idOf(part), false
		saidText = saidText || part.Kind == wire.KindText
		for _, back := range echo[:min(len(echo), maxCompared)] {
			if id != "" && id == idOf(back) && (part.Name == back.Name || part.Kind != back.Kind) {
				return sameID
			}
			if part.Signature != "" && part.Signature == back.Signature {
				grade = sameNames
			}
			if part.Kind == wire.KindCall && back.Kind == wire.KindCall && part.Name == back.Name {
				grade = sameNames
				repeated = repeated || i < maxCompared && SameArguments(part.Text.String(), back.Text.String())
			}
		}
		for _, result := range results[:min(len(results), maxCompared)] {
			if part.Kind == wire.KindCall && id != "" && id == result.ID {
				return sameID
			}
			if part.Kind == wire.KindCall && len(echo) == 0 && (result.Name == part.Name || result.Name == "" && result.ID == "") {
				grade = sameNames
			}
		}
		if part.Kind == wire.KindCall && i < maxCompared {
			sameArguments, otherArguments = sameArguments || repeated, otherArguments || !repeated
		}
	}
	switch {
	case sameArguments && !otherArguments:
		return sameContent
	case grade == unlike && saidText && repeatsText(issued, echo):
		return sameNames
	}
	return grade
}

// SameArguments reports whether two argument texts mean the same. APIs spell
// "no arguments" in three ways.
func SameArguments(a, b string) bool {
	return jsontree.Same(orEmptyObject(a), orEmptyObject(b))
}

func orEmptyObject(arguments string) string {
	if trimmed := strings.TrimSpace(arguments); trimmed == "" || trimmed == "null" {
		return "{}"
	}
	return arguments
}

func repeatsText(issued []wire.Part, echo []*wire.Part) bool {
	said, repeated := Narration(issued, echo)
	return said != "" && strings.Contains(repeated, said)
}

// Narration returns a turn's text and its echo's, without white space, which
// loops trim and join as they please, or reasoning that an open model leaked.
func Narration(issued []wire.Part, echo []*wire.Part) (said, repeated string) {
	var a, b strings.Builder
	write := func(to *strings.Builder, part *wire.Part) {
		if part.Kind == wire.KindText {
			for word := range strings.FieldsSeq(part.Text.String()) {
				to.WriteString(strings.Map(straightQuote, word))
			}
		}
	}
	for i := range issued {
		write(&a, &issued[i])
	}
	for _, part := range echo {
		write(&b, part)
	}
	said = a.String()
	if _, answer, leaked := strings.Cut(said, "</think>"); leaked {
		said = answer
	}
	return said, b.String()
}

// straightQuote undoes what commit hooks do to the quotes in a cassette.
func straightQuote(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	}
	return r
}

// Said returns the parts that the echo should repeat: of several candidates,
// the one that the loop took.
func (m *Match) Said() []wire.Part {
	said := m.Turn.Parts
	if len(m.Turn.Alternatives) == 0 {
		return m.withEchoedSignatures(said)
	}
	grade := resembles(said, m.Echo, m.Results)
	for _, parts := range m.Turn.Alternatives {
		if g := resembles(parts, m.Echo, m.Results); g > grade {
			said, grade = parts, g
		}
	}
	return said
}

// withEchoedSignatures gives a part that has two valid signatures the one that the loop took.
func (m *Match) withEchoedSignatures(said []wire.Part) []wire.Part {
	cloned := false
	for i := range said {
		if detail := said[i].Detail; detail != nil && detail.Reissued != "" &&
			slices.ContainsFunc(m.Echo, func(back *wire.Part) bool { return back.Signature == detail.Reissued }) {
			if !cloned {
				said, cloned = slices.Clone(said), true
			}
			said[i].Signature = detail.Reissued
		}
	}
	return said
}
