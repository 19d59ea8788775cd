package api

import (
	"fmt"
	"iter"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Fragment is one delta of a streamed turn, or the start of a call.
type Fragment struct {
	// Part is the index, in the turn, of the part that it extends.
	Part int
	Text string
	// Opens marks the event that announces a call, which has no Text.
	Opens bool
}

// An Assembler builds a turn from a reply's body or events.
type Assembler struct {
	wire.Turn
	// Streamed is set once a fragment or an event has been read.
	Streamed bool
	// Fragments lists the deltas in order of arrival, if Trace is set.
	Fragments []Fragment
	Trace     bool
	// Parsed, if set, is the body as a JSON object, so that several codecs can try it on one parse.
	Parsed jsontree.Node
	texts  [][]byte
}

// DecodeReply reads the body of a 2xx reply.
func DecodeReply(codec Codec, body []byte) (*wire.Turn, error) {
	var a Assembler
	err := a.Read(codec, body)
	return &a.Turn, err
}

// Read assembles a reply's body. After an error the turn holds what came before it.
func (a *Assembler) Read(codec Codec, body []byte) error {
	err := codec.DecodeReply(a, body)
	for i, text := range a.texts {
		if text != nil {
			a.Parts[i].Text = wire.Plain(string(text))
		}
	}
	return err
}

// Open adds a part and returns its index.
func (a *Assembler) Open(part wire.Part) int {
	if a.Trace && part.Kind == wire.KindCall {
		a.Fragments = append(a.Fragments, Fragment{Part: len(a.Parts), Opens: true})
	}
	a.Parts = append(a.Parts, part)
	return len(a.Parts) - 1
}

// Continue returns the index of the last part if it is of this kind, and
// otherwise opens one. It suits streams whose text has no index.
func (a *Assembler) Continue(kind wire.Kind) int {
	if last := len(a.Parts) - 1; last >= 0 && a.Parts[last].Kind == kind {
		return last
	}
	return a.Open(wire.Part{Kind: kind})
}

// Append extends a part's text. The first fragment replaces the text that the
// part was opened with.
func (a *Assembler) Append(part int, fragment string) {
	if fragment == "" {
		return
	}
	for len(a.texts) <= part {
		a.texts = append(a.texts, nil)
	}
	a.texts[part] = append(a.texts[part], fragment...)
	if a.Trace {
		a.Fragments = append(a.Fragments, Fragment{Part: part, Text: fragment})
	}
}

// Replace sets a part whole, as a closing event gives it.
func (a *Assembler) Replace(index int, part wire.Part) {
	a.Parts[index] = part
	if index < len(a.texts) {
		a.texts[index] = nil
	}
}

// TextSoFar returns the fragments of a part that have arrived.
func (a *Assembler) TextSoFar(part int) []byte {
	if part >= len(a.texts) {
		return nil
	}
	return a.texts[part]
}

// NormalFinish returns the finish of a turn that ended well, for APIs that give
// the same reason whether or not it has calls.
func (a *Assembler) NormalFinish() wire.Finish {
	if a.Count(wire.KindCall) > 0 {
		return wire.FinishCalls
	}
	return wire.FinishStop
}

// Whole parses a reply that is one JSON value and hands it to read.
func (a *Assembler) Whole(body []byte, opaque []string, read func(jsontree.Node)) error {
	if a.Parsed.Exists() {
		read(a.Parsed)
		return nil
	}
	doc, err := jsontree.Parse(body, opaque...)
	if err != nil {
		return err
	}
	defer doc.Release()
	read(doc.Root())
	return nil
}

// Each parses every event of a stream and hands it to read, with its name
// where the framing has one. A last event that is not whole is a stream that
// was cut, not an error.
func (a *Assembler) Each(events iter.Seq2[[]byte, []byte], opaque []string, read func(name []byte, event jsontree.Node)) error {
	a.Streamed = true
	var malformed error
	count := 0
	for name, data := range events {
		if malformed != nil {
			return malformed
		}
		count++
		if string(data) == "[DONE]" {
			continue
		}
		doc, err := jsontree.Parse(data, opaque...)
		if err != nil {
			malformed = fmt.Errorf("event %d: %w", count, err)
			continue
		}
		read(name, doc.Root())
		doc.Release()
	}
	return nil
}
