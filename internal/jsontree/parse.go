// Package jsontree indexes a JSON document in one validating pass, so that it
// can be read in any order without maps or copies, and writes JSON by appending.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// A Doc is an indexed JSON document. Strings read from it share the memory of
// the parsed bytes, and outlive Release; Nodes do not.
type Doc struct {
	source  string
	entries []entry
	opaque  []string
	// earlier is the index of a document that begins with so many of the same bytes.
	earlier []entry
	shared  int32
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
	return docs.Get().(*Doc).parse(data, opaque)
}

func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func (d *Doc) parse(data []byte, opaque []string) (*Doc, error) {
	if len(data) > maxSize {
		return nil, fmt.Errorf("JSON of %d bytes is over the limit of %d", len(data), maxSize)
	}
	d.source, d.opaque = asString(data), opaque
	end := d.value(entry{}, skipSpace(d.source, 0), 0, true)
	if d.earlier = nil; end != invalid && skipSpace(d.source, end) == len(data) {
		return d, nil
	}
	full := end == invalid && len(d.entries) == MaxValues
	if d.Release(); full {
		return nil, errTooMany
	}
	return nil, describe(data)
}

// ParseString is Parse for a string.
func ParseString(s string, opaque ...string) (*Doc, error) { return Parse(Bytes(s), opaque...) }

// Bytes returns the memory of s, which the caller must not change.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Valid reports whether s is one JSON value.
func Valid(s string) bool {
	end := (&Doc{source: s}).value(entry{}, skipSpace(s, 0), 0, false)
	return end != invalid && skipSpace(s, end) == len(s)
}

// Root returns the document's top value.
func (d *Doc) Root() Node { return Node{doc: d} }

// Release lets the index be reused.
func (d *Doc) Release() {
	d.source, d.entries = "", d.entries[:0]
	docs.Put(d)
}

var errTooMany = fmt.Errorf("JSON has more than %d values, which is the limit", MaxValues)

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
