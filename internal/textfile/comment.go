package textfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// FirstComment returns the line of a comment in a YAML file, gzipped or not, or
// 0 if there is none. Only a parser can tell one from a "#" inside a text.
func FirstComment(data []byte) int {
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(unzipped, 1<<30))
	}
	data, err := Decode(data)
	start := bytes.TrimSpace(data)
	has := func(mark string) bool { return bytes.Contains(data, []byte(mark)) }
	if err != nil || opensWith(start, "{[") || !opensWith(start, "#") && !slices.ContainsFunc([]string{" #", "\t#", "\n#", "\r#"}, has) {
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
	if !has("\n") {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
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
