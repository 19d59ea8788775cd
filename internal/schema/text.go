package schema

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	// The newline is followed by a comment, should a shell ever see this.
	unicodeText = " Zürich 東京 🌍 \"quoted\" back\\slash\n# café"
	longBytes   = 64 << 10
	// slotStride keeps two strings of one kind apart, as in "from" and "to".
	slotStride = 5
)

// textRules are the constraints on a string.
type textRules struct {
	least, most int
	match       []*regexp.Regexp
	avoid       []*regexp.Regexp
	unreadable  string // a pattern that cannot be tested
}

func rulesOf(all conjunction, work *budget) (r textRules) {
	r.least, r.most = all.counts(func(s *jsonschema.Schema) (int, int) { return s.MinLength, s.MaxLength })
	for _, s := range all {
		if s.Pattern != nil {
			r.match = append(r.match, s.Pattern)
		}
		if pattern := notesOf(s).pattern; pattern != "" {
			match, avoid, ok := splitLookaheads(pattern, work)
			if r.match, r.avoid = append(r.match, match...), append(r.avoid, avoid...); !ok {
				r.unreadable = pattern
			}
		}
	}
	return r
}

func (r textRules) allow(text string) bool {
	length := utf8.RuneCountInString(text)
	return r.least <= length && length <= r.most &&
		!slices.ContainsFunc(r.match, func(re *regexp.Regexp) bool { return !re.MatchString(text) }) &&
		!slices.ContainsFunc(r.avoid, func(re *regexp.Regexp) bool { return re.MatchString(text) })
}

func stringSchema(pattern *regexp.Regexp) *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string"}, Pattern: pattern, MinLength: -1, MaxLength: -1}
}

func (g *generator) text(all conjunction, at site) (any, *fault) {
	rules := rulesOf(all, &g.work)
	switch {
	case rules.least > maxExampleBytes:
		return nil, tooLarge
	case rules.least > rules.most:
		return nil, faultf("minLength is above maxLength")
	}
	index, byFormat := kindOf(all.format(), at.name)
	kind := &textKinds[index]
	offset := g.texts[index] * slotStride
	g.texts[index]++
	g.varied++

	value, f := g.flavouredText(rules, kind, at.n+offset), (*fault)(nil)
	if value == nil {
		value, f = g.preferSamples(all, at.n,
			func(sample any) bool {
				text, _ := sample.(string)
				return text != "" && rules.allow(text) && kind.use != acted && !soundsDestructive(text) && !strings.Contains(text, "://")
			},
			func(n int) (any, *fault) {
				// A pattern beside a format usually spells out that format.
				if rules.unreadable != "" && !byFormat {
					return nil, faultf("cannot generate text for the pattern %s", rules.unreadable)
				}
				return g.invent(rules, kind, n+offset)
			})
	}
	text, _ := value.(string)
	g.bytes += len(text)
	return value, f
}

// flavouredText returns nil unless the flavour is wanted and can go here.
func (g *generator) flavouredText(rules textRules, kind *textKind, i int) any {
	if g.placed || kind.use != free || rules.unreadable != "" {
		return nil
	}
	var extra string
	switch g.flavour {
	case Unicode:
		extra = unicodeText
	case RepeatedDigits:
		extra = " 10000"
	case Long:
		// Numbered words show a piece that is dropped, repeated or moved.
		long := make([]byte, 0, longBytes+64)
		for j := 0; len(long) <= longBytes; j++ {
			long = append(append(long, ' '), word(j)...)
		}
		extra = string(long)
	default:
		return nil
	}
	for _, text := range []string{kind.nth(i, "") + extra, strconv.Itoa(i) + extra} {
		if text += padding(text, rules.least); rules.allow(text) {
			g.placed = true
			return text
		}
	}
	return nil
}

func padding(text string, length int) string {
	return strings.Repeat("x", max(0, length-utf8.RuneCountInString(text)))
}

// invent returns the ith string of a kind, or failing that any allowed string.
// Nothing is cut to fit: a shortened host or command could be a real one.
func (g *generator) invent(rules textRules, kind *textKind, i int) (any, *fault) {
	plausible := kind.nth(i, "")
	candidates := []string{kind.nth(i, padding(plausible, rules.least))}
	if len(rules.match) > 0 {
		candidates = append(candidates, "/"+plausible)
		if kind.use == free {
			for _, format := range []string{"uri", "email", "date", "date-time", "uuid"} {
				index, _ := kindOf(format, "")
				candidates = append(candidates, textKinds[index].nth(i, ""))
			}
		}
	} else {
		digits := strconv.Itoa(i)
		digits = digits[max(0, len(digits)-rules.most):]
		candidates = append(candidates, word(i)+padding(word(i), rules.least), padding(digits, rules.least)+digits)
	}
	if j := slices.IndexFunc(candidates, rules.allow); j >= 0 {
		return candidates[j], nil
	}
	if len(rules.match) == 0 {
		return nil, faultf("cannot generate text of the length required")
	}
	if text, ok := fromPatterns(rules, i, &g.work); ok {
		return text, nil
	}
	return nil, faultf("cannot generate text for the pattern %s", rules.match[0])
}
