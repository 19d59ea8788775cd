// Package phrase shortens, joins, quotes and escapes text for messages.
package phrase

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Prefix returns at most n bytes of s, without cutting a character.
func Prefix(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for back := 0; back < utf8.UTFMax-1 && n > 0 && !utf8.RuneStart(s[n]); back++ {
		n--
	}
	return s[:n]
}

// Shorten is [Prefix], with an ellipsis in place of what it leaves out.
func Shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return Prefix(s, n) + "…"
}

// Shared returns the number of bytes with which both texts begin.
func Shared(a, b string) (n int) {
	const block = 256 // Comparing strings is many times faster than comparing bytes.
	for n+block <= min(len(a), len(b)) && a[n:n+block] == b[n:n+block] {
		n += block
	}
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// Strings returns named strings as plain ones.
func Strings[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// Join is strings.Join for named strings.
func Join[T ~string](values []T, separator string) string {
	return strings.Join(Strings(values), separator)
}

// ShellQuote writes a word so that a POSIX shell reads it back unchanged.
func ShellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Printable escapes the characters of s that a terminal would act on,
// line breaks included.
func Printable(s string) string {
	acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
	if !strings.ContainsFunc(s, acts) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// ContainsAny looks for lower-case words in a text of any case.
func ContainsAny(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// Near reports whether a text holds a word, give or take a typing mistake or two.
func Near(word, text string) bool {
	for i := 1; i < len(word) && len(word) >= 4; i++ {
		if strings.Contains(text, word[:i-1]+word[i:i+1]+word[i-1:i]+word[i+1:]) {
			return true
		}
	}
	// edits[i] is the least that it takes to make word[:i] end at the current byte.
	edits := make([]int, len(word)+1)
	for i := range edits {
		edits[i] = i
	}
	for j := range len(text) {
		diagonal := 0
		for i := range len(word) {
			if word[i] != text[j] {
				diagonal++
			}
			diagonal, edits[i+1] = edits[i+1], min(diagonal, edits[i]+1, edits[i+1]+1)
		}
		if edits[len(word)] <= min(len(word)/4, 2) {
			return true
		}
	}
	return false
}

// Words yields a text's words, in lower case.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Matches reports whether a user's pattern, in which * stands for any text, means a name, in any letter case.
func Matches(pattern, name string) bool {
	matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return matches || strings.EqualFold(pattern, name)
}
