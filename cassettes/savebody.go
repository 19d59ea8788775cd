package cassettes

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"unicode/utf8"
)

// bodyIndent is that of a block's lines, under a message's "body".
const bodyIndent = "      "

// appendBody writes a body as a YAML value, in the most readable style that every
// reader gets right, without the final line break. Bodies are nearly all of a
// cassette, and the library takes half a second for each megabyte.
func appendBody(out, body []byte) []byte {
	plain := printable(body) == len(body) && (len(body) == 0 || body[0] > ' ')
	switch {
	case !plain && !utf8.Valid(body):
		return base64.StdEncoding.AppendEncode(append(out, "!!binary "...), body)
	case plain && !bytes.Contains(body, []byte("\n")):
		return appendSingleQuoted(out, body)
	case plain && !bytes.Contains(body, []byte(" \n")) && !bytes.HasSuffix(body, []byte(" ")): // editors strip those spaces
		return appendBlock(out, body)
	}
	return appendDoubleQuoted(out, body)
}

func appendSingleQuoted(out, text []byte) []byte {
	out = append(out, '\'')
	for part := range bytes.SplitSeq(text, []byte("'")) {
		out = append(append(out, part...), "''"...)
	}
	return out[:len(out)-1]
}

func appendBlock(out, text []byte) []byte {
	text, ended := bytes.CutSuffix(text, []byte("\n"))
	switch out = append(out, '|'); {
	case !ended:
		out = append(out, '-')
	case bytes.HasSuffix(text, []byte("\n")):
		out = append(out, '+')
	}
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		if out = append(out, '\n'); len(line) > 0 {
			out = append(append(out, bodyIndent...), line...)
		}
	}
	return out
}

var yamlEscapes = [256]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func appendDoubleQuoted(out, text []byte) []byte {
	out = append(out, '"')
	for len(text) > 0 {
		start, end := 0, printable(text)
		for i, c := range text[:end] {
			if yamlEscapes[c] != "" {
				out, start = append(append(out, text[start:i]...), yamlEscapes[c]...), i+1
			}
		}
		out = append(out, text[start:end]...)
		c, size := utf8.DecodeRune(text[end:])
		if size == 1 && yamlEscapes[c] != "" {
			out = append(out, yamlEscapes[c]...)
		} else if size > 0 {
			out = fmt.Appendf(out, `\u%04X`, c)
		}
		text = text[end+size:]
	}
	return append(out, '"')
}
