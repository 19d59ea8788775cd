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

	"github.com/go-json-experiment/json/jsontext"
)

// A Doc is an indexed JSON document. Strings read from it share the memory of
// the parsed bytes, and outlive Release; Nodes do not.
type Doc struct {
	source  string
	entries []entry
	open    []int32
	buffer  bytes.Buffer
	decoder jsontext.Decoder
}

// An entry is one value. Its descendants follow it, up to the index next.
type entry struct {
	keyStart, keyEnd int32
	start, end       int32
	next             int32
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
	doc.buffer = *bytes.NewBuffer(data)
	doc.decoder.Reset(&doc.buffer, lenient...)
	if err := doc.index(opaque); err != nil {
		err = describe(data, err)
		doc.Release()
		return nil, err
	}
	return doc, nil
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
	d.source, d.buffer = "", bytes.Buffer{}
	d.decoder.Reset(&d.buffer)
	d.entries, d.open = d.entries[:0], d.open[:0]
	docs.Put(d)
}

func (d *Doc) index(opaque []string) error {
	var (
		keyStart, keyEnd int32
		offset           int32
		inObject         bool
	)
	for {
		start := d.skipSeparators(offset)
		var first byte
		if int(start) < len(d.source) {
			first = d.source[start]
		}
		whole := first == '{' && keyEnd > 0 && slices.Contains(opaque, d.source[keyStart+1:keyEnd-1])
		var err error
		if whole {
			_, err = d.decoder.ReadValue()
		} else {
			_, err = d.decoder.ReadToken()
		}
		if err != nil {
			return err
		}
		offset = int32(d.decoder.InputOffset())

		switch {
		case first == '}' || first == ']':
			closed := &d.entries[d.open[len(d.open)-1]]
			closed.end, closed.next = offset, int32(len(d.entries))
			d.open = d.open[:len(d.open)-1]
			inObject = len(d.open) > 0 && d.source[d.entries[d.open[len(d.open)-1]].start] == '{'
		case inObject && keyEnd == 0:
			keyStart, keyEnd = start, offset
		default:
			at := int32(len(d.entries))
			if at == MaxValues {
				return fmt.Errorf("JSON has more than %d values, which is the limit", MaxValues)
			}
			d.entries = append(d.entries, entry{keyStart, keyEnd, start, offset, at + 1})
			keyStart, keyEnd = 0, 0
			if !whole && (first == '{' || first == '[') {
				d.open = append(d.open, at)
				inObject = first == '{'
			}
		}
		if len(d.open) == 0 {
			return d.expectEnd(offset)
		}
	}
}

func (d *Doc) skipSeparators(offset int32) int32 {
	for ; int(offset) < len(d.source); offset++ {
		if c := d.source[offset]; c > ' ' && c != ',' && c != ':' {
			break
		}
	}
	return offset
}

func (d *Doc) expectEnd(offset int32) error {
	if rest := bytes.TrimLeft(Bytes(d.source[offset:]), " \t\r\n"); len(rest) > 0 {
		return &jsontext.SyntacticError{ByteOffset: int64(len(d.source) - len(rest)), Err: errors.New("more text after the JSON value")}
	}
	return nil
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

func describe(data []byte, err error) error {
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
