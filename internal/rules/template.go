package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// vars are the values of a template's placeholders, by name.
type vars map[string]string

// placeholderGuide explains the templates, for the reference. Braces around
// anything else are the provider's own text.
const placeholderGuide = "In a provider's message, steptwo fills in the names in braces. Most say what they hold, as `{model}` does. These need an example:\n\n" +
	"| Placeholder | For a fault at `/messages/3/toolCalls/0` |\n|---|---|\n" +
	"| `{path}`, `{snake}` | `messages[3].toolCalls[0]`, `messages[3].tool_calls[0]` |\n" +
	"| `{dots}` | `messages.3.toolCalls.0` |\n" +
	"| `{members}` | `messages.4.member.toolCalls.1.member`, since Bedrock counts from 1 |\n" +
	"| `{parent}`, `{snakeParent}` | `messages.3.toolCalls`, `messages[3].tool_calls` |\n" +
	"| `{i}`, `{j}` | `3`, `0` |\n" +
	"| `{n}`, `{limit}` | The size that was sent, and the provider's limit |"

// expand fills a provider's template from a sighting and the pointer that it cites.
func (p *pass) expand(template string, s *sighting, refusal *provider.Refusal, path string) string {
	if !strings.Contains(template, "{") {
		return template
	}
	tokens := slices.Collect(jsontext.Pointer(path).Tokens())
	var indexes, bracketed, members []string
	for _, token := range tokens {
		if n, err := strconv.Atoi(token); err == nil {
			indexes = append(indexes, token)
			bracketed, members = append(bracketed, "["+token+"]"), append(members, strconv.Itoa(n+1), "member")
		} else {
			bracketed, members = append(bracketed, "."+token), append(members, token)
		}
	}
	indexes = append(indexes, "0", "0")
	var pairs []string
	for name, value := range s.vars {
		pairs = append(pairs, "{"+name+"}", value)
	}
	join := func(steps []string) string { return strings.TrimPrefix(strings.Join(steps, ""), ".") }
	parent := max(0, len(tokens)-1)
	pairs = append(pairs,
		"{name}", s.name, "{in}", s.in, "{n}", strconv.Itoa(s.size), "{model}", p.req.Model, "{limit}", strconv.Itoa(refusal.Limit),
		"{i}", indexes[0], "{j}", indexes[1], "{path}", join(bracketed), "{members}", strings.Join(members, "."),
		"{dots}", strings.Join(tokens, "."), "{parent}", strings.Join(tokens[:parent], "."),
		"{snake}", snakeCase(join(bracketed)), "{snakeParent}", snakeCase(join(bracketed[:parent])),
	)
	return strings.NewReplacer(pairs...).Replace(template)
}

func snakeCase(camel string) string {
	var b strings.Builder
	for _, r := range camel {
		if unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// step returns the JSON pointer of one member or index.
func step(token string) string { return string(jsontext.Pointer("").AppendToken(token)) }

// pointerTo returns the pointer to a string that lies within the value at an
// offset, under one of these keys: a call's id, for instance.
func (p *pass) pointerTo(at int, value string, keys ...string) string {
	dec := jsontext.NewDecoder(bytes.NewBuffer(p.req.Body[at:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := dec.ReadToken()
		if err != nil || dec.StackDepth() == 0 {
			return ""
		}
		const deepest = 2
		if _, length := dec.StackIndex(dec.StackDepth()); token.Kind() == '"' && length%2 == 0 && dec.StackDepth() <= deepest &&
			token.String() == value && slices.Contains(keys, dec.StackPointer().LastToken()) {
			return string(dec.StackPointer())
		}
	}
}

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
