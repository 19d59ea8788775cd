package cassettes

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/internal/values"
)

// A move replaces one spelling of a value. nested is the replacement inside JSON
// that is itself in a string, as a call's arguments are.
type move struct{ from, to, nested string }

// moves are in the order in which they are tried: the longest first.
type moves []move

// escapers are the ways in which JSON's writers spell a text.
var escapers = []func(string) string{
	escaped,
	func(text string) string {
		var ascii strings.Builder
		for _, unit := range utf16.Encode([]rune(escaped(text))) {
			if unit < utf8.RuneSelf {
				ascii.WriteByte(byte(unit))
			} else {
				fmt.Fprintf(&ascii, `\u%04x`, unit)
			}
		}
		return ascii.String()
	},
	func(text string) string {
		return strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`).Replace(escaped(text))
	},
	func(text string) string { return strings.ReplaceAll(escaped(text), "/", `\/`) },
}

func escaped(text string) string {
	quoted := (&jsontree.Writer{}).Str(text).Buf
	return string(quoted[1 : len(quoted)-1])
}

// add adds each spelling of a value that no earlier move has.
func (all moves) add(from, to string) moves {
	if isPath(from) && isPath(to) {
		from, to = strings.TrimRight(from, `/\`), strings.TrimRight(to, `/\`)
	}
	if len(from) < values.Least {
		return all
	}
	add := func(m move) {
		if !slices.ContainsFunc(all, func(known move) bool { return known.from == m.from }) {
			all = append(all, m)
		}
	}
	for _, outer := range escapers {
		add(move{outer(from), outer(to), outer(escaped(to))})
	}
	for _, outer := range escapers {
		for _, inner := range escapers {
			add(move{outer(inner(from)), outer(inner(to)), outer(inner(to))})
		}
	}
	slices.SortStableFunc(all, func(a, b move) int { return len(b.from) - len(a.from) })
	return all
}

func (all moves) apply(in Interaction) Interaction {
	edits := func(text []byte, framed bool) (edits []edit) {
		for _, m := range all.search(text, framed) {
			edits = append(edits, edit{m.Start, m.End, m.With})
		}
		return ordered(edits)
	}
	in.Request.Body = editBody(in.Request.Body, nil, edits)
	in.Response.edit(func(ends []int) []byte { return editBody(in.Response.Body, ends, edits) })
	return in
}

// search finds the values in a body, and across the fragments of its stream.
func (all moves) search(body []byte, framed bool) []secret.Match {
	found := all.find(body)
	var streamed [][]namedValue
	if !bytes.HasPrefix(body, []byte("{")) || bytes.Contains(body, []byte("}\n{")) {
		streamed = lanes(body)
	}
	var spread []secret.Match
	var passed []namedValue
	for _, pieces := range streamed {
		if name := string(pieces[0].name); framed && name == "bytes" {
			spread = append(spread, searchWrapped(body, pieces, func(events []byte) []secret.Match { return all.search(events, false) })...)
		} else if pieces = slices.DeleteFunc(pieces, func(p namedValue) bool { return !isFragment(body, p) }); len(pieces) > 1 {
			// The joined text decides: a piece may end with the start of a longer path.
			spread, passed = append(spread, searchJoined(body, pieces, all.find)...), append(passed, pieces...)
		}
	}
	if len(found) > 0 {
		for field := range namedValues(body) {
			if name := string(field.name); name == "role" || name == "type" || isSigned(body, field) {
				passed = append(passed, field)
			}
		}
	}
	slices.SortFunc(passed, func(a, b namedValue) int { return a.start - b.start })
	return append(spread, slices.DeleteFunc(found, func(m secret.Match) bool {
		i, _ := slices.BinarySearchFunc(passed, m.Start+1, func(p namedValue, at int) int { return cmp.Compare(p.start, at) })
		return i > 0 && m.Start < passed[i-1].end
	})...)
}

// isSigned reports whether a field is Claude's thinking, on its own API or on
// Bedrock's. A provider refuses reasoning that differs from what it signed.
func isSigned(body []byte, field namedValue) bool {
	if name := string(field.name); name != "text" {
		return name == "thinking"
	}
	key := bytes.TrimRight(body[:max(0, bytes.LastIndexByte(body[:field.start], '{'))], ": ")
	return bytes.HasSuffix(key, []byte(`"reasoningText"`)) || bytes.HasSuffix(key, []byte(`"reasoningContent"`))
}

// isFragment reports whether a field is one that a stream's next event continues.
func isFragment(body []byte, field namedValue) bool {
	switch string(field.name) {
	case "content", "text", "arguments", "partial_json", "delta", "input", "stringValue", "reasoning", "reasoning_content", "tool_plan":
		// Gemini and Ollama send whole arguments, whose keys may be any of these.
		event := body[bytes.LastIndexByte(body[:field.start], '\n')+1 : field.start]
		return !isSigned(body, field) && !bytes.Contains(event, []byte(`"args":`)) && !bytes.Contains(event, []byte(`"arguments":{`))
	}
	return false
}

// find returns the places in JSON text where a value stands whole.
func (all moves) find(text []byte) (found []secret.Match) {
	for _, m := range all {
		for at := 0; ; {
			i := bytes.Index(text[at:], []byte(m.from))
			if i < 0 {
				break
			}
			start := at + i
			if at = start + len(m.from); continuesWord(text[:start], m.from) || wordGoesOn(m.from, text[at:]) {
				continue
			}
			with := m.to
			if with == "" && !bytes.HasPrefix(text[at:], []byte("/")) {
				with = "/" // the root, whose slash was trimmed
			} else if m.nested != with && holdsJSON.Match(enclosingString(text, start)) {
				with = m.nested
			}
			found = append(found, secret.Match{Start: start, End: at, Kind: kindRest, With: with})
		}
	}
	// Of those that overlap, the first stays, and of those that start together the longest.
	slices.SortStableFunc(found, func(a, b secret.Match) int { return a.Start - b.Start })
	end := 0
	return slices.DeleteFunc(found, func(m secret.Match) bool {
		overlaps := m.Start < end
		if !overlaps {
			end = m.End
		}
		return overlaps
	})
}

func isWordByte(c byte) bool { return c == '_' || isAlnum(c) }

var endsInEscape = regexp.MustCompile(`\\(?:[nrt]|u[0-9a-fA-F]{4})$`)

// continuesWord reports whether a value is only the end of a longer word or path, as /app is of /srv/app.
func continuesWord(before []byte, value string) bool {
	if len(before) == 0 {
		return false
	}
	last, path := before[len(before)-1], value[0] == '/' || value[0] == '\\'
	if !isWordByte(last) {
		return path && (last == '.' || last == '~' || last == '\\')
	}
	return (path || isWordByte(value[0])) && !endsInEscape.Match(before[max(0, len(before)-len(`\u0000`)):])
}

// wordGoesOn reports whether a value is only the start of a longer word or
// name, as /app is of /app-2 and /app.js, or is a key of an object.
func wordGoesOn(value string, after []byte) bool {
	if len(after) == 0 || !isWordByte(value[len(value)-1]) {
		return false
	} else if strings.ContainsAny(value, `/\`) {
		return isWordByte(after[0]) || len(after) > 1 && (after[0] == '-' || after[0] == '.') && isWordByte(after[1])
	}
	return isWordByte(after[0]) || bytes.HasPrefix(after, []byte(`":`))
}

var holdsJSON = regexp.MustCompile(`^[\[{](?:[\[{ ]|\\[nrt])*\\"`)

// enclosingString returns the start of the JSON string that holds an offset.
func enclosingString(text []byte, at int) []byte {
	for end := at; ; {
		quote := bytes.LastIndexByte(text[:end], '"')
		if quote < 0 || (quote-len(bytes.TrimRight(text[:quote], `\`)))%2 == 0 {
			return text[quote+1 : at]
		}
		end = quote
	}
}
