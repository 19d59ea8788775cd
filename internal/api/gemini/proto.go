package gemini

import (
	"iter"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// frequentNames lets camel convert the fields of a long history without allocating.
var frequentNames = [...][2]string{
	{"function_call", "functionCall"}, {"function_response", "functionResponse"}, {"thought_signature", "thoughtSignature"},
}

// camel returns a field's name in camelCase. Proto JSON takes both "functionCall" and "function_call".
func camel(key string) string {
	if strings.IndexByte(key, '_') < 0 {
		return key
	}
	for _, names := range frequentNames {
		if key == names[0] {
			return names[1]
		}
	}
	var name strings.Builder
	name.Grow(len(key))
	for i := 0; i < len(key); i++ {
		c := key[i]
		if c == '_' && i+1 < len(key) && 'a' <= key[i+1] && key[i+1] <= 'z' {
			i++
			c = key[i] - 'a' + 'A'
		}
		name.WriteByte(c)
	}
	return name.String()
}

// fields yields a message's members under their JSON names.
func fields(message jsontree.Node) iter.Seq2[string, jsontree.Node] {
	return func(yield func(string, jsontree.Node) bool) {
		for key, value := range message.Members() {
			if !yield(camel(key), value) {
				return
			}
		}
	}
}

// field returns a message's member under either of its names, unless it is null.
func field(message jsontree.Node, name string) jsontree.Node {
	var found jsontree.Node
	for key, value := range fields(message) {
		if key == name && value.Given() {
			found = value
		}
	}
	return found
}

// repeated yields a repeated field's values: a list, or one value by itself.
func repeated(value jsontree.Node) iter.Seq[jsontree.Node] {
	return func(yield func(jsontree.Node) bool) {
		if value.Kind() != jsontree.Array && value.Given() {
			yield(value)
			return
		}
		for item := range value.Items() {
			if !yield(item) {
				return
			}
		}
	}
}

// enum returns an enum's name. Some clients use numbers, which index names.
func enum(value jsontree.Node, names ...string) string {
	if value.Kind() != jsontree.Number {
		return strings.ToUpper(value.Str())
	}
	if n := value.Int(); n >= 0 && n < len(names) {
		return names[n]
	}
	return value.Raw()
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// standardBase64 respells a bytes field, which SDKs may return URL-safe or unpadded.
func standardBase64(s string) string {
	if strings.IndexByte(s, '-') >= 0 || strings.IndexByte(s, '_') >= 0 {
		s = standardAlphabet.Replace(s)
	}
	if rest := len(s) % 4; rest > 1 {
		s += "=="[rest-2:]
	}
	return s
}
