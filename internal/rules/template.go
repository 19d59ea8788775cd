package rules

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/provider"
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

// expand fills a provider's template from a violation and the pointer that it cites.
func (p *pass) expand(template string, s *violation, refusal *provider.Refusal, path string) string {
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
