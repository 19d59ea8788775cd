package main

import (
	"net/http"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v4/pkg/cassette"
	"gopkg.in/dnaeon/go-vcr.v4/pkg/recorder"

	"github.com/steptwo/steptwo/harness"
)

func TestBehindVCR4(t *testing.T) {
	matches := func(r *http.Request, c cassette.Request) bool { return harness.Matches(r, c.Method, c.URL, c.Body) }
	rec, err := recorder.New("testdata/weather", recorder.WithMode(recorder.ModeReplayOnly), recorder.WithMatcher(matches))
	require.NoError(t, err)
	defer func() { require.NoError(t, rec.Stop()) }()
	run := harness.Observe(t, rec)

	_, err = agent.Run(run.Context(), openai.NewClient(option.WithHTTPClient(run.Client())), "And in other words?")
	require.NoError(t, err)
}
