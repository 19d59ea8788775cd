package cassettes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/steptwo/steptwo/internal/textfile"
)

// An unfinishedError is a syntax error at the very end, which more text might mend.
type unfinishedError struct{ error }

func (e unfinishedError) Unwrap() error { return e.error }

// loadYAML returns the first document, with aliases replaced by their targets.
// Lines are numbered as if skipped lines came first.
func loadYAML(data []byte, skipped int, known *aliases) (*yaml.Node, error) {
	if err := textfile.CheckValues(data); err != nil {
		return nil, err
	}
	if declared := known.declare(data); declared != nil {
		data, skipped = append(declared, data...), skipped-1
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(MaxDepth))))
	if err != nil {
		return nil, err
	}
	var doc, next yaml.Node
	if err := loader.Load(&doc); errors.Is(err, io.EOF) {
		return nil, ErrNotCassette
	} else if e, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, syntaxError(e, data, skipped)
	} else if err != nil {
		return nil, err
	}
	if loader.Load(&next) == nil && interactionList(item(&next, 0)) != nil {
		return nil, &lineError{skipped + next.Line, errSecondCassette}
	}
	if _, err := known.resolve(&doc, skipped); err != nil {
		return nil, err
	}
	return item(&doc, 0), nil
}

func syntaxError(e *yaml.LoadError, data []byte, skipped int) error {
	line := e.Mark.Line
	if line == 0 { // a bad byte has only an offset
		line = 1 + bytes.Count(data[:min(e.Mark.Index, len(data))], []byte{'\n'})
	}
	hint := textfile.HintAfter(skipped, data, skipped+line)
	err := errorAt(skipped+line, "invalid YAML: %s%s", strings.TrimSpace(e.Message+" "+e.ContextMsg), hint)
	if line > bytes.Count(data, []byte{'\n'}) {
		return unfinishedError{err}
	}
	return err
}

// aliases holds a file's anchors from one piece to the next, and measures what
// its aliases stand for.
type aliases struct {
	anchors  map[string]anchor
	expanded int
}

// An anchor has no node until all of its value has been read.
type anchor struct {
	node *yaml.Node
	size int
}

// earlierAnchors is the key of the line that declare writes.
const earlierAnchors = "earlier anchors"

// declare returns a line that defines the known anchors that a piece may name,
// or nil. The library would refuse an alias that it has no anchor for.
func (a *aliases) declare(piece []byte) []byte {
	named := map[string]bool{}
	for found := len(a.anchors) > 0; found; {
		_, piece, found = bytes.Cut(piece, []byte("*"))
		name := piece
		if end := bytes.IndexAny(piece, " \t\r\n,[]{}*"); end >= 0 {
			name = piece[:end]
		}
		if _, ok := a.anchors[string(name)]; ok {
			named[string(name)] = true
		}
	}
	if len(named) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "%s: [&%s ~]\n", earlierAnchors, strings.Join(slices.Collect(maps.Keys(named)), " ~, &"))
}

// resolve replaces the aliases under n, numbers its lines, and returns its size.
func (a *aliases) resolve(n *yaml.Node, skipped int) (int, error) {
	const nodeCost = 16
	if first := item(n, 0); first != nil && n.Kind == yaml.MappingNode && n.Line == 1 && first.Value == earlierAnchors {
		n.Content = n.Content[2:]
	}
	n.Line += skipped
	if n.Anchor != "" {
		if a.anchors == nil {
			a.anchors = map[string]anchor{}
		}
		a.anchors[n.Anchor] = anchor{}
	}
	size := nodeCost + len(n.Value)
	for i, child := range n.Content {
		if child.Kind != yaml.AliasNode {
			inner, err := a.resolve(child, skipped)
			if err != nil {
				return 0, err
			}
			size += inner
			continue
		}
		target := a.anchors[child.Value]
		if target.node == nil {
			return 0, errorAt(skipped+child.Line, "the alias refers to a value that contains it")
		}
		if a.expanded += target.size; a.expanded > MaxAliasSize {
			return 0, errorAt(skipped+child.Line, "aliases expand past the limit of %d MB", MaxAliasSize>>20)
		}
		n.Content[i] = target.node
		size += target.size
	}
	if n.Anchor != "" {
		a.anchors[n.Anchor] = anchor{n, size}
	}
	return size, nil
}

// The accessors below take nil for a missing node.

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
