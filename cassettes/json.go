package cassettes

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/textfile"
)

var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A jsonReader reads HAR files and the JSON form of VCR cassettes.
type jsonReader struct {
	*jsontext.Decoder
	lines lineCounter
}

func parseJSON(data []byte, z *inflater) (*Cassette, error) {
	// The decoder reads a bytes.Buffer in place.
	r := &jsonReader{jsontext.NewDecoder(bytes.NewBuffer(data), lenientJSON), lineCounter{data: data}}
	var har *Cassette
	root := &yaml.Node{Kind: yaml.MappingNode}
	err := r.members(func(name string) (err error) {
		switch name {
		case "log":
			har, err = r.harLog(z)
		case "interactions", "http_interactions", "requests", "responses", "version", "synthetic":
			if len(root.Content) == 0 {
				if err := textfile.CheckValues(data); err != nil {
					return err
				}
			}
			var value *yaml.Node
			value, err = r.node()
			root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, value)
		default:
			err = r.SkipValue()
		}
		return err
	})
	if err != nil {
		return nil, r.explain(err)
	}
	c := har
	if c == nil {
		if c, err = readVCR(root, z); err != nil {
			return nil, err
		}
	}
	if line := r.nextLine(); len(bytes.TrimSpace(data[r.InputOffset():])) > 0 {
		return nil, errorAt(line, "text after the end of the cassette")
	}
	return c, nil
}

// explain gives a decoder's error its line.
func (r *jsonReader) explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(r.lines.at(len(r.lines.data)), "the JSON is cut short")
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return errorAt(r.lines.at(int(e.ByteOffset)), "invalid JSON: %w", e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, errLongPairs) {
			return errorAt(r.lines.at(int(e.ByteOffset)), "%s %w", e.JSONPointer, errLongPairs)
		}
		return errorAt(r.lines.at(int(e.ByteOffset)), "unexpected value at %s", e.JSONPointer)
	}
	return err
}

// nextLine is the line on which the next value starts.
func (r *jsonReader) nextLine() int {
	data := r.lines.data
	return r.lines.at(len(data) - len(bytes.TrimLeft(data[r.InputOffset():], " \t\r\n,:")))
}

// each calls read until the object or array that comes next is used up.
func (r *jsonReader) each(read func() error) error {
	if _, err := r.ReadToken(); err != nil {
		return err
	}
	for kind := r.PeekKind(); kind != '}' && kind != ']'; kind = r.PeekKind() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := r.ReadToken()
	return err
}

// members has read consume each value of the next object. It skips anything else.
func (r *jsonReader) members(read func(name string) error) error {
	if r.PeekKind() != '{' {
		return r.SkipValue()
	}
	return r.each(func() error {
		name, err := r.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// node reads the next value as YAML would, which itself refuses some JSON,
// such as escaped surrogate pairs.
func (r *jsonReader) node() (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.nextLine()}
	if r.StackDepth() > MaxDepth {
		return nil, errorAt(n.Line, "nested deeper than the limit of %d", MaxDepth)
	}
	switch r.PeekKind() {
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	case '"':
		n.Style = yaml.DoubleQuotedStyle
		fallthrough
	default:
		token, err := r.ReadToken()
		n.Value = token.String()
		return n, err
	}
	return n, r.each(func() error {
		child, err := r.node()
		n.Content = append(n.Content, child)
		return err
	})
}

func isJSON(data []byte) bool { return jsontext.Value(data).IsValid(lenientJSON) }
