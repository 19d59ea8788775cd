package cassettes

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/textfile"
)

// plainYAML reads the little of YAML that go-vcr and Save write, a line at a
// time, where the library goes by characters and takes most of a replayed
// test's time. At anything else, errors included, it returns no root and leaves
// the file to the library. FuzzPlainYAML holds the two to the same result.
//
// Lines are numbered as if skipped lines came first. Values share data's
// memory, so what is kept must be copied.
func plainYAML(data []byte, skipped int) *yaml.Node {
	if !bytes.HasSuffix(data, []byte("\n")) {
		return nil
	}
	r := &lineReader{rest: unsafe.String(unsafe.SliceData(data), len(data)), line: skipped}
	if r.advance(); r.indent == 0 && r.text == "---" {
		r.advance()
	}
	if r.indent != 0 {
		return nil
	}
	if root := r.block(0); r.indent < 0 && printable(data) == len(data) {
		return root
	}
	return nil
}

// printable returns the length of the start of data that is text whose only
// white space and line break, to YAML, are the space and "\n".
func printable(data []byte) int {
	for i := 0; i < len(data); i++ {
		// Eight bytes are all from ' ' to '~' if no sum or difference reaches a high bit.
		const ones = 0x0101010101010101
		for ; i+8 < len(data); i += 8 {
			if word := binary.LittleEndian.Uint64(data[i:]); (word|(word+ones)|(word-' '*ones))&(0x80*ones) != 0 {
				break
			}
		}
		if c := data[i]; c-' ' < 0x7f-' ' || c == '\n' {
			continue
		}
		c, size := utf8.DecodeRune(data[i:])
		if size == 1 || c < 0xa0 || c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff {
			return i
		}
		i += size - 1
	}
	return len(data)
}

// maxPlainNodes leaves a huge tree to the library, which counts before it builds.
const maxPlainNodes = textfile.MaxValues / 4

type lineReader struct {
	text   string // the current line, after its indent
	indent int    // -1 at the end
	line   int
	rest   string
	spare  []yaml.Node // allocated in batches
	nodes  int         // in the tree
}

func (r *lineReader) advance() {
	if r.rest == "" {
		r.text, r.indent = "", -1
		return
	}
	var whole string
	whole, r.rest, _ = strings.Cut(r.rest, "\n")
	r.text = strings.TrimLeft(whole, " ")
	r.indent = len(whole) - len(r.text)
	r.line++
}

func (r *lineReader) node(kind yaml.Kind, value string) *yaml.Node {
	if len(r.spare) == 0 {
		r.spare = make([]yaml.Node, 32)
	}
	n := &r.spare[0]
	r.spare = r.spare[1:]
	r.nodes++
	n.Kind, n.Value, n.Line = kind, value, r.line
	return n
}

// key returns the simple key that the line starts with, or "".
func (r *lineReader) key() string {
	i := 0
	for i < len(r.text) && i < 100 && inWord[r.text[i]] {
		i++
	}
	if rest := r.text[i:]; i == 0 || r.text[0] == '-' || rest != ":" && !strings.HasPrefix(rest, ": ") {
		return ""
	}
	return r.text[:i]
}

func (r *lineReader) atItem() bool { return strings.HasPrefix(r.text, "- ") }

// block reads the mapping or sequence that starts on the current line.
func (r *lineReader) block(depth int) *yaml.Node {
	if depth > 50 {
		return nil
	}
	indent := r.indent
	if r.atItem() {
		n := r.node(yaml.SequenceNode, "")
		for r.indent == indent && r.atItem() {
			r.text, r.indent = r.text[2:], indent+2
			var value *yaml.Node
			if r.key() != "" {
				value = r.block(depth + 1)
			} else {
				value = r.scalar(r.text, indent)
			}
			if value == nil || r.nodes > maxPlainNodes {
				return nil
			}
			n.Content = append(n.Content, value)
		}
		return n
	}
	n := r.node(yaml.MappingNode, "")
	for r.indent == indent {
		name := r.key()
		if name == "" {
			return nil
		}
		key := r.node(yaml.ScalarNode, name)
		var value *yaml.Node
		if len(r.text) > len(name)+1 {
			value = r.scalar(r.text[len(name)+2:], indent)
		} else if r.advance(); r.indent > indent || r.indent == indent && r.atItem() {
			value = r.block(depth + 1)
		}
		if value == nil || r.nodes > maxPlainNodes {
			return nil
		}
		n.Content = append(n.Content, key, value)
	}
	return n
}

// scalar reads a value that is s, the end of the current line, or that s opens.
func (r *lineReader) scalar(s string, parent int) *yaml.Node {
	n := r.node(yaml.ScalarNode, "")
	if rest, ok := strings.CutPrefix(s, "!!binary "); ok {
		s, n.Tag, n.Style = rest, "!!binary", yaml.TaggedStyle
	}
	var ok bool
	switch {
	case s == "|" || s == "|-" || s == "|+":
		n.Style |= yaml.LiteralStyle
		if n.Value, ok = r.literal(s[1:], parent); ok {
			return n
		}
	case s == "{}" && n.Tag == "":
		n.Kind, n.Style, ok = yaml.MappingNode, yaml.FlowStyle, true
	case s == "[]" && n.Tag == "":
		n.Kind, n.Style, ok = yaml.SequenceNode, yaml.FlowStyle, true
	case len(s) > 1 && s[0] == '\'' && s[len(s)-1] == '\'':
		s = s[1 : len(s)-1]
		n.Style |= yaml.SingleQuotedStyle
		n.Value = strings.ReplaceAll(s, "''", "'")
		ok = strings.Count(s, "'") == 2*(len(s)-len(n.Value))
	case len(s) > 1 && s[0] == '"' && s[len(s)-1] == '"':
		n.Style |= yaml.DoubleQuotedStyle
		n.Value, ok = unescapeYAML(s[1 : len(s)-1])
	case s != "" && (isAlnum(s[0]) || s[0] == '/' || len(s) > 1 && s[0] == '-' && isDigit(s[1])):
		n.Value = s
		ok = !hasSuffix(s, ":", " ") && !contains(s, ": ", " #")
	}
	if !ok {
		return nil
	}
	r.advance()
	return n
}

// unescapeYAML knows the escapes that YAML shares with Go.
func unescapeYAML(s string) (string, bool) {
	var out strings.Builder
	out.Grow(len(s))
	for {
		i := strings.IndexAny(s, `\"`)
		if i < 0 {
			out.WriteString(s)
			return out.String(), true
		}
		c, _, rest, err := strconv.UnquoteChar(s[i:], '"')
		if err != nil || isDigit(s[i+1]) { // YAML has no octal escapes
			return "", false
		}
		out.WriteString(s[:i])
		out.WriteRune(c)
		s = rest
	}
}

func (r *lineReader) literal(chomping string, parent int) (string, bool) {
	r.advance()
	indent := r.indent
	if indent <= parent || r.text == "" {
		return "", false
	}
	var out strings.Builder
	for ; r.indent >= indent || r.indent >= 0 && r.text == ""; r.advance() {
		out.WriteString(strings.Repeat(" ", max(r.indent-indent, 0)))
		out.WriteString(r.text)
		out.WriteByte('\n')
	}
	text := out.String()
	end := len(strings.TrimRight(text, "\n"))
	switch chomping {
	case "-":
		return text[:end], true
	case "":
		return text[:end+1], true
	}
	return text, true
}
