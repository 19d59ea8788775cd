package wire

import (
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is a string that may still be in its JSON form. Most of a long history
// is never read, so unescaping waits until String is called.
type Text struct {
	value  string
	quoted bool
}

// Plain returns s as a Text.
func Plain(s string) Text { return Text{value: s} }

// Quoted returns the Text of a valid JSON string literal, quotes included.
func Quoted(literal string) Text { return Text{value: literal, quoted: true} }

// String returns the text, unescaped.
func (t Text) String() string {
	if !t.quoted {
		return t.value
	}
	if strings.IndexByte(t.value, '\\') < 0 {
		return t.value[1 : len(t.value)-1]
	}
	// The only error is a lone surrogate, which is replaced by U+FFFD.
	plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(t.value)), t.value)
	return unsafe.String(unsafe.SliceData(plain), len(plain))
}

// Source returns the text as it is held, without the cost of unescaping it.
// One client writes equal texts the same way, so this suits hashing.
func (t Text) Source() string {
	if t.quoted {
		return t.value[1 : len(t.value)-1]
	}
	return t.value
}

// Empty reports whether the text has no characters.
func (t Text) Empty() bool { return t.Source() == "" }

// Blank reports whether the text is empty or all white space.
func (t Text) Blank() bool {
	rest := strings.TrimSpace(t.Source())
	for t.quoted && len(rest) > 1 && rest[0] == '\\' {
		switch rest[1] {
		case 'n', 'r', 't', 'f':
			rest = strings.TrimSpace(rest[2:])
		case 'u':
			return strings.TrimSpace(t.String()) == ""
		default:
			return false
		}
	}
	return rest == ""
}

// Equal reports whether two texts hold the same characters.
func (t Text) Equal(other Text) bool { return t == other || t.String() == other.String() }

// AppendJSON appends the text as a JSON string.
func (t Text) AppendJSON(dst []byte) []byte {
	if t.quoted {
		return append(dst, t.value...)
	}
	if plainASCII(t.value) {
		return append(append(append(dst, '"'), t.value...), '"')
	}
	// The only error is invalid UTF-8, which is replaced by U+FFFD.
	dst, _ = jsontext.AppendQuote(dst, t.value)
	return dst
}

// MarshalJSON encodes the text as a JSON string.
func (t Text) MarshalJSON() ([]byte, error) { return t.AppendJSON(nil), nil }

// plainASCII spares the ids, keys and small deltas of a reply the encoder's set-up.
func plainASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
