// Package examples_test makes the cassettes in this folder, and checks them.
// Rewrite them with: go test ./cassettes/examples -update
package examples_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	paris = scenarios.Call{Name: "get_weather", Arguments: `{"city":"Paris"}`}
	tokyo = scenarios.Call{Name: "get_weather", Arguments: `{"city":"Tokyo"}`}
)

type example struct {
	name, prompt, answer string
	turn                 scenarios.Turn
}

var examples = []example{
	{"single", "Weather in Paris?", "It is mild in Paris.", scenarios.Turn{Calls: []scenarios.Call{paris}}},
	{"parallel", "Weather in Paris and Tokyo?", "Mild in both.", scenarios.Turn{Calls: []scenarios.Call{paris, tokyo}}},
	{"interleaved", "Weather in Paris and Tokyo?", "Mild in both.", scenarios.Turn{
		Text: "Let me check both.", Calls: []scenarios.Call{paris, tokyo}, Stream: scenarios.StreamInterleaved,
	}},
}

var weather = reference.Tool{
	Name: "get_weather", Description: "Gives the weather in a city.",
	Schema: []byte(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`),
	Run: func(_ context.Context, arguments string) (string, error) {
		var in struct{ City string }
		err := json.Unmarshal([]byte(arguments), &in)
		return fmt.Sprintf("Mild in %s.", in.City), err
	},
}

func (e example) converse(t *testing.T, api wire.API, model http.RoundTripper) {
	loop := reference.Loop{API: api, Stream: e.turn.Stream != "", Client: &http.Client{Transport: model}, Tools: []reference.Tool{weather}}
	answer, err := loop.Run(t.Context(), e.prompt)
	require.NoError(t, err)
	assert.Equal(t, e.answer, answer)
}

func (e example) record(t *testing.T, api wire.API) string {
	path := filepath.Join(t.TempDir(), "cassette.yaml")
	// The fake clock stands still, so no timing differs between runs.
	synctest.Test(t, func(t *testing.T) {
		script := scenarios.Scenario{Name: e.name, Turns: []scenarios.Turn{e.turn, {Text: e.answer}}}
		upstream, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{script}})
		require.NoError(t, err)
		recording, err := stub.Record(stub.RecordConfig{Path: path, Upstream: upstream, Synthetic: true})
		require.NoError(t, err)
		e.converse(t, api, recording)
		require.NoError(t, recording.Close())
	})
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestExamplesAreCurrentCheckCleanAndReplay(t *testing.T) {
	for _, api := range wire.APIs() {
		for _, e := range examples {
			path := string(api) + "/" + e.name + ".yaml"
			t.Run(path, func(t *testing.T) {
				golden.Equal(t, path, e.record(t, api))
				cassette, err := cassettes.Load(path)
				require.NoError(t, err)
				assert.True(t, cassette.Synthetic)
				assert.Empty(t, cassette.Secrets())

				checked, err := stub.Check(cassette, stub.Rules{Strict: true})
				require.NoError(t, err)
				require.Len(t, checked, 2)
				assert.Len(t, checked[0].Turn.Calls(), len(e.turn.Calls))
				assert.Empty(t, append(checked[0].Findings, checked[1].Findings...))

				for _, client := range wire.APIs() {
					model, err := stub.New(stub.Config{Cassettes: []*cassettes.Cassette{cassette}, Rules: stub.Rules{Strict: client == api}})
					require.NoError(t, err)
					e.converse(t, client, model)
					verdict := model.Finish(nil)
					assert.Equal(t, stub.Pass, verdict.Outcome, "replayed to %s:\n%v", client, verdict)
				}
			})
		}
	}
}
