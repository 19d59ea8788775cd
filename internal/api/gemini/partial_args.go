package gemini

import (
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// maxPathSteps bounds the depth of streamed arguments.
const maxPathSteps = 1000

// A partialCall collects arguments that arrive as values at JSON paths.
type partialCall struct {
	// index is the call's place in the turn.
	index int
	root  argument
}

// An argument is a JSON value under construction. Children keep their order of arrival.
type argument struct {
	key      string
	isArray  bool
	children []*argument
	byKey    map[string]*argument
	// literal is a scalar that is not a string; otherwise text holds the string.
	literal string
	text    []byte
}

func (c *partialCall) add(piece jsontree.Node) {
	target := &c.root
	path := strings.TrimPrefix(field(piece, "jsonPath").Str(), "$")
	for steps := 0; path != "" && steps < maxPathSteps; steps++ {
		var key string
		key, target.isArray, path = nextStep(path)
		target = target.child(key)
	}
	for key, value := range fields(piece) {
		switch key {
		case "stringValue":
			target.text = append(target.text, value.Str()...)
		case "numberValue", "boolValue":
			target.literal = value.Raw()
		case "nullValue":
			target.literal = "null"
		}
	}
}

// nextStep cuts .name, ['name'] or [0] from the start of a path.
func nextStep(path string) (key string, isIndex bool, rest string) {
	switch {
	case strings.HasPrefix(path, "['"), strings.HasPrefix(path, `["`):
		key, rest, _ = strings.Cut(path[2:], path[1:2]+"]")
		return key, false, rest
	case path[0] == '[':
		key, rest, _ = strings.Cut(path[1:], "]")
		return key, true, rest
	}
	path = strings.TrimPrefix(path, ".")
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end], false, path[end:]
	}
	return path, false, ""
}

func (a *argument) child(key string) *argument {
	if a.byKey == nil {
		a.byKey = map[string]*argument{}
	}
	if a.byKey[key] == nil {
		a.byKey[key] = &argument{key: key}
		a.children = append(a.children, a.byKey[key])
	}
	return a.byKey[key]
}

func (a *argument) write(w *jsontree.Writer) {
	switch {
	case a.isArray:
		w.Raw("[")
		for _, child := range a.children {
			child.write(w.Next())
		}
		w.Raw("]")
	case len(a.children) > 0:
		w.Raw("{")
		for _, child := range a.children {
			child.write(w.Key(child.key))
		}
		w.Raw("}")
	case a.literal != "":
		w.Raw(a.literal)
	default:
		w.Str(string(a.text))
	}
}
