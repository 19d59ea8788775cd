package cassettes

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/internal/values"
)

// localValues adds this process's folders to the values that the user named.
func localValues(named map[string]string) map[string]string {
	local := map[string]string{}
	if pwd, err := os.Getwd(); err == nil {
		// A shell reports the path by which the folder was reached, and most programs the real one.
		local[values.Pwd], local[values.Cwd] = pwd, pwd
		if cwd, err := filepath.EvalSymlinks(pwd); err == nil {
			local[values.Cwd] = cwd
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		local[values.Home] = home
	}
	if cwd, given := values.Merged(named)[values.Cwd]; given {
		local[values.Pwd] = cwd
	}
	return values.Merged(local, named)
}

// With returns the cassette as it would have been recorded here: each of its
// [Cassette.Values] is replaced by the one of that name, in every body and
// across the fragments of a stream. "cwd", "pwd" and "home" are this process's
// folders unless they are given. An empty value replaces nothing. If nothing changes, it returns c itself.
func (c *Cassette) With(given map[string]string) *Cassette {
	if len(c.Values) == 0 {
		return c
	}
	now := localValues(given)
	moves := movesBetween(values.Merged(c.Values), now)
	if moves == nil {
		return c
	}
	moved := *c
	moved.Values, moved.Interactions = values.Merged(c.Values), make([]Interaction, len(c.Interactions))
	for name := range moved.Values {
		if now[name] != "" {
			moved.Values[name] = now[name]
		}
	}
	for i, in := range c.Interactions {
		moved.Interactions[i] = moves.apply(in)
	}
	return &moved
}

// byPrecedence sorts names so that of two with one value, the first decides: the
// user's own, then the working folder, then home.
func byPrecedence(set map[string]string) []string {
	folders := []string{values.Cwd, values.Pwd, values.Home}
	names := slices.Sorted(maps.Keys(set))
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(folders, a) - slices.Index(folders, b) })
	return names
}

// movesBetween returns nil if no value differs.
func movesBetween(then, now map[string]string) (all moves) {
	var parents [][2]string
	differs := false
	for _, name := range byPrecedence(then) {
		from, to := then[name], now[name]
		if to == "" {
			to = from
		}
		// One that stays is listed too, so that a shorter one does not match its start.
		all, differs = all.add(from, to), differs || from != to && len(from) >= values.Least
		// A test runs in its package's folder, and its agent may read the whole checkout.
		for from != to && parent(from) != "" && parent(to) != "" && from[len(parent(from))+1:] == to[len(parent(to))+1:] {
			from, to = parent(from), parent(to)
			parents = append(parents, [2]string{from, to})
		}
	}
	for _, pair := range parents {
		all = all.add(pair[0], pair[1])
	}
	if !differs {
		return nil
	}
	return all
}

// parent returns the folder above an absolute path of any system, or "" if that
// is one that everybody has, such as /home.
func parent(path string) string {
	above := path[:max(0, strings.LastIndexAny(path, `/\`))]
	if !isPath(above) || strings.Count(above, "/")+strings.Count(above, `\`) < 2 {
		return ""
	}
	return above
}

func isPath(text string) bool {
	return strings.HasPrefix(text, "/") || len(text) > 2 && text[1] == ':' && (text[2] == '\\' || text[2] == '/')
}

// sightings holds a recording's values. Only those that its traffic has shown
// are saved, so that a cassette names no folder needlessly.
type sightings struct {
	unseen map[string]moves
	values map[string]string
	// previous is the request before, whose text the next mostly repeats.
	previous string
}

func newSightings(named map[string]string) *sightings {
	s := &sightings{unseen: map[string]moves{}, values: localValues(named)}
	if s.values[values.Pwd] == s.values[values.Cwd] {
		delete(s.values, values.Pwd)
	}
	for name, value := range s.values {
		for parent(value) != "" {
			value = parent(value)
		}
		s.unseen[name] = moves{}.add(value, "")
	}
	return s
}

func (s *sightings) note(in *Interaction) {
	request := in.Request.Body
	previous := s.previous
	s.previous = string(request)
	repeated := phrase.Shared(previous, s.previous)
	text, frames := unframed(in.Response.Body)
	maps.DeleteFunc(s.unseen, func(_ string, value moves) bool {
		if len(value) == 0 {
			return false
		}
		// The bytes on either side say whether a value stands whole.
		const context = 8
		from := max(0, repeated-len(value[0].from)-2*context)
		return slices.ContainsFunc(value.find(request[from:]), func(m secret.Match) bool { return from == 0 || m.Start >= context }) ||
			len(value.search(text, len(frames) > 0)) > 0
	})
}

func (s *sightings) seen() map[string]string {
	seen := maps.Clone(s.values)
	maps.DeleteFunc(seen, func(name, text string) bool { return s.unseen[name] != nil || len(text) < values.Least })
	return seen
}

// withoutSecrets leaves out the values that scrubbing would touch.
func (s *scrubber) withoutSecrets(set map[string]string) map[string]string {
	set = maps.Clone(set)
	maps.DeleteFunc(set, func(_, value string) bool { return len(s.find([]byte(value))) > 0 })
	return set
}

func formatValues(set map[string]string) string {
	if len(set) == 0 {
		return ""
	}
	text := "values:\n"
	for _, name := range slices.Sorted(maps.Keys(set)) {
		// Go's escapes are all YAML's too.
		text += "  " + name + ": " + strconv.Quote(set[name]) + "\n"
	}
	return text
}

// readValues is strict, since the list may be typed by hand and a slip would go unseen.
func (s *scanner) readValues(root *yaml.Node) (err error) {
	const form = "as in\nvalues:\n  cwd: /home/me/project"
	if stray := field(root, "value", "Values", values.Cwd, values.Home); stray != nil {
		return errorAt(stray.Line, "this belongs in the list of values, %s", form)
	}
	n := field(root, "values")
	if isNull(n) {
		return nil
	} else if n.Kind != yaml.MappingNode {
		return errorAt(n.Line, "values must be names with their texts, %s", form)
	}
	s.values = map[string]string{}
	pairs(n, func(key, value *yaml.Node) bool {
		name, text := strings.Clone(strings.ToLower(text(key))), strings.Clone(text(value))
		if _, twice := s.values[name]; twice {
			err = errorAt(key.Line, "the value %s is given twice", name)
		} else if s.values[name], err = text, values.Check(name, text); err != nil {
			err = &lineError{key.Line, err}
		}
		return err == nil
	})
	return err
}
