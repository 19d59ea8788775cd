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
	assert.Equal(t, "a or b", Join([]string{"a", "b"}, " or "))
	assert.Equal(t, `'it'\''s $HOME'`, ShellQuote("it's $HOME"))
}
