package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
)

// What the page keeps of a request.
const (
	maxExcerpts = 10
	// neighbours is how many values are shown on each side of the way to a finding.
	neighbours  = 1
	markedLines = 24
	previewText = 160
)

// An excerptLine is a line of a request's JSON.
type excerptLine struct {
	Depth int    `json:"depth,omitempty"`
	Text  string `json:"text"`
	// Marked is set inside the value that a finding points at, and Open on
	// the objects and arrays that lead to it.
	Marked bool `json:"marked,omitempty"`
	Open   bool `json:"open,omitempty"`
}

func findingsOf(e *stub.Exchange, q quoter) (findings []pageFinding) {
	for _, finding := range e.Findings {
		findings = append(findings, pageFinding{Finding: finding})
	}
	if len(findings) == 0 || e.Request == nil {
		return findings
	}
	doc, err := jsontree.Parse([]byte(q.Scrub(string(e.Request.Body))))
	if err != nil {
		return findings
	}
	defer doc.Release()
	for i := range findings[:min(len(findings), maxExcerpts)] {
		if path := findings[i].Path; path != "" {
			var x excerpt
			x.descend(doc.Root(), "", slices.Collect(jsontext.Pointer(path).Tokens()), 0)
			findings[i].Excerpt = x.lines
		}
	}
	return findings
}

// An excerpt is a request folded up, but for the way to one value.
type excerpt struct {
	lines  []excerptLine
	marked int
}

type child struct {
	// token names it in a JSON pointer, and label in the text.
	token, label string
	node         jsontree.Node
}

func childrenOf(node jsontree.Node) (children []child) {
	for key, value := range node.Members() {
		children = append(children, child{key, `"` + short(key) + `": `, value})
	}
	for item := range node.Items() {
		children = append(children, child{token: strconv.Itoa(len(children)), node: item})
	}
	return children
}

func brackets(node jsontree.Node) (opening, closing string) {
	raw := node.Raw()
	return raw[:1], raw[len(raw)-1:]
}

// descend marks the deepest value of the path that exists.
func (x *excerpt) descend(node jsontree.Node, label string, path []string, depth int) {
	children, at := childrenOf(node), -1
	for i := 0; len(path) > 0 && i < len(children); i++ {
		if children[i].token == path[0] {
			at = i
		}
	}
	if at < 0 {
		x.mark(node, label, depth)
		return
	}
	opening, closing := brackets(node)
	x.lines = append(x.lines, excerptLine{Depth: depth, Text: label + opening, Open: true})
	from, to := max(0, at-neighbours), min(len(children), at+neighbours+1)
	x.gap(from, depth+1, false)
	for i, c := range children[from:to] {
		if from+i == at {
			x.descend(c.node, c.label, path[1:], depth+1)
		} else {
			x.lines = append(x.lines, excerptLine{Depth: depth + 1, Text: c.label + preview(c.node, previewText)})
		}
	}
	x.gap(len(children)-to, depth+1, false)
	x.lines = append(x.lines, excerptLine{Depth: depth, Text: closing, Open: true})
}

func (x *excerpt) mark(node jsontree.Node, label string, depth int) {
	line := func(text string) {
		x.marked++
		x.lines = append(x.lines, excerptLine{Depth: depth, Text: text, Marked: true})
	}
	children := childrenOf(node)
	if len(children) == 0 || x.marked >= markedLines || x.marked > 0 && len(node.Raw()) <= previewText/2 {
		line(label + preview(node, briefText))
		return
	}
	opening, closing := brackets(node)
	line(label + opening)
	for i, c := range children {
		if x.marked >= markedLines {
			x.gap(len(children)-i, depth+1, true)
			break
		}
		x.mark(c.node, c.label, depth+1)
	}
	line(closing)
}

func (x *excerpt) gap(count, depth int, marked bool) {
	if count > 0 {
		x.lines = append(x.lines, excerptLine{Depth: depth, Text: "… " + rules.Count(count, "more value"), Marked: marked})
	}
}

// preview returns the start of a value on one line.
func preview(node jsontree.Node, most int) string {
	start := clip(node.Raw(), most)
	lines := strings.Split(start.Text, "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	if start.More > 0 {
		lines = append(lines, "…")
	}
	return strings.Join(lines, " ")
}
