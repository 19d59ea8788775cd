package textfile

import (
	"bytes"
	"fmt"
)

// MaxValues bounds the keys and values of a YAML or JSON file that is read as
// one tree, where each takes some 200 bytes however short it is.
const MaxValues = 1_500_000

// ErrTooManyValues is the error for a file past MaxValues.
var ErrTooManyValues = fmt.Errorf("more than the limit of %d keys and values; split the file", MaxValues)

// CheckValues estimates the size of a YAML document's tree, since the library
// has no limit of its own. What texts hold does not count.
func CheckValues(data []byte) error {
	if len(data) > MaxValues && countValues(data) > MaxValues {
		return ErrTooManyValues
	}
	return nil
}

func countValues(data []byte) (n int) {
	// Lines that are indented beyond textIndent go on with a text.
	textIndent := len(data)
	for len(data) > 0 && n <= MaxValues {
		line, rest, _ := bytes.Cut(data, []byte("\n"))
		value := bytes.TrimLeft(line, " \t\r")
		if len(line)-len(value) > textIndent || len(value) == 0 || value[0] == '#' {
			data = rest
			continue
		}
		textIndent = len(line) - len(value)
		for ; bytes.HasPrefix(value, []byte("- ")); value = value[2:] {
			textIndent = len(line) - len(value)
			n++
		}
		if _, after, isKey := bytes.Cut(value, []byte(": ")); isKey && !opensWith(value, `[{"'`) {
			textIndent, value = len(line)-len(value), after
			n += 2
		} else if bytes.HasSuffix(bytes.TrimSpace(value), []byte(":")) {
			value = nil
			n += 2
		}
		for value = bytes.TrimLeft(value, " \r"); opensWith(value, "&!"); {
			_, value, _ = bytes.Cut(value, []byte(" "))
		}
		if opensWith(value, "[{") {
			inner, after := countFlow(data[len(line)-len(value):])
			n, rest = n+inner, after
		}
		if len(value) == 0 || opensWith(value, "#") {
			textIndent = len(data)
		}
		data = rest
	}
	return n
}

func opensWith(text []byte, marks string) bool {
	return len(text) > 0 && bytes.ContainsAny(text[:1], marks)
}

// countFlow counts to the end of the bracket that opens data.
func countFlow(data []byte) (n int, rest []byte) {
	var quote byte
	for i, depth := 0, 0; i < len(data) && n <= MaxValues; i++ {
		switch c := data[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == ',' || c == ':':
			n++
		case c == '[' || c == '{':
			n, depth = n+1, depth+1
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return n, data[i+1:]
			}
		}
	}
	return n, nil
}
