package secret

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// A Known is a value to remove wherever it stands.
type Known struct {
	Value string
	// Kind and With are given to its matches. A value with a replacement of its
	// own is the user's choice, and is sought unless it is one short word.
	Kind, With string
	// Pinned is for a value that the user named: it is sought however plain it
	// is, and never forgotten.
	Pinned bool
}

const (
	shortestKnown = 8
	// A generation of values ends at either limit, and two are kept.
	mostKnown      = 4096
	mostKnownBytes = 4 << 20
)

// Remember is [Scrubber.Add] with a say in how the value is treated.
func (s *Scrubber) Remember(k Known) {
	switch {
	case k.Value == "":
	case k.Pinned:
		s.pinned.add(k)
	case k.Value == k.With:
	case isDistinctive(k.Value), k.With != "" && len(k.Value) >= shortestKnown && len(words(k.Value)) > 1:
		if s.recent.count >= mostKnown || s.recent.bytes >= mostKnownBytes {
			s.forgotten += s.older.count
			s.older, s.recent = s.recent, index{}
		}
		s.recent.add(k)
	}
}

// An index files values by how they begin, so that one pass finds any of them.
type index struct {
	byHead       map[uint64][]Known
	heads        *[1 << 10]uint64 // a bit for each hash of a head
	short        []Known
	count, bytes int
	// digest is the same for indexes of the same values.
	digest uint64
	// spansSections is set if a value could run past a section's margin.
	spansSections bool
}

func headBit(head uint64) (word, bit uint64) {
	hash := head * 0x9e3779b97f4a7c15 >> 48
	return hash >> 6, 1 << (hash & 63)
}

func (x *index) add(k Known) {
	if strings.Contains(k.Value, " ") { // as a form spells it
		x.add(Known{strings.ReplaceAll(k.Value, " ", "+"), k.Kind, k.With, k.Pinned})
	}
	if len(k.Value) < shortestKnown {
		x.short = append(x.short, k)
		x.tally(k)
		return
	}
	if x.byHead == nil {
		x.byHead, x.heads = map[uint64][]Known{}, new([1 << 10]uint64)
	}
	head := binary.LittleEndian.Uint64([]byte(k.Value[:shortestKnown]))
	if slices.ContainsFunc(x.byHead[head], func(other Known) bool { return other.Value == k.Value }) {
		return
	}
	k.Value = strings.Clone(k.Value) // it may be a slice of a whole body
	x.byHead[head] = append(x.byHead[head], k)
	word, bit := headBit(head)
	x.heads[word] |= bit
	x.tally(k)
}

func (x *index) tally(k Known) {
	x.count, x.bytes, x.digest = x.count+1, x.bytes+len(k.Value), x.digest+maphash.Comparable(keySeed, k)
	x.spansSections = x.spansSections || len(k.Value) > margin && strings.Contains(k.Value, `"`)
}

// ellipsis ends a text that was shortened.
const ellipsis = "…"

// knownValues adds those that begin in a part of the text.
func (s *scan) knownValues(x *index, from, to int) {
	text := s.text
	for _, k := range x.short {
		for at := from; at < to; at += len(k.Value) {
			i := bytes.Index(text[at:min(len(text), to+len(k.Value)-1)], []byte(k.Value))
			if i < 0 {
				break
			}
			if at += i; escapeAround(text, at) == at {
				s.addKnown(k, at, at+len(k.Value))
			}
		}
	}
	for i, end := from, min(to, len(text)-shortestKnown+1); x.heads != nil && i < end; i++ {
		head := binary.LittleEndian.Uint64(text[i:])
		if word, bit := headBit(head); x.heads[word]&bit == 0 {
			continue
		}
		for _, k := range x.byHead[head] {
			n := shortestKnown
			for n < len(k.Value) && i+n < len(text) && text[i+n] == k.Value[n] {
				n++
			}
			// A finding may have been shortened before the value was known.
			if n == len(k.Value) || hasPrefix(text[i+n:], ellipsis) {
				s.addKnown(k, i, i+n)
			}
		}
	}
}

func (s *scan) addKnown(k Known, start, end int) {
	if insideNumber(s.text, start, end) || inside(Placeholder, s.text, start, end) || inside(k.With, s.text, start, end) {
		return
	}
	if from := escapeAround(s.text, end); from < end {
		_, size := stringEscape(s.text[from:])
		end = from + size
	}
	s.found = append(s.found, Match{Start: escapeAround(s.text, start), End: end, Kind: k.Kind, With: k.With, Value: k.Value})
}

// inside reports whether a span lies within a replacement, so that scrubbing
// twice changes nothing.
func inside(with string, text []byte, start, end int) bool {
	return len(with) >= end-start && bytes.Contains(text[max(0, end-len(with)):min(len(text), start+len(with))], []byte(with))
}

// insideNumber reports whether a span of digits is, or is part of, a JSON
// number, which a replacement would make invalid.
func insideNumber(text []byte, start, end int) bool {
	if len(bytes.Trim(text[start:end], "0123456789")) > 0 {
		return false
	}
	before := bytes.TrimRight(text[max(start-32, 0):start], "0123456789.- \t\r\n")
	return bytes.HasSuffix(before, []byte(`":`)) || bytes.HasSuffix(before, []byte(",")) || bytes.HasSuffix(before, []byte("["))
}

// An exports is the secrets of one state of the environment, which tests change.
type exports struct {
	entries []string
	index
}

var lastExports atomic.Pointer[exports]

// environment returns the secrets that a command's output may hold though no
// request ever does, such as a database's password.
func environment() *index {
	entries := os.Environ()
	if last := lastExports.Load(); last != nil && slices.Equal(last.entries, entries) {
		return &last.index
	}
	now := &exports{entries: entries}
	add := func(value string) {
		if isDistinctive(value) {
			now.add(Known{Value: value, Kind: Exported})
		}
	}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); classOf(strings.ToUpper(name)).admits(value) {
			add(value)
		}
		for _, m := range Find([]byte(value)) { // such as the password in DATABASE_URL
			add(m.Value)
		}
	}
	lastExports.Store(now)
	return &now.index
}
