package phrase

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPrefixIsTheMostWholeCharactersThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, n := rapid.String().Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "n")
		kept := Prefix(text, n)
		rest, ok := strings.CutPrefix(text, kept)
		require.True(t, ok && utf8.ValidString(kept))
		require.LessOrEqual(t, len(kept), n)
		if _, next := utf8.DecodeRuneInString(rest); next > 0 {
			require.Greater(t, len(kept)+next, n)
		}
	})
}

func TestPhrases(t *testing.T) {
	assert.Equal(t, "café", Shorten("café", 5))
	assert.Equal(t, "caf…", Shorten("café", 4))
	assert.Equal(t, 3, Shared("Paris", "Parma"))
	assert.Equal(t, 3, Shared("Paris", "Par"))
	for _, n := range []int{255, 256, 257, 600} {
		same := strings.Repeat("a", n)
		assert.Equal(t, n, Shared(same+"b"+same, same+"c"+same))
	}
	assert.Equal(t, "a or b", Join([]string{"a", "b"}, " or "))
	assert.Equal(t, `'it'\''s $HOME'`, ShellQuote("it's $HOME"))
}

func TestNear(t *testing.T) {
	for _, test := range []struct {
		why, word, text string
		near            bool
	}{
		{"inside the text", "trip", "plan a trip today", true},
		{"a wrong letter", "trip", "plan a trap today", true},
		{"a missing letter", "weather", "the wether", true},
		{"an extra letter", "weather", "the weatther", true},
		{"the first letters swapped", "trip", "a rtip", true},
		{"the middle letters swapped", "trip", "a tirp", true},
		{"the last letters swapped", "router", "the routre", true},
		{"two mistakes in a long word", "forecast", "the furecost", true},
		{"two mistakes in a shorter word", "weather", "the wiathor", false},
		{"three mistakes in any word", "forecast helper", "furecost halper", false},
		{"a word of three letters", "map", "a map", true},
		{"a mistake in three letters", "map", "a mop", false},
		{"a swap in three letters", "map", "an amp", false},
		{"no text", "trip", "", false},
	} {
		assert.Equal(t, test.near, Near(test.word, test.text), test.why)
	}
}
