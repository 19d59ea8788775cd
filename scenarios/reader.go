package scenarios

import (
	"fmt"
	"reflect"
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

// plain makes max_tokens, maxTokens and max-tokens the same.
func plain(word string) string { return unjoined.Replace(strings.ToLower(word)) }

var unjoined = strings.NewReplacer("-", "", "_", "", " ", "")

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

// read fills a value from a node. key is the one that the node stands under.
func (r *reader) read(n *yaml.Node, into reflect.Value, key string) {
	var err error
	switch kind, words := into.Kind(), choices[key]; {
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		r.read(n, into.Elem(), key)
	case kind == reflect.Slice:
		// One item by itself is a list.
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			if item = r.resolve(item); item != nil {
				r.read(item, into.Index(i), key)
			}
		}
	case kind == reflect.Struct:
		r.mapping(n, into, formOf(into.Type()))
	case kind == reflect.Bool:
		if word := plain(n.Value); slices.Contains([]string{"true", "yes", "on"}, word) {
			into.SetBool(true)
		} else if !slices.Contains([]string{"false", "no", "off"}, word) {
			r.fail(n, "true or false is wanted here, not %q", n.Value)
		}
	case kind == reflect.Int:
		if *into.Addr().Interface().(*int), err = strconv.Atoi(strings.TrimSuffix(n.Value, ".0")); err != nil {
			r.fail(n, "a whole number is wanted here, not %q", n.Value)
		}
	case kind == reflect.Int64:
		if *into.Addr().Interface().(*time.Duration), err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(n.Value, " ", ""))); err != nil {
			r.fail(n, "a duration with its unit is wanted here, such as 250ms or 2s, not %q", n.Value)
		}
	case words != nil:
		if i := slices.IndexFunc(words, func(word string) bool { return plain(word) == plain(n.Value) }); i >= 0 {
			into.SetString(words[i])
		} else {
			r.fail(n, "%q is not known here: choose from %s", n.Value, strings.Join(words, ", "))
		}
	case n.Kind == yaml.ScalarNode:
		into.SetString(n.Value)
	case holdsJSON(key):
		// Key order and every digit are kept.
		var w jsontree.Writer
		r.json(&w, n, 0)
		into.SetString(string(w.Buf))
	default:
		r.fail(n, "text is wanted here; put it in quotes if it has a colon or begins with a bracket")
	}
}

func (r *reader) mapping(n *yaml.Node, into reflect.Value, f *form) {
	switch {
	case f.short && n.Kind == yaml.ScalarNode && !isNull(n):
		r.read(n, into.Field(0), f.keys[0])
		return
	case n.Kind != yaml.MappingNode && !isNull(n):
		r.fail(n, "%s must be a mapping of keys to values", f.name)
		return
	}
	given := make([]bool, len(f.keys))
	for _, pair := range r.members(n, 0) {
		key, value := pair[0], pair[1]
		i := slices.Index(f.keys, key.Value)
		if i < 0 {
			i = slices.IndexFunc(f.keys, func(known string) bool { return plain(known) == plain(key.Value) })
		}
		switch {
		case key.Value == "$schema" && into.Type() == reflect.TypeFor[Scenario]():
		case i < 0:
			r.fail(key, "%s has no key %q; %s", f.name, key.Value, suggest(key.Value, f.keys))
		case given[i]:
			r.fail(key, "%q is given twice", f.keys[i])
		case !isNull(value):
			given[i] = true
			r.read(value, into.Field(i), f.keys[i])
		}
	}
	if checked, ok := into.Addr().Interface().(interface{ validate() error }); ok {
		r.check(n, checked.validate())
	}
}

// suggest names the key that was probably meant, or else all of them.
func suggest(typed string, keys []string) string {
	for _, key := range keys {
		if a, b := plain(typed), plain(key); phrase.Near(b, a) && phrase.Near(a, b) {
			return fmt.Sprintf("did you mean %q?", key)
		}
	}
	return "its keys are " + strings.Join(keys, ", ")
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
