// Package jsontree indexes a JSON document in one validating pass, so that it
// can be read in any order without maps or copies, and writes JSON by appending.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/go-faster/jx"
	"github.com/go-json-experiment/json/jsontext"
)

// A Doc is an indexed JSON document. Strings read from it share the memory of
// the parsed bytes, and outlive Release; Nodes do not.
type Doc struct {
	source  string
	entries []entry
	opaque  []string
	// jx indexes escaped text about a fifth faster than jsontext, which words errors better.
	decoder jx.Decoder
}

// An entry is one value. Its descendants follow it, up to the index next.
type entry struct {
	keyStart, keyEnd int32
	start, end       int32
	next             int32
	first            byte
	escapedKey       bool
}

const (
	// maxSize keeps offsets within an int32.
	maxSize = 1 << 30
	// MaxValues bounds the index, and what decoders build from it, on a body
	// made of millions of tiny values.
	MaxValues = 1_000_000
)

var (
	docs = sync.Pool{New: func() any { return new(Doc) }}
	// Providers accept repeated keys, and a lone surrogate is no reason to stop reading.
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// Parse indexes data, which must not change while strings read from it are in
// use. Objects under a key named in opaque are validated but not indexed: they
// have a Raw and no members, which suits schemas and arguments.
func Parse(data []byte, opaque ...string) (*Doc, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("JSON of %d bytes is over the limit of %d", len(data), maxSize)
	}
	doc := docs.Get().(*Doc)
	doc.source = unsafe.String(unsafe.SliceData(data), len(data))
	doc.opaque = opaque
	doc.decoder.ResetBytes(slices.Clip(data))
	end, err := doc.index(entry{}, 0)
	if err == nil && len(bytes.TrimLeft(data[end:], " \t\r\n")) == 0 {
		return doc, nil
	}
	doc.Release()
	if errors.Is(err, errTooMany) {
		return nil, errTooMany
	}
	return nil, describe(data)
}

// ParseString is Parse for a string.
func ParseString(s string, opaque ...string) (*Doc, error) { return Parse(Bytes(s), opaque...) }

// Bytes returns the memory of s, which the caller must not change.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Valid reports whether s is one JSON value.
func Valid(s string) bool { return jsontext.Value(Bytes(s)).IsValid(lenient...) }

// Root returns the document's top value.
func (d *Doc) Root() Node { return Node{doc: d} }

// Release lets the index be reused.
func (d *Doc) Release() {
	d.source, d.entries = "", d.entries[:0]
	d.decoder.ResetBytes(nil)
	docs.Put(d)
}

var errTooMany = fmt.Errorf("JSON has more than %d values, which is the limit", MaxValues)

// index completes e with the value that follows an offset, and returns where that ends.
func (d *Doc) index(e entry, offset int32) (end int32, err error) {
	at := len(d.entries)
	if at == MaxValues {
		return 0, errTooMany
	}
	if e.start = d.skipSeparators(offset); int(e.start) == len(d.source) {
		return 0, io.ErrUnexpectedEOF
	}
	e.first = d.source[e.start]
	d.entries = append(d.entries, e)
	switch {
	case e.first == '[':
		end, err = d.indexItems(e.start + 1)
	case e.first == '{' && (e.keyEnd == 0 || !slices.Contains(d.opaque, d.source[e.keyStart+1:e.keyEnd-1])):
		end, err = d.indexMembers(e.start + 1)
	default:
		var raw []byte
		raw, err = d.decoder.Raw()
		// It is a slice of the source, so its capacity says where it lies.
		end = int32(len(d.source) - cap(raw) + len(raw))
	}
	d.entries[at].end, d.entries[at].next = end, int32(len(d.entries))
	return end, err
}

func (d *Doc) indexItems(offset int32) (end int32, err error) {
	items, err := d.decoder.ArrIter()
	for err == nil && items.Next() {
		offset, err = d.index(entry{}, offset)
	}
	if err == nil {
		err = items.Err()
	}
	return d.skipSeparators(offset) + 1, err
}

func (d *Doc) indexMembers(offset int32) (end int32, err error) {
	members, err := d.decoder.ObjIter()
	for err == nil && members.Next() {
		e := entry{keyStart: d.skipSeparators(offset)}
		rest := Bytes(d.source[e.keyStart:])
		e.keyEnd = e.keyStart + int32(len(members.Key())) + 2
		// A key with escapes is given as a copy, whose length is not the literal's.
		if e.escapedKey = unsafe.SliceData(members.Key()) != &rest[1]; e.escapedKey {
			literal, _ := jx.DecodeBytes(rest).Raw()
			e.keyEnd = e.keyStart + int32(len(literal))
		}
		offset, err = d.index(e, e.keyEnd)
	}
	if err == nil {
		err = members.Err()
	}
	return d.skipSeparators(offset) + 1, err
}

func (d *Doc) skipSeparators(offset int32) int32 {
	for ; int(offset) < len(d.source); offset++ {
		if c := d.source[offset]; c > ' ' && c != ',' && c != ':' {
			break
		}
	}
	return offset
}

// A SyntaxError says where and why a document is not JSON.
type SyntaxError struct {
	Line, Column int
	// Path is the JSON pointer of the value being read.
	Path  string
	Cause error
}

func (e *SyntaxError) Error() string {
	place := fmt.Sprintf("line %d, column %d", e.Line, e.Column)
	if e.Path != "" {
		place += fmt.Sprintf(" (in %.120s)", e.Path)
	}
	return fmt.Sprintf("invalid JSON at %s: %v", place, e.Cause)
}

// describe reads what is not one JSON value again, to say where and why.
func describe(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient...)
	_, err := decoder.ReadValue()
	if err == nil {
		rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")
		err = &jsontext.SyntacticError{ByteOffset: int64(len(data) - len(rest)), Err: errors.New("more text after the JSON value")}
	}
	if errors.Is(err, io.EOF) {
		return &SyntaxError{Line: 1, Column: 1, Cause: errors.New("it is empty")}
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	before := data[:min(int(syntax.ByteOffset), len(data))]
	return &SyntaxError{
		Line:   1 + bytes.Count(before, []byte{'\n'}),
		Column: len(before) - bytes.LastIndexByte(before, '\n'),
		Path:   string(syntax.JSONPointer),
		Cause:  syntax.Err,
	}
}
