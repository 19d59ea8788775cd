package main

import (
	"context"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
)

var agent Agent

func TestWeatherAgent(t *testing.T) {
	run := harness.Start(t, scenarios.Parallel("get_weather"))
	client := openai.NewClient(option.WithHTTPClient(run.Client()))
	_, err := agent.Run(t.Context(), client, "Weather in Paris and Tokyo?")
	require.NoError(t, err)
} // The test fails here if a request was wrong or step two never came.

func TestWeatherAgentPassesTheSuite(t *testing.T) {
	harness.Suite(t, func(ctx context.Context, run *harness.Run) error {
		_, err := agent.Run(ctx, openai.NewClient(option.WithHTTPClient(run.Client())), run.Prompt())
		return err
	}, harness.OwnTool("get_weather"))
}

func TestPlantedBugIsCaught(t *testing.T) {
	run := harness.Start(t, scenarios.Parallel("get_weather"), harness.MustFail("unanswered-call"))
	client := openai.NewClient(option.WithHTTPClient(run.Client()))
	_, err := Agent{FirstCallOnly: true}.Run(t.Context(), client, "Weather in Paris and Tokyo?")

	var refusal *openai.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, 400, refusal.StatusCode)
}
