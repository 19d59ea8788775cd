package textfile

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// FirstComment returns the line of a comment in a YAML file, compressed or not, or
// 0 if there is none. Only a parser can tell one from a "#" inside a text.
func FirstComment(data []byte) int {
	data = withoutQuotedLines(data)
	start := bytes.TrimSpace(data)
	has := func(mark string) bool { return bytes.Contains(data, []byte(mark)) }
	if !opensWith(start, "#") && !slices.ContainsFunc([]string{" #", "\t#", "\n#"}, has) {
		return 0
	}
	comments := map[string]bool{}
	var collect func(*yaml.Node)
	collect = func(n *yaml.Node) {
		for comment := range strings.Lines(n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment) {
			if comment = strings.TrimSpace(comment); comment != "" {
				comments[comment] = true
			}
		}
		for _, child := range n.Content {
			collect(child)
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break
		}
		collect(&document)
	}
	// The parser does not say where a comment was.
	number := 0
	for line := range bytes.Lines(data) {
		number++
		line = bytes.TrimSpace(line)
		for at, c := range line {
			if c == '#' && comments[string(line[at:])] {
				return number
			}
		}
	}
	return min(len(comments), 1)
}

var quotedValue = regexp.MustCompile(`^ *\w+: '`)

// withoutQuotedLines returns a YAML file's text with each long value emptied that
// is quoted on one line. Those are most of a cassette, and the parser is slow.
// It returns nothing for JSON, or for a file that cannot be read.
func withoutQuotedLines(file []byte) (short []byte) {
	const long, most = 1 << 10, 1 << 30
	if opensWith(file, "{[") { // spare reading its one long line
		return nil
	}
	text, err := Uncompressed(bytes.NewReader(file))
	if err != nil {
		return nil
	}
	lines := Lines(io.LimitReader(text, most), most)
	for begun := false; lines.Scan(); short = append(short, '\n') {
		line := lines.Bytes()
		if start := bytes.TrimSpace(line); !begun && opensWith(start, "{[") {
			return nil
		} else if len(start) > 0 {
			begun = true
		}
		if key := quotedValue.Find(line); key != nil && len(line) > long {
			// Within the quotes, each is doubled.
			value, closed := bytes.CutSuffix(line[len(key):], []byte("'"))
			if closed && bytes.Count(value, []byte("'")) == 2*bytes.Count(value, []byte("''")) {
				line = append(key, '\'')
			}
		}
		short = append(short, line...)
	}
	return short
}
