package jsontree

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/stub/wire"
)

// A Writer builds compact JSON by appending. Its methods chain, and constant
// stretches go in as literals:
//
//	w.Raw(`{"type":"text"`).Key("text").Str(s).Raw("}")
type Writer struct {
	Buf []byte
}

// Raw appends JSON text as it is.
func (w *Writer) Raw(json string) *Writer {
	w.Buf = append(w.Buf, json...)
	return w
}

// Next appends the comma before a member or item, unless it is the first.
func (w *Writer) Next() *Writer {
	if n := len(w.Buf); n > 0 && w.Buf[n-1] != '{' && w.Buf[n-1] != '[' {
		w.Buf = append(w.Buf, ',')
	}
	return w
}

// Key begins an object's next member.
func (w *Writer) Key(name string) *Writer { return w.Next().Str(name).Raw(":") }

// Str appends a JSON string.
func (w *Writer) Str(s string) *Writer { return w.Text(wire.Plain(s)) }

// Text appends a JSON string.
func (w *Writer) Text(t wire.Text) *Writer {
	w.Buf = t.AppendJSON(w.Buf)
	return w
}

// StrOrNull appends a JSON string, or null in place of an empty one.
func (w *Writer) StrOrNull(s string) *Writer {
	if s == "" {
		return w.Raw("null")
	}
	return w.Str(s)
}

// Optional appends a member, unless its string is empty.
func (w *Writer) Optional(name, s string) *Writer {
	if s == "" {
		return w
	}
	return w.Key(name).Str(s)
}

// Int appends a number.
func (w *Writer) Int(n int) *Writer {
	w.Buf = strconv.AppendInt(w.Buf, int64(n), 10)
	return w
}

// Bool appends true or false.
func (w *Writer) Bool(b bool) *Writer {
	w.Buf = strconv.AppendBool(w.Buf, b)
	return w
}

// Strs appends an array of strings.
func (w *Writer) Strs(list []string) *Writer {
	w.Raw("[")
	for _, s := range list {
		w.Next().Str(s)
	}
	return w.Raw("]")
}

// OneLine returns valid JSON without line breaks, so that it fits in one event
// or line. Key order and numbers stay as they are.
func OneLine(json string) string {
	if !strings.ContainsAny(json, "\r\n") {
		return json
	}
	value := jsontext.Value(json)
	if value.Compact(lenient...) != nil {
		return json
	}
	return string(value)
}
