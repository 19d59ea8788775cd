package secret

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// An encoding writes some characters as sequences that begin with one byte.
type encoding struct {
	lead byte
	// read returns what the sequence at the start of text stands for, and its
	// size, which is 0 if there is none.
	read func(text []byte) (char rune, size int)
}

// A char from read may also be one of these.
const (
	noChar  rune = -1
	rawByte rune = 1 << 30 // plus the byte
)

var (
	stringEscapes   = encoding{'\\', stringEscape}
	percentEscapes  = encoding{'%', percentEscape}
	coloursRemoved  = encoding{esc, func(text []byte) (rune, int) { return noChar, colourSize(text) }}
	coloursAsSpaces = encoding{esc, func(text []byte) (rune, int) { return ' ', colourSize(text) }}
)

func appendChar(out []byte, char rune) []byte {
	switch {
	case char == noChar:
		return out
	case char >= rawByte:
		return append(out, byte(char))
	}
	return utf8.AppendRune(out, char)
}

func (e encoding) decode(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for {
		i := bytes.IndexByte(text, e.lead)
		if i < 0 {
			return append(out, text...)
		}
		char, size := e.read(text[i:])
		if size == 0 {
			char, size = rune(e.lead), 1
		}
		out, text = appendChar(append(out, text[:i]...), char), text[i+size:]
	}
}

// within returns the secrets in what a part of the text decodes to.
func (s *scan) within(decoded []byte) []Match {
	if s.depth == maxDepth {
		return nil
	}
	inner := scan{text: decoded, known: s.known, depth: s.depth + 1}
	inner.run()
	return inner.found
}

// decode searches what a part of the text stands for, and adds the matches at
// their places in the text.
func (s *scan) decode(from, to int, e encoding) {
	if from == to {
		return
	}
	at, decoded := from, 0
	// next returns the sizes of the next character, in the text and decoded.
	next := func() (size, decodedSize int) {
		if s.text[at] == e.lead {
			if char, size := e.read(s.text[at:to]); size > 0 {
				var room [utf8.UTFMax]byte
				return size, len(appendChar(room[:0], char))
			}
		}
		return 1, 1
	}
	for _, m := range s.within(e.decode(s.text[from:to])) {
		for at < to {
			size, decodedSize := next()
			if decoded+decodedSize > m.Start {
				break
			}
			at, decoded = at+size, decoded+decodedSize
		}
		m.Start = at
		for decoded < m.End {
			size, decodedSize := next()
			at, decoded = at+size, decoded+decodedSize
		}
		if m.End = at; m.Start < m.End {
			s.found = append(s.found, m)
		}
	}
}

// stringEscape reads JSON's escapes, and the \x and \' of Go and Python.
func stringEscape(text []byte) (rune, int) {
	switch c := byteAt(text, 1); c {
	case '"', '\\', '/', '\'':
		return rune(c), 2
	case 'n', 'r', 't', 'b', 'f':
		return rune("\n\r\t\b\f"[bytes.IndexByte([]byte("nrtbf"), c)]), 2
	case 'x':
		if n, ok := hexAt(text, 2, 2); ok {
			return rawByte + n, 4
		}
	case 'u':
		first, ok := hexAt(text, 2, 4)
		if !ok {
			break
		}
		if second, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(first) && hasPrefix(text[6:], `\u`) {
			return utf16.DecodeRune(first, second), 12
		}
		return first, 6
	}
	return 0, 0
}

func percentEscape(text []byte) (rune, int) {
	if n, ok := hexAt(text, 1, 2); ok {
		return rawByte + n, 3
	}
	return 0, 0
}

func hexAt(text []byte, at, size int) (rune, bool) {
	if at+size > len(text) || !isAny(text[at], hexDigits) {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[at:at+size]), 16, 16)
	return rune(n), err == nil
}

const hexDigits = "0123456789abcdefABCDEF"

// escapedStretch returns the next string that holds an escape, without its
// quotes. Where a quote is missing, the line's end stands for it. If there is no
// such string, the stretch is empty and at the end of the text.
func escapedStretch(text []byte, from int) (start, end int) {
	for end = from; ; end++ {
		i := bytes.IndexByte(text[end:], '\\')
		if i < 0 {
			return len(text), len(text)
		}
		end += i
		if _, size := stringEscape(text[end:]); size > 0 {
			break
		}
	}
	for start = end; start > from && text[start-1] != '"' && text[start-1] != '\n'; {
		start--
	}
	return start, stringEnd(text, end)
}

// stringEnd returns the offset of the next line end or unescaped double quote.
func stringEnd(text []byte, from int) int {
	// A text may lack either, so each search looks only a little way ahead.
	const reach = 512
	for at := from; at < len(text); {
		ahead, _, quoted := bytes.Cut(text[at:min(len(text), at+reach)], []byte{'"'})
		if i := bytes.IndexByte(ahead, '\n'); i >= 0 {
			return at + i
		}
		if at += len(ahead); quoted {
			if !endsInEscape(text[from:at]) {
				return at
			}
			at++
		}
	}
	return len(text)
}

// endsInEscape reports whether a text ends in a backslash that escapes the next byte.
func endsInEscape(text []byte) bool {
	return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1
}

// escapeAround returns where the string escape that an offset would cut begins,
// or else the offset.
func escapeAround(text []byte, at int) int {
	for from := at - 1; from >= max(0, at-len(`\u000`)); from-- {
		if text[from] != '\\' {
			continue
		}
		if _, size := stringEscape(text[from:]); !endsInEscape(text[:from]) && from+size > at {
			return from
		}
		break
	}
	return at
}

const esc = 0x1b

// colourSize returns the size of the terminal control sequence that starts text.
func colourSize(text []byte) int {
	if end := skipAny(text, 2, "0123456789;:?"); byteAt(text, 1) == '[' && isLetter(byteAt(text, end)) {
		return end + 1
	}
	return 0
}

func hasColour(text []byte) bool {
	for {
		i := bytes.IndexByte(text, esc)
		if i < 0 || colourSize(text[i:]) > 0 {
			return i >= 0
		}
		text = text[i+1:]
	}
}

var inBase64 = alnumAnd("-_+/")

// shortestBase64 is the size of 12 bytes in base64.
const shortestBase64 = 16

// base64At searches the base64 that starts at an offset, if it holds text, and
// returns its end. A match covers whole groups of four, and the placeholder is
// two such groups, so the rest still decodes.
func (s *scan) base64At(start int) (end int) {
	if !encodesText(s.text[start : start+shortestBase64]) {
		return start
	}
	end = skip(s.text, start, &inBase64)
	// The base64 command and MIME wrap at 76 columns, and OpenSSL at 64.
	width, gap := end-start, skipAny(s.text, end, "\r\n")-end
	digits := s.text[start:end:end]
	for size := width; (width == 76 || width == 64) && size == width && gap > 0 && skipAny(s.text, end, "\r\n") == end+gap; {
		next := skip(s.text, end+gap, &inBase64)
		if size = next - end - gap; size == 0 || size > width {
			break
		}
		digits, end = append(digits, s.text[end+gap:next]...), next
	}
	for _, m := range s.within(decodeBase64(digits)) {
		from, last := m.Start/3*4, min((m.End+2)/3*4, len(digits))-1
		m.Start, m.End, m.With = start+from+from/width*gap, start+last+last/width*gap+1, ""
		if m.End == end {
			m.End = skipAny(s.text, end, "=")
		}
		s.found = append(s.found, m)
	}
	return end
}

// decodeBase64 takes either alphabet, and returns what it can.
func decodeBase64(digits []byte) []byte {
	alphabet := base64.RawStdEncoding
	if bytes.ContainsAny(digits, "-_") {
		alphabet = base64.RawURLEncoding
	}
	decoded, _ := alphabet.AppendDecode(nil, digits)
	return decoded
}

// sextets holds one more than each digit's value, in either alphabet.
var sextets = func() (table [256]uint32) {
	const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	for i, c := range []byte(alphanumeric + "+/") {
		table[c] = uint32(i) + 1
	}
	table['-'], table['_'] = table['+'], table['/']
	return table
}()

// encodesText reports whether whole groups of base64 stand for ASCII text. Every
// long word comes here, and most fail in their first group.
func encodesText(digits []byte) bool {
	for ; len(digits) >= 4; digits = digits[4:] {
		var group uint32
		for _, c := range digits[:4] {
			if sextets[c] == 0 {
				return false
			}
			group = group<<6 | (sextets[c] - 1)
		}
		for _, c := range [...]byte{byte(group >> 16), byte(group >> 8), byte(group)} {
			if c > '~' || c < ' ' && !isAny(c, "\n\r\t") {
				return false
			}
		}
	}
	return true
}
