package cassettes

import (
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// YAML and JSON are both read into yaml.Node trees, so each format has one reader.
// These accessors take nil for a missing node.

func isKind(n *yaml.Node, kind yaml.Kind) bool { return n != nil && n.Kind == kind }

func item(n *yaml.Node, i int) *yaml.Node {
	if n == nil || i >= len(n.Content) {
		return nil
	}
	return n.Content[i]
}

// pairs yields a mapping's keys and values, then those that it merges in.
func pairs(n *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	if !isKind(n, yaml.MappingNode) {
		return true
	}
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		switch key, value := n.Content[i], n.Content[i+1]; {
		case key.Value != "<<" || key.Tag != "!!merge":
			if !yield(key, value) {
				return false
			}
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, m := range merged {
		if !pairs(m, yield) {
			return false
		}
	}
	return true
}

// field returns the value under the first of the names that the mapping has.
func field(n *yaml.Node, names ...string) (found *yaml.Node) {
	for _, name := range names {
		pairs(n, func(key, value *yaml.Node) bool {
			if key.Value == name {
				found = value
			}
			return found == nil
		})
		if found != nil {
			break
		}
	}
	return found
}

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.Style == 0 && (n.Value == "" || n.Value == "null" || n.Value == "~")
}

func isPython(n *yaml.Node) bool { return strings.Contains(n.Tag, "python/object") }

// scalar returns a value's bytes. A pickled Python object, such as a BytesIO or
// a subclass of str, stands for the first value inside it.
func scalar(n *yaml.Node) ([]byte, error) {
	if n != nil && isPython(n) {
		for n != nil && n.Kind != yaml.ScalarNode {
			if n.Kind == yaml.MappingNode {
				n = field(n, "args", "state")
			} else {
				n = item(n, 0)
			}
		}
	}
	if isNull(n) {
		return nil, nil
	}
	if !isBinary(n) {
		return []byte(n.Value), nil
	}
	return base64Scalar(n)
}

func isBinary(n *yaml.Node) bool {
	return n.Tag == "!!binary" || n.Tag == "!binary" || n.Tag == "!!python/bytes"
}

func base64Scalar(n *yaml.Node) ([]byte, error) {
	data, err := decodeBase64(n.Value)
	if err != nil {
		return nil, &lineError{n.Line, err}
	}
	return data, nil
}

// text is scalar for short values, where damage shows as an empty string.
func text(n *yaml.Node) string {
	if isNull(n) {
		return ""
	}
	if n.Kind == yaml.ScalarNode && !isBinary(n) {
		return strings.Clone(n.Value) // or it would keep the whole file in memory
	}
	data, _ := scalar(n)
	return string(data)
}

// textOrJSON returns a body that is stored as text, or as the JSON that it is.
func textOrJSON(n *yaml.Node) []byte {
	if n == nil || n.Kind == yaml.ScalarNode {
		body, _ := scalar(n)
		return body
	}
	return appendJSON(nil, n)
}

// PyYAML leaves a string such as 12e34 unquoted, since its exponents have a sign.
var yamlLiteral = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]\d+)?)$`)

// appendJSON writes a body that was stored as a structure, keeping the order of
// keys and the digits of numbers.
func appendJSON(out []byte, n *yaml.Node) []byte {
	switch {
	case n.Kind == yaml.MappingNode:
		out = append(out, '{')
		empty := len(out)
		pairs(n, func(key, value *yaml.Node) bool {
			if len(out) > empty {
				out = append(out, ',')
			}
			out, _ = jsontext.AppendQuote(out, key.Value) // invalid UTF-8 is replaced
			out = appendJSON(append(out, ':'), value)
			return true
		})
		return append(out, '}')
	case n.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, child := range n.Content {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, child)
		}
		return append(out, ']')
	case isNull(n):
		return append(out, "null"...)
	case n.Tag == jsonTag || n.Style == 0 && yamlLiteral.MatchString(n.Value):
		return append(out, n.Value...)
	}
	out, _ = jsontext.AppendQuote(out, text(n))
	return out
}
