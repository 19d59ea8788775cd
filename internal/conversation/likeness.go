package conversation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A likeness grades the evidence that a round repeats a turn.
type likeness int

const (
	unlike likeness = iota
	sameNames
	sameContent
	sameID
)

// maxCompared keeps the comparison of a turn with thousands of calls linear.
const maxCompared = 16

// idOf returns the id, or else the signature, by which a part is known when it comes back.
func idOf(part *wire.Part) string {
	if api.IsCompaction(part) {
		// Clients drop its id, but cannot drop this.
		return part.Text.String()
	}
	if part.Detail != nil {
		return cmp.Or(part.ID, part.Detail.ItemID, part.Signature)
	}
	return cmp.Or(part.ID, part.Signature)
}

// Pointers returns the address of each part.
func Pointers(parts []wire.Part) []*wire.Part {
	list := make([]*wire.Part, len(parts))
	for i := range parts {
		list[i] = &parts[i]
	}
	return list
}

// keyOf returns the key that a turn and its echo share: the name of the first
// call or result, or else how the text begins.
func keyOf(echo, results []*wire.Part) uint64 {
	var text string
	for _, part := range slices.Concat(echo, results) {
		if part.Kind == wire.KindCall || part.Kind == wire.KindResult {
			return fold(contentKey, part.Name)
		} else if text == "" && part.Kind == wire.KindText {
			text = strings.TrimSpace(part.Text.String())
		}
	}
	const opening = 32
	return fold(contentKey, " "+text[:min(len(text), opening)])
}

func resemblance(turn *wire.Turn, echo, results []*wire.Part) likeness {
	grade := resembles(turn.Parts, echo, results)
	for _, parts := range turn.Alternatives {
		grade = max(grade, resembles(parts, echo, results))
	}
	return grade
}

func resembles(said []wire.Part, echo, results []*wire.Part) likeness {
	grade := unlike
	var calls, repeated int
	for i := range said {
		part := &said[i]
		id, isCall, found := idOf(part), part.Kind == wire.KindCall, false
		for _, back := range echo[:min(len(echo), maxCompared)] {
			if id != "" && id == idOf(back) && (part.Name == back.Name || part.Kind != back.Kind) {
				return sameID
			}
			if isCall && back.Kind == wire.KindCall && part.Name == back.Name {
				grade = sameNames
				found = found || i < maxCompared && jsontree.SameArguments(part.Text.String(), back.Text.String())
			}
		}
		for _, result := range results[:min(len(results), maxCompared)] {
			if isCall && part.ID != "" && part.ID == result.ID {
				return sameID
			}
			if isCall && len(echo) == 0 && (result.Name == part.Name || result.Name == "" && result.ID == "") {
				grade = sameNames
			}
		}
		if isCall && i < maxCompared {
			if calls++; found {
				repeated++
			}
		}
	}
	switch {
	case calls > 0 && repeated == calls:
		return sameContent
	case grade > unlike || !repeatsText(said, echo):
		return grade
	case calls > 0:
		return sameNames
	}
	return sameContent
}

// renamed reports whether a round has a turn's first call under another name.
func renamed(turn *wire.Turn, echo []*wire.Part) bool {
	calls := turn.Calls()
	return len(calls) > 0 && !jsontree.SameArguments(calls[0].Arguments, "{}") && slices.ContainsFunc(echo, func(back *wire.Part) bool {
		return back.Kind == wire.KindCall && jsontree.SameArguments(calls[0].Arguments, back.Text.String())
	})
}

// conflicts reports whether a turn's calls and a round's have different ids.
func conflicts(said []wire.Part, echo []*wire.Part) bool {
	return slices.ContainsFunc(echo, identified) && hasCallIDs(said)
}

func identified(part *wire.Part) bool { return part.Kind == wire.KindCall && part.ID != "" }

func hasCallIDs(parts []wire.Part) bool {
	return slices.ContainsFunc(parts, func(part wire.Part) bool { return identified(&part) })
}

func countCalls(parts []*wire.Part) (n int) {
	for _, part := range parts {
		if part.Kind == wire.KindCall {
			n++
		}
	}
	return n
}

func repeatsText(said []wire.Part, echo []*wire.Part) bool {
	if !slices.ContainsFunc(echo, func(back *wire.Part) bool { return back.Kind == wire.KindText }) {
		return false
	}
	text, repeated := Narration(said, echo)
	return text != "" && strings.Contains(repeated, text)
}

// Narration returns a turn's text and its echo's, without white space, which
// loops trim and join as they please, or reasoning that an open model leaked.
func Narration(said []wire.Part, echo []*wire.Part) (text, repeated string) {
	squeezed := func(parts []*wire.Part) string {
		var b strings.Builder
		for _, part := range parts {
			if part.Kind == wire.KindText {
				for word := range strings.FieldsSeq(part.Text.String()) {
					b.WriteString(strings.Map(straightQuote, word))
				}
			}
		}
		return b.String()
	}
	text = squeezed(Pointers(said))
	if _, answer, leaked := strings.Cut(text, "</think>"); leaked {
		text = answer
	}
	return text, squeezed(echo)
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

// Answers returns a turn's calls, and the result for each or nil: by id, and
// else by name and order.
func Answers(turn []wire.Part, results []*wire.Part) (calls, answers []*wire.Part) {
	calls = slices.DeleteFunc(Pointers(turn), func(part *wire.Part) bool { return part.Kind != wire.KindCall })
	return calls, answersTo(calls, results)
}

func answersTo(calls, results []*wire.Part) []*wire.Part {
	name := func(part *wire.Part) string { return part.Name }
	return pair(calls, results, func(part *wire.Part) string { return part.ID }, name, func(*wire.Part) string { return "any" })
}

// pair gives each part the first spare copy that has the same key, trying one
// kind of key after another. An empty key fits nothing.
func pair(parts, copies []*wire.Part, keys ...func(*wire.Part) string) []*wire.Part {
	paired, taken := make([]*wire.Part, len(parts)), make([]bool, len(copies))
	for _, key := range keys {
		if !slices.Contains(paired, nil) {
			break
		}
		spare := map[string][]int{}
		for i, part := range copies {
			if !taken[i] {
				k := key(part)
				spare[k] = append(spare[k], i)
			}
		}
		delete(spare, "")
		for i, part := range parts {
			if paired[i] != nil {
				continue
			}
			if k := key(part); len(spare[k]) > 0 {
				j := spare[k][0]
				paired[i], taken[j], spare[k] = copies[j], true, spare[k][1:]
			}
		}
	}
	return paired
}

// Copies returns the echo's copy of each call that was said, or nil where there
// is none, and the echo's calls that were never made.
func Copies(said []wire.Part, echo []*wire.Part) (calls, copies, extra []*wire.Part) {
	notCall := func(part *wire.Part) bool { return part.Kind != wire.KindCall }
	calls, extra = slices.DeleteFunc(Pointers(said), notCall), slices.DeleteFunc(slices.Clone(echo), notCall)
	if slices.EqualFunc(calls, extra, func(a, b *wire.Part) bool {
		return a.ID == b.ID && (a.ID != "" || a.Name == b.Name && a.Text.Equal(b.Text))
	}) {
		return calls, extra, nil
	}
	copies = pair(calls, extra, callID, callContent, func(call *wire.Part) string { return call.Name }, func(*wire.Part) string { return "any" })
	taken := make(map[*wire.Part]bool, len(copies))
	for _, back := range copies {
		taken[back] = true
	}
	return calls, copies, slices.DeleteFunc(extra, func(back *wire.Part) bool { return taken[back] })
}

func callID(call *wire.Part) string { return call.ID }

func callContent(call *wire.Part) string {
	return call.Name + " " + jsontree.CanonicalArguments(call.Text.String())
}
