package main

import (
	"testing"

	"charm.land/fantasy/providers/openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
)

func ask(t *testing.T, model *harness.Run) {
	_, err := run(model.Context(), true, openai.WithHTTPClient(model.Client()), openai.WithAPIKey("test"))
	require.NoError(t, err)
}

func TestParallelCallsPass(t *testing.T) {
	ask(t, harness.Start(t, scenarios.Parallel("get_weather")))
}

// fantasy closes a call as soon as the next one opens, and drops its later
// fragments. The request stays well-formed, and the agent reports no error.
func TestInterleavedCallsLoseArguments(t *testing.T) {
	model := harness.Start(t, scenarios.Interleaved("get_weather"), harness.MustFail("arguments-changed"))
	ask(t, model)

	transcript := model.Transcript()
	assert.JSONEq(t, `{"city":"Paris"}`, transcript[0].Turn.Calls()[0].Arguments)
	assert.Contains(t, string(transcript[1].Request.Body), `"arguments":"{}"`)
}
