package schema

import (
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(?:u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|.)`)
})

// compilePattern compiles a pattern written for JavaScript, which spells code
// points differently, if its size is within the budget.
func compilePattern(pattern string, room *budget) (*regexp.Regexp, error) {
	if len(pattern) > int(*room) {
		return nil, errLimit
	}
	if strings.Contains(pattern, `\u`) {
		pattern = escapes().ReplaceAllStringFunc(pattern, func(escape string) string {
			if digits, ok := strings.CutPrefix(escape, `\u`); ok {
				return `\x{` + strings.Trim(digits, "{}") + `}`
			}
			return escape
		})
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if !room.spend(patternSize(tree)) {
		return nil, errLimit
	}
	return regexp.Compile(pattern)
}

// patternSize estimates instructions, since counted repeats are written out.
func patternSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += patternSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}

func propertyPatterns(s *jsonschema.Schema) []*regexp.Regexp {
	if len(s.PatternProperties) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(s.PatternProperties), func(a, b *regexp.Regexp) int {
		return strings.Compare(a.String(), b.String())
	})
}

// splitLookaheads turns a pattern that opens with lookaheads, as most with any
// do, into patterns to match and to avoid which together imply it.
func splitLookaheads(pattern string, work *budget) (match, avoid []*regexp.Regexp, ok bool) {
	rest := strings.TrimPrefix(pattern, "^")
	for strings.HasPrefix(rest, "(?=") || strings.HasPrefix(rest, "(?!") {
		end := groupEnd(rest)
		re, err := compilePattern("^(?:"+rest[len("(?="):end], work)
		if err != nil {
			return nil, nil, false
		}
		if rest[2] == '=' {
			match = append(match, re)
		} else {
			avoid = append(avoid, re)
		}
		rest = rest[end:]
	}
	re, err := compilePattern("^(?:"+rest+")", work)
	if err != nil {
		return nil, nil, false
	}
	return slices.Insert(match, 0, re), avoid, true
}

// groupEnd returns the length of the group that opens the pattern.
func groupEnd(pattern string) int {
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '(' && !inClass:
			depth++
		case c == ')' && !inClass:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(pattern)
}

// fromPatterns returns the ith allowed string.
func fromPatterns(rules textRules, i int, work *budget) (string, bool) {
	if len(rules.match)+len(rules.avoid) == 1 || i >= rememberedExamples {
		return searchPatterns(rules, i, work)
	}
	// One pattern refuses spellings of another, so searches can end on one string.
	var found []string
	for j := 0; len(found) <= i && j < i+retries*retries; j++ {
		text, ok := searchPatterns(rules, j, work)
		if !ok {
			break
		} else if !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	if found == nil {
		return "", false
	}
	return found[i%len(found)], true
}

// searchPatterns spells out each pattern in turn, starting from its ith spelling.
func searchPatterns(rules textRules, i int, work *budget) (string, bool) {
	// Three repeats read well and leave room to differ.
	repeats := []int{3, rules.least, 2, 1, 0, 4, 5, 6, 8, 12, 16, 32, rules.least / 2, rules.least / 3, rules.least - 1, rules.least - 2}
	for _, re := range rules.match {
		tree, err := syntax.Parse(re.String(), syntax.Perl)
		if err != nil {
			continue
		}
		for scatter := range 2 * retries {
			for _, count := range repeats {
				s := speller{choices: i, repeats: count, scatter: scatter, work: work}
				if s.spell(tree); !work.spend(rules.least / 64) {
					return "", false
				}
				text := string(s.text)
				candidates := []string{text, text + padding(text, rules.least)}
				if !s.chose {
					candidates = slices.Insert(candidates, 0, text+word(i))
				}
				if j := slices.IndexFunc(candidates, rules.allow); j >= 0 {
					return candidates[j], true
				}
			}
		}
	}
	return "", false
}

// A speller writes one string that a pattern matches.
type speller struct {
	choices int // read as digits in mixed radix, one for each choice
	repeats int
	scatter int // when not zero, mixes sorts of character to satisfy other patterns
	chose   bool
	text    []rune
	work    *budget
}

func (s *speller) choose(count int) int {
	choice := s.choices % count
	s.choices /= count
	s.chose = s.chose || count > 1
	return (choice + s.scatter*(len(s.text)*(len(s.text)+7)+1)) % count
}

func (s *speller) spell(re *syntax.Regexp) {
	if !s.work.spend(1) {
		return
	}
	count := 1
	switch re.Op {
	case syntax.OpLiteral:
		s.work.spend(len(re.Rune) / 4)
		s.text = append(s.text, re.Rune...)
	case syntax.OpCharClass:
		s.character(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.character([]rune{' ', '~'})
	case syntax.OpAlternate:
		s.spell(re.Sub[s.choose(len(re.Sub))])
		return
	case syntax.OpStar:
		count = s.repeats
	case syntax.OpPlus:
		count = max(1, s.repeats)
	case syntax.OpQuest:
		// Optional parts are left out unless nothing else works.
		count = s.scatter % 2
	case syntax.OpRepeat:
		if count = max(re.Min, s.repeats); re.Max >= 0 {
			count = min(count, re.Max)
		}
	}
	for ; count > 0 && *s.work >= 0; count-- {
		for _, sub := range re.Sub {
			s.spell(sub)
		}
	}
}

// character writes one character from ranges, a letter or digit if possible.
func (s *speller) character(ranges []rune) {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	pool := make([]rune, 0, 96)
	add := func(characters string) {
		for _, r := range characters {
			if i, found := slices.BinarySearch(ranges, r); found || i%2 == 1 {
				pool = append(pool, r)
			}
		}
	}
	if add(alphanumeric); len(pool) == 0 || s.scatter >= retries {
		add("-_.@!#%+ ")
	}
	for i := 0; len(pool) == 0 && i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], ranges[i]+64); r++ {
			if !unicode.Is(unicode.Cs, r) {
				pool = append(pool, r)
			}
		}
	}
	if len(pool) > 0 {
		s.text = append(s.text, pool[s.choose(len(pool))])
	}
}
