package conversation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var escape = regexp.MustCompile(`\\+(u[0-9a-fA-F]{4}|[nrt])`)

// words returns a text's words in lower case, each between spaces, so that the
// text can be found again inside JSON, a template or another language's quotes.
// With steady set it leaves out clocks, dates and ids: words of four digits or more.
func words(text string, steady bool) string {
	if strings.Contains(text, `\`) {
		text = escape.ReplaceAllStringFunc(text, func(s string) string {
			code, _ := strconv.ParseUint(s[max(0, len(s)-4):], 16, 16)
			return string(rune(code))
		})
	}
	var b strings.Builder
	b.WriteByte(' ')
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != ':' }) {
		digits := 0
		for i := 0; steady && i < len(word); i++ {
			if '0' <= word[i] && word[i] <= '9' {
				digits++
			}
		}
		for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == ':' }) {
			if digits < 4 {
				b.WriteString(strings.ToLower(piece))
				b.WriteByte(' ')
			}
		}
	}
	return b.String()
}

func longest(list []string) (most string) {
	for _, item := range list {
		if len(item) > len(most) {
			most = item
		}
	}
	return most
}

// longestWord returns a run of a text that no JSON encoder would escape.
func longestWord(text string) string {
	const reach = 200
	return longest(strings.FieldsFunc(text[:min(len(text), reach)], func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
	}))
}

// A passage is the words of some texts, in which others are looked for.
type passage struct{ words string }

func passageOf(parts []*wire.Part) *passage {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(words(part.Text.String(), true))
	}
	return &passage{b.String()}
}

func (p *passage) holdsText(text string) bool {
	return strings.Contains(p.words, words(text, true))
}

var (
	// A sentence also ends where a tag or a bracketed label does.
	sentenceEnd = regexp.MustCompile(`[.?!]\s|[\n\]。？！]|<[^<>\n]*>`)
	tagged      = regexp.MustCompile(`(?s)^\s*(<.*>|\[.*\])\s*$`)
)

// holds reports whether the passage has a text, or a sentence of it. Loops put
// changing context around the user's words, and take it away again.
func (p *passage) holds(part *wire.Part) bool {
	text := part.Text.String()
	return p.holdsText(text) || slices.ContainsFunc(sentenceEnd.Split(text, maxScanned), func(sentence string) bool {
		const least = 8
		said := words(sentence, true)
		return len(said) >= least && strings.Contains(p.words, said)
	})
}

// holdsMost reports whether the passage has four in five of a text's words.
func (p *passage) holdsMost(part *wire.Part) bool {
	all := strings.Fields(words(part.Text.String(), true))
	all = all[:min(len(all), maxScanned)]
	size := len(all)
	return 5*len(slices.DeleteFunc(all, func(word string) bool { return strings.Contains(p.words, " "+word+" ") })) <= size
}

// holdsCall reports whether the passage has a call's name, and how each of its texts begins.
func (p *passage) holdsCall(call *wire.Part) bool {
	return p.holdsText(call.Name) && !slices.ContainsFunc(jsontree.Strings(call.Text.String()), func(value string) bool {
		const opening = 24
		said := words(value, true)
		return !strings.Contains(p.words, said[:min(len(said), opening)])
	})
}

// Question returns the text of a prompt that is likeliest to be the user's own:
// the last that is not wholly inside tags. It is nil for an empty prompt.
func Question(prompt []*wire.Part) *wire.Part {
	for _, part := range slices.Backward(prompt) {
		if !tagged.MatchString(part.Text.String()) {
			return part
		}
	}
	if len(prompt) == 0 {
		return nil
	}
	return prompt[len(prompt)-1]
}

// sameTask reports whether a prompt asks again what another did, apart from
// clocks and anything added.
func sameTask(task, prompt []*wire.Part) bool {
	return len(task) > 0 && passageOf(prompt).holdsText(Question(task).Text.String())
}
