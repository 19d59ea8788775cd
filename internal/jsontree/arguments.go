package jsontree

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// OrEmptyObject reads the three ways in which APIs spell "no arguments".
func OrEmptyObject(arguments string) string {
	if trimmed := strings.TrimSpace(arguments); trimmed == "" || trimmed == "null" {
		return "{}"
	}
	return arguments
}

// SameArguments reports whether two calls' arguments mean the same.
func SameArguments(a, b string) bool { return Same(OrEmptyObject(a), OrEmptyObject(b)) }

// CanonicalArguments spells arguments in one way, for use as a key. It rounds large numbers.
func CanonicalArguments(arguments string) string {
	if SameArguments(arguments, "{}") {
		return ""
	}
	if canonical := jsontext.Value(arguments); canonical.Canonicalize() == nil {
		return string(canonical)
	}
	return arguments
}

// CompareArguments lists where two calls' arguments differ, if both are JSON or they are equal.
func CompareArguments(old, new string) (_ []Difference, ok bool) {
	if old == new {
		return nil, true
	}
	before, err := ParseString(OrEmptyObject(old))
	if err != nil {
		return nil, false
	}
	defer before.Release()
	after, err := ParseString(OrEmptyObject(new))
	if err != nil {
		return nil, false
	}
	defer after.Release()
	return Compare(before.Root(), after.Root()), true
}

// Strings returns the string values in a JSON text, in order, up to any error.
func Strings(text string) (values []string) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenient...)
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if kind, length := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && (kind != '{' || length%2 == 0) {
			values = append(values, token.String())
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// Unwrap returns the value of an object's only member, or else the text as it is.
func Unwrap(text string) string {
	doc, err := ParseString(text)
	if err != nil || doc.Root().Len() != 1 {
		return text
	}
	defer doc.Release()
	for _, only := range doc.Root().Members() {
		if only.Kind() == String {
			return only.Str()
		}
		return only.Raw()
	}
	return text
}

// Unclosed returns an object without its closing brace. It is not JSON, and any
// repair of it gives back every value whole.
func Unclosed(object string) string {
	// The space ends a last number, which a parser of partial JSON would drop.
	open := strings.TrimSuffix(strings.TrimSpace(object), "}")
	if last := len(open) - 1; last >= 0 && '0' <= open[last] && open[last] <= '9' {
		return open + " "
	}
	return open
}
