package jsontree

import (
	"iter"
	"strconv"

	"github.com/steptwo/steptwo/stub/wire"
)

// A Kind is a JSON type, named as error messages name it.
type Kind string

// The JSON types, and Missing for a value that is not there.
const (
	Missing Kind = ""
	Null    Kind = "null"
	Bool    Kind = "boolean"
	Number  Kind = "number"
	String  Kind = "string"
	Object  Kind = "object"
	Array   Kind = "array"
)

// A Node is one value of a [Doc]. The zero Node is a missing value, and every
// method gives a zero result on a value of the wrong type, so lookups chain.
type Node struct {
	doc   *Doc
	index int32
}

// KindOf returns the type of the JSON value that raw begins with.
func KindOf(raw string) Kind {
	if raw == "" {
		return Missing
	}
	return kindOf(raw[0])
}

func kindOf(first byte) Kind {
	switch first {
	case 0:
		return Missing
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	}
	return Number
}

// Kind returns the value's type.
func (n Node) Kind() Kind { return kindOf(n.first()) }

// Exists reports whether the value is there, even as null.
func (n Node) Exists() bool { return n.doc != nil }

// Given reports whether the value is there and is not null.
func (n Node) Given() bool { return n.doc != nil && n.first() != 'n' }

func (n Node) first() byte {
	if n.doc == nil {
		return 0
	}
	return n.doc.entries[n.index].first
}

// Raw returns the value's JSON.
func (n Node) Raw() string {
	if n.doc == nil {
		return ""
	}
	e := &n.doc.entries[n.index]
	return n.doc.source[e.start:e.end]
}

// At returns the offset at which the value starts.
func (n Node) At() int {
	if n.doc == nil {
		return 0
	}
	return int(n.doc.entries[n.index].start)
}

// Key returns the name under which an object holds this value.
func (n Node) Key() string {
	if n.doc == nil {
		return ""
	}
	e := &n.doc.entries[n.index]
	if e.keyEnd == 0 {
		return ""
	}
	if !e.escapedKey {
		return n.doc.source[e.keyStart+1 : e.keyEnd-1]
	}
	return wire.Quoted(n.doc.source[e.keyStart:e.keyEnd]).String()
}

// Text returns a string value without unescaping it yet.
func (n Node) Text() wire.Text {
	if n.first() != '"' {
		return wire.Text{}
	}
	return wire.Quoted(n.Raw())
}

// Str returns a string value.
func (n Node) Str() string { return n.Text().String() }

// Bool reports whether the value is true.
func (n Node) Bool() bool { return n.first() == 't' }

// Int returns a number, without its fraction.
func (n Node) Int() int {
	raw := n.Raw()
	if KindOf(raw) != Number {
		return 0
	}
	if i, err := strconv.Atoi(raw); err == nil {
		return i
	}
	f, _ := strconv.ParseFloat(raw, 64)
	return int(max(min(f, 1<<31-1), -1<<31))
}

// Get returns an object's member. Of repeated keys the last wins, as it does
// for providers. Keys are compared as written, escapes and all.
func (n Node) Get(key string) Node {
	var found Node
	if n.first() != '{' {
		return found
	}
	entries := n.doc.entries
	for i := n.index + 1; i < entries[n.index].next; i = entries[i].next {
		if e := &entries[i]; int(e.keyEnd-e.keyStart) == len(key)+2 && n.doc.source[e.keyStart+1:e.keyEnd-1] == key {
			found = Node{n.doc, i}
		}
	}
	return found
}

// Members yields an object's keys and values in order.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		for child := n.firstChild('{'); child.doc != nil && yield(child.Key(), child); {
			child = n.after(child)
		}
	}
}

// Items yields an array's values in order.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.firstChild('['); child.doc != nil && yield(child); {
			child = n.after(child)
		}
	}
}

// First returns an array's first value.
func (n Node) First() Node { return n.firstChild('[') }

// Len returns the number of an array's values or an object's members.
func (n Node) Len() int {
	count := 0
	for child := n.firstChild(n.first()); child.doc != nil; child = n.after(child) {
		count++
	}
	return count
}

func (n Node) firstChild(opener byte) Node {
	if n.doc == nil || n.first() != opener || n.doc.entries[n.index].next == n.index+1 {
		return Node{}
	}
	return Node{n.doc, n.index + 1}
}

func (n Node) after(child Node) Node {
	if next := n.doc.entries[child.index].next; next < n.doc.entries[n.index].next {
		return Node{n.doc, next}
	}
	return Node{}
}
