package secret

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// A scan searches one text. What the text encodes gets a scan of its own.
type scan struct {
	text  []byte
	known []*index
	depth int
	found []Match
}

// maxDepth bounds the encodings within encodings, and with that the time.
const maxDepth = 8

func search(text []byte, known []*index) []Match {
	s := scan{text: text, known: known}
	s.run()
	return s.found
}

func (s *scan) run() {
	switch {
	case hasColour(s.text):
		// A code may stand inside a key, as grep puts it, or between two words.
		s.decode(0, len(s.text), coloursRemoved)
		s.decode(0, len(s.text), coloursAsSpaces)
	case s.depth == 0 && len(s.text) > 2*sectionSize:
		s.sections(sectionSize)
	default:
		s.section(0, len(s.text))
	}
	s.merge()
}

// section adds the secrets that a part of the text gives away.
func (s *scan) section(from, to int) {
	for _, x := range s.known {
		s.knownValues(x, from, to)
	}
	// Backslashes are left to the scan of what they stand for: in
	// "TOKEN=a1\nPORT=80" the value ends at the \n.
	for at := from; at < to; {
		start, end := escapedStretch(s.text[:to], at)
		s.plain(at, start)
		s.decode(start, end, stringEscapes)
		at = end
	}
}

// plain searches a part that has no string escapes. A value may run past its end.
func (s *scan) plain(from, to int) {
	for at, cued := from, from; cued < to; {
		start, end := s.longWords(at, to)
		s.cues(cued, start)
		if cued, at = end, end; start < end {
			cued -= longestName
		}
	}
	for at := from; ; {
		i := bytes.IndexByte(s.text[at:to], '%')
		if i < 0 {
			return
		}
		start, end := at+i, at+i+1
		if _, size := percentEscape(s.text[start:to]); size > 0 {
			for start > at && inURL[s.text[start-1]] {
				start--
			}
			end = skip(s.text[:to], end, &inURL)
			s.decode(start, end, percentEscapes)
		}
		at = end
	}
}

// stems marks each three letters at which something may start. Five bits of each
// byte make its case not count.
var stems = func() (set [1 << 15]uint8) {
	for _, stem := range append([]string{"://", "-u ", "-us", "bea", "hea", "url"}, nameStems...) {
		set[stemKey([]byte(stem))] = 1
	}
	return set
}()

// cues finds the secrets that the text before them gives away.
func (s *scan) cues(from, to int) {
	text, done := s.text[:to], from
	for i := nextStem(text, from); i < to; i = nextStem(text, max(i+1, done)) {
		switch {
		case text[i] == ':':
			s.urlAt(i)
		case hasPrefix(text[i:], "-u "):
			s.userFlag(i, i+len("-u"))
		case inWord[text[i]]:
			start, end := i, skip(text, i, &inWord)
			for start > from && inWord[text[start-1]] {
				start--
			}
			if done = end; end-start <= longestName {
				done = max(end, s.name(start, end))
			}
		}
	}
}

func stemKey(text []byte) uint {
	return uint(text[0]&31) | uint(text[1]&31)<<5 | uint(text[2]&31)<<10
}

// nextStem is where most of the time goes, so it tries six places at once.
func nextStem(text []byte, at int) int {
	for ; at+8 <= len(text); at += 6 {
		keys := binary.LittleEndian.Uint64(text[at:])
		keys = keys&0x001f001f001f001f | keys&0x1f001f001f001f00>>3
		keys = keys&0x000003ff000003ff | keys&0x03ff000003ff0000>>6
		keys = keys&0xfffff | keys>>32<<20
		const mask = 1<<15 - 1
		if stems[keys&mask]|stems[keys>>5&mask]|stems[keys>>10&mask]|stems[keys>>15&mask]|stems[keys>>20&mask]|stems[keys>>25&mask] != 0 {
			break
		}
	}
	for ; at+3 <= len(text); at++ {
		if stems[stemKey(text[at:])] != 0 {
			return at
		}
	}
	return len(text)
}

func (s *scan) add(start, end int, kind string, sure bool) {
	s.found = append(s.found, Match{Start: start, End: end, Kind: kind, Sure: sure, Value: string(s.text[start:end])})
}

// merge sorts the matches and joins those that overlap.
func (s *scan) merge() {
	if len(s.found) < 2 {
		return
	}
	slices.SortStableFunc(s.found, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	out := s.found[:0]
	for _, m := range s.found {
		if len(out) == 0 || m.Start >= out[len(out)-1].End {
			out = append(out, m)
			continue
		}
		last := &out[len(out)-1]
		if last.Kind == Credential || last.Kind == Exported && m.Kind != Credential {
			last.Kind = m.Kind
		}
		last.Continues = last.Continues || m.Continues
		last.End, last.Sure, last.With = max(last.End, m.End), last.Sure || m.Sure, cmp.Or(last.With, m.With)
	}
	s.found = out
}

// A byteSet says which bytes belong.
type byteSet [256]bool

func alnumAnd(others string) (set byteSet) {
	for c := range set {
		set[c] = isAlnum(byte(c)) || bytes.IndexByte([]byte(others), byte(c)) >= 0
	}
	return set
}

var (
	inWord  = alnumAnd("-_")
	inToken = alnumAnd("-_+/=.~")
	inURL   = alnumAnd("-._~:/?#[]@!$&()*+,;=%")
)

// skip returns the end of the run of a set's bytes that starts at an offset.
func skip(text []byte, at int, set *byteSet) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}

// skipAny is skip for a few bytes.
func skipAny(text []byte, at int, chars string) int {
	for at < len(text) && isAny(text[at], chars) {
		at++
	}
	return at
}

// byteAt is 0 outside the text.
func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasAnySuffix(text []byte, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return bytes.HasSuffix(text, []byte(suffix)) })
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

func isAny(c byte, chars string) bool {
	for i := range len(chars) {
		if chars[i] == c {
			return true
		}
	}
	return false
}
