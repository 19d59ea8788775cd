package jsontree

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The scanner is our own, since a request is mostly long texts, and reading them is
// most of what a server does. Libraries that check every escape go byte by byte, and
// those that do better skip checks or give no offsets. FuzzParse holds it to encoding/json.
//
// Each function takes the offset at which something starts, and returns the offset
// after it, or invalid.
const invalid = -1

// maxDepth is the standard library's limit on nesting.
const maxDepth = 10000

// value checks one. Unless it is inside an opaque object, it completes e and adds it to the index.
func (d *Doc) value(e entry, at, depth int, indexed bool) (end int) {
	text, place := d.source, len(d.entries)
	if at >= len(text) {
		return invalid
	}
	if indexed {
		if place == MaxValues {
			return invalid
		} else if place < len(d.earlier) && d.earlier[place].end < d.shared {
			// The same bytes gave the same entries. The byte after a number says where it ends.
			d.entries = append(d.entries, d.earlier[place:d.earlier[place].next]...)
			return int(d.earlier[place].end)
		}
		e.start, e.first = int32(at), text[at]
		d.entries = append(d.entries, e)
	}
	switch first := text[at]; first {
	case '"':
		end, _ = endOfString(text, at)
	case '{', '[':
		opaque := first == '{' && e.keyEnd > 0 && slices.Contains(d.opaque, text[e.keyStart+1:e.keyEnd-1])
		end = d.container(at, depth+1, indexed && !opaque)
	case 't':
		end = endOfWord(text, at, "true")
	case 'f':
		end = endOfWord(text, at, "false")
	case 'n':
		end = endOfWord(text, at, "null")
	default:
		end = endOfNumber(text, at)
	}
	if indexed {
		d.entries[place].end, d.entries[place].next = int32(end), int32(len(d.entries))
	}
	return end
}

func (d *Doc) container(at, depth int, indexed bool) int {
	text := d.source
	closer := text[at] + ']' - '['
	if at = skipSpace(text, at+1); depth > maxDepth {
		return invalid
	} else if is(text, at, closer) {
		return at + 1
	}
	for {
		var e entry
		if closer == '}' {
			if !is(text, at, '"') {
				return invalid
			}
			end, escaped := endOfString(text, at)
			if end == invalid {
				return invalid
			}
			e.keyStart, e.keyEnd, e.escapedKey = int32(at), int32(end), escaped
			if at = skipSpace(text, end); !is(text, at, ':') {
				return invalid
			}
			at = skipSpace(text, at+1)
		}
		if at = d.value(e, at, depth, indexed); at == invalid {
			return invalid
		}
		if at = skipSpace(text, at); is(text, at, closer) {
			return at + 1
		} else if !is(text, at, ',') {
			return invalid
		}
		at = skipSpace(text, at+1)
	}
}

func is(text string, at int, c byte) bool { return at < len(text) && text[at] == c }

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}

func endOfWord(text string, at int, word string) int {
	if end := at + len(word); end <= len(text) && text[at:end] == word {
		return end
	}
	return invalid
}

func endOfNumber(text string, at int) int {
	if is(text, at, '-') {
		at++
	}
	if is(text, at, '0') {
		at++
	} else {
		at = endOfDigits(text, at)
	}
	if at != invalid && is(text, at, '.') {
		at = endOfDigits(text, at+1)
	}
	if at != invalid && (is(text, at, 'e') || is(text, at, 'E')) {
		if at++; is(text, at, '+') || is(text, at, '-') {
			at++
		}
		at = endOfDigits(text, at)
	}
	return at
}

func endOfDigits(text string, start int) int {
	at := start
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}

// special sets the high bit of the first of eight bytes that is a quote, a backslash
// or a control character. It may set those of later bytes too.
func special(word uint64) uint64 {
	const each = 0x0101010101010101
	// With its second bit flipped, a quote is the one byte above the control characters.
	return (((word ^ each*2) - each*0x21) | ((word ^ each*'\\') - each)) &^ word & (each * 0x80)
}

var (
	shortEscape = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}
	hexDigit    = [256]bool{
		'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
		'a': true, 'b': true, 'c': true, 'd': true, 'e': true, 'f': true, 'A': true, 'B': true, 'C': true, 'D': true, 'E': true, 'F': true,
	}
)

func endOfString(text string, at int) (end int, escaped bool) {
	data := Bytes(text)
	for at++; at < len(data); {
		for ; at+16 <= len(data); at += 16 {
			pair := data[at : at+16]
			low, high := special(binary.LittleEndian.Uint64(pair)), special(binary.LittleEndian.Uint64(pair[8:]))
			if low|high != 0 {
				first := bits.TrailingZeros64(low)
				if low == 0 {
					first += bits.TrailingZeros64(high)
				}
				at += first / 8
				break
			}
		}
		if at == len(data) {
			break
		}
		switch c, rest := data[at], data[at+1:]; {
		case c == '"':
			return at + 1, escaped
		case c != '\\' && c >= ' ':
			at++
		case c != '\\' || len(rest) == 0:
			return invalid, false
		case shortEscape[rest[0]]:
			at, escaped = at+2, true
		case len(rest) > 4 && rest[0] == 'u' && hexDigit[rest[1]] && hexDigit[rest[2]] && hexDigit[rest[3]] && hexDigit[rest[4]]:
			at, escaped = at+6, true
		default:
			return invalid, false
		}
	}
	return invalid, false
}
