package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/golden"
)

func TestReference(t *testing.T) {
	var text strings.Builder
	require.NoError(t, Reference(&text))
	golden.Equal(t, "../../docs/rules.md", text.String())
}

func TestExplain(t *testing.T) {
	var text strings.Builder
	for _, id := range []string{"stalled", "call-dropped", "duplicate-tool"} {
		rule, err := Lookup(id)
		require.NoError(t, err)
		require.NoError(t, rule.Explain(&text))
		text.WriteString("---\n")
	}
	golden.Equal(t, "testdata/TestExplain.golden", text.String())
}
