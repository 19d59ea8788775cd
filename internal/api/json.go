package api

import (
	"bytes"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// Inspect returns what a function makes of some JSON, or of a missing value if it is malformed.
func Inspect[T any](json string, read func(jsontree.Node) T) T {
	doc, err := jsontree.ParseString(json)
	if err != nil {
		return read(jsontree.Node{})
	}
	defer doc.Release()
	return read(doc.Root())
}

// FirstOf returns the first of these members that an object has.
func FirstOf(object jsontree.Node, keys ...string) jsontree.Node {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return jsontree.Node{}
}

// WithMember returns a JSON object with one member set to a JSON value.
func WithMember(object, name, value string) string {
	doc, err := jsontree.ParseString(object)
	if err != nil || doc.Root().Kind() != jsontree.Object {
		return object
	}
	defer doc.Release()
	if old := doc.Root().Get(name); old.Exists() {
		return object[:old.At()] + value + object[old.At()+len(old.Raw()):]
	}
	open := strings.TrimRight(object[:strings.LastIndexByte(object, '}')], " \t\r\n")
	return string(new(jsontree.Writer).Raw(open).Key(name).Raw(value).Raw("}").Buf)
}

// WriteUnlessEmpty writes a member that holds an object, unless members writes nothing.
func WriteUnlessEmpty(w *jsontree.Writer, name string, members func()) {
	writeEnclosed(w, name, "{", "}", members)
}

// WriteList writes a member that holds a list, unless items writes nothing.
func WriteList(w *jsontree.Writer, name string, items func()) {
	writeEnclosed(w, name, "[", "]", items)
}

func writeEnclosed(w *jsontree.Writer, name, opening, closing string, content func()) {
	before := len(w.Buf)
	opened := len(w.Key(name).Raw(opening).Buf)
	if content(); len(w.Buf) == opened {
		w.Buf = w.Buf[:before]
	} else {
		w.Raw(closing)
	}
}

// FirstByte returns the first byte of a body that is not white space, or 0.
func FirstByte(body []byte) byte {
	if rest := bytes.TrimLeft(body, " \t\r\n"); len(rest) > 0 {
		return rest[0]
	}
	return 0
}
