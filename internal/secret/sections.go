package secret

import (
	"bytes"
	"hash/maphash"
	"sync/atomic"
)

// Each request repeats nearly all of the one before, so a long text is searched
// in sections, and one that was found clean is not searched again.
//
// A section ends at a quote that closes the last string of a JSON object. No
// value runs past such a quote, and no look at a value's surroundings goes more
// than margin bytes beyond it. So a section's matches follow from its bytes, its
// margins and the known values, and those make its key.
const (
	sectionSize = 4 << 10 // at least
	margin      = 640
)

var (
	// cleanSections holds the keys of sections that had no match. It holds no text.
	cleanSections [1 << 15]atomic.Uint64
	keySeed       = maphash.MakeSeed()
)

// sections searches the text in sections of at least this size.
func (s *scan) sections(size int) {
	var known uint64
	for _, x := range s.known {
		if x.spansSections {
			s.section(0, len(s.text))
			return
		}
		known += x.digest
	}
	for from, to := 0, 0; from < len(s.text); from = to {
		to = sectionEnd(s.text, from+size)
		before, after := min(from, margin), min(len(s.text)-to, margin)
		key := maphash.Comparable(keySeed, [...]uint64{maphash.Bytes(keySeed, s.text[from-before:to+after]), known, uint64(before), uint64(after)})
		slot, found := &cleanSections[key%uint64(len(cleanSections))], len(s.found)
		if slot.Load() == key {
			continue
		}
		if s.section(from, to); len(s.found) == found {
			slot.Store(key)
		}
	}
}

// sectionEnd returns the first place past an offset at which a section may end.
func sectionEnd(text []byte, from int) int {
	for at := from; at < len(text); at++ {
		i := bytes.IndexByte(text[at:], '}')
		if i < 0 {
			break
		}
		at += i
		quote := at - 1
		for quote > max(from, at-32) && text[quote] <= ' ' {
			quote--
		}
		if quote > from && text[quote-1] != '\\' && closesString(text, quote) {
			return quote + 1
		}
	}
	return len(text)
}
