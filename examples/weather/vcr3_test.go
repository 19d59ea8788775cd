package main

import (
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v3/recorder"

	"github.com/steptwo/steptwo/harness"
)

func TestBehindVCR3(t *testing.T) {
	rec, err := recorder.NewWithOptions(&recorder.Options{CassetteName: "testdata/weather", Mode: recorder.ModeReplayOnly})
	require.NoError(t, err)
	defer func() { require.NoError(t, rec.Stop()) }()
	run := harness.VCR(t, rec) // Give the SDK run.Client().

	_, err = agent.Run(run.Context(), openai.NewClient(option.WithHTTPClient(run.Client())), "And in other words?")
	require.NoError(t, err)
}
