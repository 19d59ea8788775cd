package rules

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// Excerpt shortens users' text to fit on one line of a finding. It removes
// secrets first, since a part of one cannot be recognised.
func Excerpt(text string) string {
	const most = 100
	size := len(text)
	if text = secret.Scrub(text); len(text) > most {
		text = fmt.Sprintf("%s… (%d bytes)", phrase.Prefix(text, most), size)
	}
	return phrase.Printable(text)
}

// Count writes a number with its noun: "1 call", "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// withArticle puts "a" or "an" before a role or a JSON type.
func withArticle(noun string) string {
	switch {
	case noun == "" || noun == "null":
		return noun
	case strings.IndexByte("aeio", noun[0]) >= 0:
		return "an " + noun
	}
	return "a " + noun
}

// CallLine shows a call on one line: its id, name and arguments.
func CallLine(call *wire.Part) string {
	line := Excerpt(call.Name) + " " + Excerpt(call.Text.String())
	if call.ID == "" {
		return line
	}
	return Excerpt(call.ID) + "  " + line
}

// maxRows bounds the rows of a table in a finding.
const maxRows = 12

// table lays out labelled rows under a heading, with the labels aligned.
type table struct {
	rows   [][2]string
	hidden int
}

func (t *table) add(label, text string) {
	if len(t.rows) == maxRows {
		t.hidden++
		return
	}
	t.rows = append(t.rows, [2]string{label, text})
}

func (t *table) under(format string, args ...any) string {
	width := 0
	for _, row := range t.rows {
		width = max(width, len(row[0]))
	}
	var b strings.Builder
	fmt.Fprintf(&b, format, args...)
	for _, row := range t.rows {
		fmt.Fprintf(&b, "\n  %-*s  %s", width, row[0], row[1])
	}
	if t.hidden > 0 {
		fmt.Fprintf(&b, "\n  and %d more", t.hidden)
	}
	return b.String()
}

// aroundDifference shortens two long texts to where they first differ.
func aroundDifference(a, b string) (_, _ string) {
	a, b = secret.Scrub(a), secret.Scrub(b)
	same := phrase.Shared(a, b)
	const lead = 40
	if same <= 2*lead {
		return Excerpt(a), Excerpt(b)
	}
	from := func(s string) string { return "…" + Excerpt(strings.ToValidUTF8(s[same-lead:], "")) }
	return from(a), from(b)
}

// ToolNames lists the tools that a request declares, for a message.
func ToolNames(req *wire.Request) []string {
	names := make([]string, len(req.Tools))
	for i, tool := range req.Tools {
		names[i] = strings.Clone(cmp.Or(tool.Name, tool.Type))
	}
	return names
}

// ListTools joins tools' names, for a message.
func ListTools(names []string) string {
	const most = 40
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return cmp.Or(phrase.Printable(strings.Join(names, ", ")), "no tools")
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
