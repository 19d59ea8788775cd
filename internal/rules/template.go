package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/stub/wire"
)

// vars are the values of a template's placeholders, by name.
type vars map[string]string

// expand fills a provider's template. Besides a sighting's own vars it knows
//
//	{name} {model} {limit}
//	{i} {j}   the first and second index in the finding's path
//	{path}    that path as messages[3].content
//	{dots}    and as messages.3.content
//
// Braces around anything else are the provider's own text.
func (p *pass) expand(template string, s *sighting, stance *stance, path string) string {
	tokens := slices.Collect(jsontext.Pointer(path).Tokens())
	var indexes []string
	var bracketed strings.Builder
	for _, token := range tokens {
		if _, err := strconv.Atoi(token); err == nil {
			indexes = append(indexes, token)
			bracketed.WriteString("[" + token + "]")
		} else {
			bracketed.WriteString("." + token)
		}
	}
	indexes = append(indexes, "0", "0")
	var pairs []string
	for name, value := range s.vars {
		pairs = append(pairs, "{"+name+"}", value)
	}
	pairs = append(pairs,
		"{name}", s.name, "{model}", p.req.Model, "{limit}", strconv.Itoa(stance.limit),
		"{i}", indexes[0], "{j}", indexes[1],
		"{path}", strings.TrimPrefix(bracketed.String(), "."), "{dots}", strings.Join(tokens, "."),
	)
	return strings.NewReplacer(pairs...).Replace(template)
}

// Excerpt shortens users' text to fit on one line of a finding.
func Excerpt(text string) string {
	const most = 100
	if len(text) > most {
		end := most
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = fmt.Sprintf("%s… (%d bytes)", text[:end], len(text))
	}
	return wire.Printable(text)
}

// Count writes a number with its noun: "1 call", "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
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
