package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON values are held as nil, bool, string, json.Number, []any and object,
// which keeps key order and exact numbers.
type (
	object []member
	member struct {
		name  string
		value any
	}
)

var errLimit = errors.New("past a limit")

func (o object) index(name string) int {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].name == name {
			return i
		}
	}
	return -1
}

func (o object) has(name string) bool { return o.index(name) >= 0 }

func (o object) get(name string) any {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o *object) set(name string, value any) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
	} else {
		*o = append(*o, member{name, value})
	}
}

func (o *object) remove(names ...string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) rename(from, to string) {
	if i := o.index(from); i >= 0 && !o.has(to) {
		o[i].name = to
	}
}

type parser struct {
	jsontext.Decoder
	input bytes.Buffer
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// parse reads one JSON value. Of members with one name, the last counts.
func parse(raw []byte) (any, error) {
	p := parsers.Get().(*parser)
	p.input = *bytes.NewBuffer(raw)
	p.Reset(&p.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	defer func() {
		p.input = bytes.Buffer{}
		p.Reset(&p.input)
		parsers.Put(p)
	}()
	v, err := p.value()
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	end := p.InputOffset()
	if _, err := p.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("more text follows the value after offset %d", end)
	}
	return v, nil
}

func (p *parser) value() (any, error) {
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	if p.StackDepth() > MaxNesting {
		return nil, fmt.Errorf("%w: nested over %d deep", errLimit, MaxNesting)
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if !isModest(text) {
			return nil, fmt.Errorf("%w: a number of over %d digits", errLimit, maxNumberDigits)
		}
		return json.Number(text), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		list := []any{}
		for p.PeekKind() != ']' {
			item, err := p.value()
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		_, err := p.ReadToken()
		return list, err
	case '{':
		return p.members()
	}
	return nil, nil
}

func (p *parser) members() (object, error) {
	const searchable = 16 // A longer object needs an index to stay linear.
	o := make(object, 0, 4)
	var index map[string]int
	for {
		token, err := p.ReadToken()
		if err != nil || token.Kind() == '}' {
			return o, err
		}
		name := token.String()
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		if len(o) < searchable {
			o.set(name, value)
			continue
		}
		if index == nil {
			index = map[string]int{}
			for i, m := range o {
				index[m.name] = i
			}
		}
		if i, ok := index[name]; ok {
			o[i].value = value
		} else {
			index[name] = len(o)
			o = append(o, member{name, value})
		}
	}
}

// isModest reports whether exact arithmetic on a JSON number is cheap.
func isModest(number string) bool {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(number[i+1:])
		if err != nil || exponent > maxNumberDigits || exponent < -maxNumberDigits {
			return false
		}
	}
	return len(number) <= maxNumberDigits
}

// rational returns v if it is a number, and otherwise nil.
func rational(v any) *big.Rat {
	number, _ := v.(json.Number)
	r, _ := new(big.Rat).SetString(string(number))
	return r
}

// appendJSON appends v as compact JSON. It also takes the validator's maps.
func appendJSON(out []byte, v any) []byte {
	switch v := v.(type) {
	case string:
		out, _ = jsontext.AppendQuote(out, v) // Invalid UTF-8 becomes U+FFFD.
		return out
	case json.Number:
		return append(out, v...)
	case bool:
		return strconv.AppendBool(out, v)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		for i, m := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendJSON(out, m.name), ':'), m.value)
		}
		return append(out, '}')
	case map[string]any:
		return appendJSON(out, ordered(v))
	}
	return append(out, "null"...)
}

func ordered(m map[string]any) object {
	o := make(object, 0, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		o = append(o, member{name, m[name]})
	}
	return o
}

// unordered returns v as the validator takes it, with maps for objects.
func unordered(v any) any {
	switch v := v.(type) {
	case object:
		m := make(map[string]any, len(v))
		for _, member := range v {
			m[member.name] = unordered(member.value)
		}
		return m
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = unordered(item)
		}
		return list
	}
	return v
}

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case json.Number:
		return "number"
	case []any:
		return "array"
	}
	return "object"
}
