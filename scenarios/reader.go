package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
)

// A reader takes values from YAML nodes, and keeps the first error with its place.
type reader struct {
	file string
	err  error
	// spent measures what has been read, which aliases can multiply.
	spent int
}

type (
	setter func(*yaml.Node)
	field  struct {
		key string
		set setter
	}
	fields []field
)

const (
	maxDepth = 200
	// nodeCost is what a node counts for against MaxFileSize, beyond its text.
	nodeCost = 32
)

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	r.check(n, fmt.Errorf(format, args...))
}

func (r *reader) check(n *yaml.Node, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s:%d:%d: %w", r.file, n.Line, n.Column, err)
	}
}

// resolve follows an alias. It returns nil once reading should stop.
func (r *reader) resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if r.spent += nodeCost + len(n.Value); r.spent > 2*MaxFileSize {
		r.fail(n, "the scenario stands for more than %d MB of values", 2*MaxFileSize>>20)
	}
	if r.err != nil {
		return nil
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// plain folds the ways in which people type one word.
func plain(word string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(word))
}

// members returns a mapping's keys and values in pairs, with merges applied.
func (r *reader) members(n *yaml.Node, depth int) (pairs [][2]*yaml.Node) {
	var merged [][2]*yaml.Node
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := r.resolve(n.Content[i]), r.resolve(n.Content[i+1])
		switch {
		case key == nil || value == nil:
			return nil
		case key.ShortTag() == "!!merge" && value.Kind == yaml.MappingNode && depth < maxDepth:
			merged = append(merged, r.members(value, depth+1)...)
		case key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge":
			r.fail(key, "a key must be plain text, or << with one mapping")
		case seen[key.Value]:
			r.fail(key, "%q is given twice", key.Value)
		default:
			seen[key.Value] = true
			pairs = append(pairs, [2]*yaml.Node{key, value})
		}
	}
	merged = slices.DeleteFunc(merged, func(pair [2]*yaml.Node) bool { return seen[pair[0].Value] })
	return append(merged, pairs...)
}

func (r *reader) mapping(n *yaml.Node, what string, known fields) {
	if n.Kind != yaml.MappingNode && !isNull(n) {
		r.fail(n, "%s must be a mapping of keys to values", what)
		return
	}
	given := make([]bool, len(known))
	for _, pair := range r.members(n, 0) {
		key, value := pair[0], pair[1]
		i := slices.IndexFunc(known, func(f field) bool { return f.key == key.Value })
		if i < 0 {
			i = slices.IndexFunc(known, func(f field) bool { return plain(f.key) == plain(key.Value) })
		}
		switch {
		case i < 0:
			r.fail(key, "%s has no key %q; %s", what, key.Value, suggest(key.Value, known))
		case given[i]:
			r.fail(key, "%q is given twice", known[i].key)
		case !isNull(value):
			given[i] = true
			known[i].set(value)
		}
	}
}

// suggest names the key that was probably meant, or else all of them.
func suggest(typed string, known fields) string {
	var keys []string
	for _, f := range known {
		a, b := []rune(plain(typed)), []rune(plain(f.key))
		slices.Sort(a)
		slices.Sort(b)
		shared := 0
		for i, j := 0, 0; i < len(a) && j < len(b); {
			switch {
			case a[i] == b[j]:
				shared, i, j = shared+1, i+1, j+1
			case a[i] < b[j]:
				i++
			default:
				j++
			}
		}
		if shared >= 3 && shared >= max(len(a), len(b))-1 {
			return fmt.Sprintf("did you mean %q?", f.key)
		}
		if !strings.HasPrefix(f.key, "$") {
			keys = append(keys, f.key)
		}
	}
	return "its keys are " + strings.Join(keys, ", ")
}

// list reads a sequence, or one item by itself.
func list[T any](r *reader, into *[]T, item func(*T) setter) setter {
	return func(n *yaml.Node) {
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		*into = make([]T, len(items))
		for i, node := range items {
			if node = r.resolve(node); node != nil {
				item(&(*into)[i])(node)
			}
		}
	}
}

func choice[T ~string](r *reader, values []T) func(*T) setter {
	return func(into *T) setter {
		return func(n *yaml.Node) {
			if i := slices.IndexFunc(values, func(v T) bool { return plain(string(v)) == plain(n.Value) }); i >= 0 {
				*into = values[i]
			} else {
				r.fail(n, "%q is not known here: choose from %s", n.Value, phrase.Join(values, ", "))
			}
		}
	}
}

func (r *reader) text(into *string) setter {
	return func(n *yaml.Node) {
		if n.Kind != yaml.ScalarNode {
			r.fail(n, "text is wanted here; put it in quotes if it has a colon or begins with a bracket")
		}
		*into = n.Value
	}
}

func (r *reader) flag(into *bool) setter {
	return func(n *yaml.Node) {
		switch plain(n.Value) {
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
		default:
			r.fail(n, "true or false is wanted here, not %q", n.Value)
		}
	}
}

func (r *reader) number(into *int) setter {
	return func(n *yaml.Node) {
		var err error
		if *into, err = strconv.Atoi(strings.TrimSuffix(n.Value, ".0")); err != nil {
			r.fail(n, "a whole number is wanted here, not %q", n.Value)
		}
	}
}

func (r *reader) duration(into *time.Duration) setter {
	return func(n *yaml.Node) {
		var err error
		if *into, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.Value, " ", ""))); err != nil {
			r.fail(n, "a duration with its unit is wanted here, such as 250ms or 2s, not %q", n.Value)
		}
	}
}

// arguments reads a mapping as JSON, keeping key order and every digit. A
// string is JSON text already.
func (r *reader) arguments(into *string) setter {
	return func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode {
			*into = n.Value
			return
		}
		var w jsontree.Writer
		r.json(&w, n, 0)
		*into = string(w.Buf)
	}
}

func (r *reader) json(w *jsontree.Writer, n *yaml.Node, depth int) {
	if n = r.resolve(n); n == nil {
		return
	}
	switch {
	case depth > maxDepth:
		r.fail(n, "arguments are nested more than %d deep", maxDepth)
	case n.Kind == yaml.MappingNode:
		w.Raw("{")
		for _, pair := range r.members(n, 0) {
			r.json(w.Key(pair[0].Value), pair[1], depth+1)
		}
		w.Raw("}")
	case n.Kind == yaml.SequenceNode:
		w.Raw("[")
		for _, item := range n.Content {
			r.json(w.Next(), item, depth+1)
		}
		w.Raw("]")
	case isNull(n):
		w.Raw("null")
	case n.ShortTag() == "!!bool":
		w.Bool(strings.EqualFold(n.Value, "true"))
	case n.Style == 0 && jsontree.KindOf(n.Value) == jsontree.Number && jsontree.Valid(n.Value):
		w.Raw(n.Value)
	default:
		// What JSON would not read as a number stays as typed: 02134, +4712345678, 1:30.
		w.Str(n.Value)
	}
}
