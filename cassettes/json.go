package cassettes

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
)

var lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A jsonReader reads every format that is JSON.
type jsonReader struct {
	*jsontext.Decoder
	scanner *scanner
	vcr     vcrReader
	lines   lineCounter
	// nodes counts the keys and values in the tree that is being built.
	nodes int
	// wholeBodies keeps an object under one of bodyKeys as its JSON text, in place of a tree.
	wholeBodies bool
}

var bodyKeys = []string{"body", "body_raw", "request_body", "jsonBody", "equalToJson"}

// jsonTag marks a node whose value is JSON text, exactly as the file has it.
const jsonTag = "!json"

func (s *scanner) newJSONReader() *jsonReader {
	return &jsonReader{Decoder: jsontext.NewDecoder(s.text(), lenientJSON...), scanner: s, vcr: vcrReader{scanner: s}, lines: lineCounter{source: s.source}}
}

// readJSON reads a file that begins with an object.
func (s *scanner) readJSON() error {
	r := s.newJSONReader()
	root := &yaml.Node{Kind: yaml.MappingNode, Line: r.nextLine()}
	err := r.members(func(name string) error {
		// In VCR's family, an object under "body" says how the body is stored.
		r.wholeBodies = name == "request" || name == "response" || name == "mappings"
		switch name {
		case "log":
			return r.harLog()
		case "interactions", "http_interactions":
			if r.PeekKind() == '[' {
				return r.vcrList(name, root)
			}
		case "requests", "responses", "version", "synthetic", "values", "request", "response", "mappings", "uuid", "insertionIndex":
		default:
			return r.SkipValue()
		}
		value, err := r.node()
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, value)
		return err
	})
	if err != nil {
		return r.explain(err)
	}
	switch mappings := mappingsIn(root); {
	case s.format == "har":
	case s.format == "" && mappings != nil:
		err = s.readMappings(mappings)
	case s.format == "" && isLogged(root):
		return r.readLog(root)
	case s.format == "" && r.vcr.list == 0 && r.PeekKind() == '{':
		// A log may open with a record that describes the session.
		r.nodes, r.wholeBodies = 0, true
		if second, err := r.node(); err == nil && isLogged(second) {
			return r.readLog(second)
		}
		return ErrNotCassette
	default:
		if err = r.vcr.read(root); err == nil {
			err = r.vcr.finish()
		}
	}
	if err != nil {
		return err
	}
	return r.end()
}

func (r *jsonReader) end() error {
	line := r.nextLine()
	if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
		return errorAt(line, "text after the end of the cassette")
	}
	return nil
}

// vcrList reads a list of interactions, one at a time. The keys before it are in root.
func (r *jsonReader) vcrList(name string, root *yaml.Node) error {
	r.vcr.version, r.vcr.list, r.vcr.ruby = text(field(root, "version")), r.nextLine(), name == "http_interactions"
	return r.each(func() error {
		r.nodes = 0
		n, err := r.node()
		if err != nil {
			return err
		}
		return r.vcr.readItem(n)
	})
}

// explain gives a decoder's error its line.
func (r *jsonReader) explain(err error) error {
	if errors.As(err, new(*lineError)) {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return &lineError{r.lines.at(math.MaxInt64, ""), errCutJSON}
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return errorAt(r.lines.at(e.ByteOffset, ""), "invalid JSON: %w", e.Err)
	}
	return err
}

// nextLine is the line on which the next value starts.
func (r *jsonReader) nextLine() int { return r.lines.at(r.InputOffset(), " \t\r\n,:") }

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

// object is members for a value that must be an object, or null.
func (r *jsonReader) object(read func(name string) error) error {
	if r.PeekKind() != '{' {
		return r.null()
	}
	return r.members(read)
}

func (r *jsonReader) string(into *string) error {
	if r.PeekKind() != '"' {
		return r.null()
	}
	token, err := r.ReadToken()
	*into = token.String()
	return err
}

func (r *jsonReader) number(into *float64) error {
	if r.PeekKind() != '0' {
		return r.null()
	}
	raw, err := r.ReadValue()
	*into, _ = strconv.ParseFloat(string(raw), 64)
	return err
}

// null consumes a value that is not of the kind wanted, and fails unless it is null.
func (r *jsonReader) null() error {
	if r.PeekKind() == 'n' {
		return r.SkipValue()
	}
	line := r.nextLine()
	if err := r.SkipValue(); err != nil {
		return err
	}
	return errorAt(line, "unexpected value at %s", r.StackPointer())
}

// node reads the next value as YAML would, which itself refuses some JSON,
// such as escaped surrogate pairs.
func (r *jsonReader) node() (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.nextLine()}
	if r.StackDepth() > maxDepth {
		return nil, errorAt(n.Line, "nested deeper than the limit of %d", maxDepth)
	}
	if r.nodes++; r.nodes > textfile.MaxValues {
		return nil, textfile.ErrTooManyValues
	}
	switch r.PeekKind() {
	case '{':
		n.Kind = yaml.MappingNode
	case '[':
		n.Kind = yaml.SequenceNode
	case '0':
		return r.verbatim()
	case '"':
		n.Style = yaml.DoubleQuotedStyle
		fallthrough
	default:
		token, err := r.ReadToken()
		if err == nil {
			n.Value = token.String()
		}
		return n, err
	}
	return n, r.each(func() error {
		read := r.node
		if i := len(n.Content) - 1; r.wholeBodies && n.Kind == yaml.MappingNode && i%2 == 0 && r.PeekKind() == '{' && slices.Contains(bodyKeys, n.Content[i].Value) {
			read = r.verbatim
		}
		child, err := read()
		n.Content = append(n.Content, child)
		return err
	})
}

// verbatim reads the next value without decoding it, so that its numbers and
// escapes stay as they were sent, a lone surrogate too.
func (r *jsonReader) verbatim() (*yaml.Node, error) {
	line := r.nextLine()
	raw, err := r.ReadValue()
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: jsonTag, Value: jsontree.OneLine(string(raw)), Line: line}, err
}

func isJSON(data []byte) bool { return jsontext.Value(data).IsValid(lenientJSON...) }
