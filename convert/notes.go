package convert

import (
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
)

// Kind says what a [Note] reports.
type Kind string

// The kinds of note.
const (
	// Refused is something in the output that the target would refuse.
	Refused Kind = "refused"
	// Lost is something in the input that the output does not have.
	Lost Kind = "lost"
	// Changed is something that the output has in another form.
	Changed Kind = "changed"
	// Added is something that the target needs and the input did not have.
	Added Kind = "added"
	// Kept is something that no API defines, carried over as it was.
	Kept Kind = "kept"
)

// A Note is one thing to know about a conversion, however often it happened.
type Note struct {
	Kind  Kind   `json:"kind"`
	Text  string `json:"text"`
	Count int    `json:"count"`
	// Line and Path give the first place. Line is 0 in a file that is one JSON
	// value. Path is a JSON pointer into the input, or for [Refused] into the
	// request that was written.
	Line int    `json:"line,omitempty"`
	Path string `json:"path,omitempty"`
}

// String renders the note on one line that is safe to print on a terminal.
func (n Note) String() string {
	var where []string
	if n.Line > 0 {
		where = append(where, fmt.Sprintf("line %d", n.Line))
	}
	if n.Path != "" {
		where = append(where, n.Path)
	}
	place := strings.Join(where, " ")
	switch {
	case n.Count > 1 && place != "":
		place = fmt.Sprintf(" (%d times, first at %s)", n.Count, place)
	case n.Count > 1:
		place = fmt.Sprintf(" (%d times)", n.Count)
	case place != "":
		place = " (at " + place + ")"
	}
	return phrase.Printable(fmt.Sprintf("%-8s %s%s", n.Kind+":", n.Text, place))
}

// maxNotes bounds the notes of each kind, since they name users' own fields.
const maxNotes = 200

var kinds = []Kind{Refused, Lost, Changed, Added, Kept}

// A notebook groups notes.
type notebook struct {
	// line is the line of the input that is being converted.
	line   int
	groups map[Kind]*group
}

type group struct {
	notes []Note
	keys  []string
	index map[string]int
}

// add counts a note under its key. Finding a path is slow, so it is done once.
func (b *notebook) add(kind Kind, key, text string, path func() string) {
	note := b.entry(kind, key, text)
	if note.Count++; note.Count == 1 {
		note.Line, note.Path = b.line, strings.Clone(path())
	}
}

func (b *notebook) entry(kind Kind, key, text string) *Note {
	g := b.groups[kind]
	if g == nil {
		if g = (&group{index: map[string]int{}}); b.groups == nil {
			b.groups = map[Kind]*group{}
		}
		b.groups[kind] = g
	}
	i, known := g.index[key]
	if !known && len(g.notes) >= maxNotes {
		key, text = "", "others, too many to name"
		i, known = g.index[key]
	}
	if !known {
		i, g.index[key] = len(g.notes), len(g.notes)
		g.notes, g.keys = append(g.notes, Note{Kind: kind, Text: text}), append(g.keys, key)
	}
	return &g.notes[i]
}

// absorb adds the notes on a later part of the input.
func (b *notebook) absorb(later *notebook) {
	for kind, g := range later.groups {
		for i, from := range g.notes {
			note := b.entry(kind, g.keys[i], from.Text)
			if note.Count == 0 {
				note.Line, note.Path = from.Line, from.Path
			}
			note.Count += from.Count
		}
	}
}

// list returns the notes, the gravest kind first.
func (b *notebook) list() (notes []Note) {
	for _, kind := range kinds {
		if g := b.groups[kind]; g != nil {
			notes = append(notes, g.notes...)
		}
	}
	return notes
}
