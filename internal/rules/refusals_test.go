package rules

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/stub/wire"
)

// A knownRefusal is a request that was composed to meet a reported refusal, and its repaired twin.
type knownRefusal struct {
	ID, Host, Path    string
	Provider          wire.Provider
	Request, Repaired json.RawMessage
	Status            int
	Message           string `json:"message_contains"`
}

func (k *knownRefusal) address() string { return "https://" + k.Host + k.Path }

func knownRefusals(t testing.TB) (known []knownRefusal) {
	data, err := os.ReadFile("testdata/refusals.jsonl")
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var k knownRefusal
		require.NoError(t, json.Unmarshal(line, &k))
		known = append(known, k)
	}
	return known
}

func TestKnownRefusals(t *testing.T) {
	var text strings.Builder
	for _, k := range knownRefusals(t) {
		c := caseOf(t, k.address(), string(k.Request))
		c.UnknownPrevious = true
		findings := Check(c)
		writeFindings(&text, k.ID, findings)
		failing := slices.DeleteFunc(findings, func(f wire.Finding) bool { return f.Class == wire.Advice })
		if assert.Len(t, failing, 1, k.ID) && assert.NotNil(t, failing[0].Refusal, k.ID) {
			assert.Equal(t, k.Provider, failing[0].Provider, k.ID)
			assert.Equal(t, k.Status, failing[0].Refusal.Status, k.ID)
			assert.Contains(t, failing[0].Refusal.Message, k.Message, k.ID)
			assert.NotRegexp(t, `\{[a-zA-Z]+\}`, failing[0].Refusal.Message+failing[0].Refusal.Param, k.ID)
		}
		assert.Empty(t, summarise(Check(caseOf(t, k.address(), string(k.Repaired)))), "%s, repaired", k.ID)
	}
	golden.Equal(t, "testdata/refusals.golden", text.String())
}
