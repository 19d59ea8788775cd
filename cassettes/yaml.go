package cassettes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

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
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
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
		if field(item(&doc, 0), "values") != nil && interactionList(item(&doc, 0)) == nil {
			return nil, errorAt(skipped+next.Line, "the list of values must come below this line")
		}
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
		if a.expanded += target.size; a.expanded > maxAliasSize {
			return 0, errorAt(skipped+child.Line, "aliases expand past the limit of %d MB", maxAliasSize>>20)
		}
		n.Content[i] = target.node
		size += target.size
	}
	if n.Anchor != "" {
		a.anchors[n.Anchor] = anchor{n, size}
	}
	return size, nil
}
