package harness_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// These tests use default settings, on the fake clock of package synctest.
func TestWatchdogStopsALoop(t *testing.T) {
	withWeather := chat
	withWeather.Tools = []harness.Tool{weather(mild)}
	for name, c := range map[string]struct {
		scenario scenarios.Scenario
		loop     func(run *harness.Run)
		says     string
		within   time.Duration
	}{
		"a hang after calls": {says: "step 2: stalled", within: 80 * time.Second, loop: func(run *harness.Run) {
			_ = post(run.Context(), run, opening("Hi."))
			<-run.Context().Done()
		}},
		"a hang after an error": {scenario: named(t, "overloaded").For("get_weather"), says: "did nothing for 1m0s", within: 80 * time.Second, loop: func(run *harness.Run) {
			_ = converse(run, reference.Loop{API: wire.Anthropic, Tools: withWeather.Tools, MaxAttempts: 1})
			<-run.Context().Done()
		}},
		"a wait on a stalled stream": {scenario: named(t, "stalled-stream"), says: "a reply that had stopped coming", within: 80 * time.Second, loop: func(run *harness.Run) {
			_ = converse(run, anthropic)
		}},
		"a spin that ignores errors": {says: "repeated-request", within: 2 * time.Second, loop: func(run *harness.Run) {
			for {
				_ = post(context.Background(), run, opening("Hi."))
			}
		}},
		"a slow spin": {says: "endless-loop", within: 4 * time.Minute, loop: func(run *harness.Run) {
			for run.Context().Err() == nil {
				_ = post(context.Background(), run, opening("Hi."))
				time.Sleep(time.Second)
			}
		}},
		"new conversations for ever": {says: "endless-loop", within: time.Second, loop: func(run *harness.Run) {
			withWeather.Client = run.Client()
			for i := 0; run.Context().Err() == nil; i++ {
				_, _ = withWeather.Run(context.Background(), fmt.Sprint("Try ", i))
			}
		}},
		"new conversations, slowly": {says: "endless-loop", within: 4 * time.Minute, loop: func(run *harness.Run) {
			for converse(run, withWeather) == nil {
				time.Sleep(2 * time.Second)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.scenario.Turns == nil {
				c.scenario = scenarios.Single("get_weather")
			}
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				got := fake(func(t *fakeT) { c.loop(harness.Start(t, c.scenario)) })
				assert.True(t, got.failed)
				assert.Contains(t, got.String(), c.says)
				assert.Equal(t, 1, strings.Count(got.String(), "(broken)"), got.String())
				assert.Less(t, time.Since(began), c.within)
			})
		})
	}
}

func TestWatchdogLeavesSlowTestsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := harness.Start(t, scenarios.Chained("get_weather"), harness.Pace(stub.Pace{TokensPerSecond: 0.05}))
		time.Sleep(5 * time.Minute)
		loop := anthropic
		loop.Tools = []harness.Tool{weather(func(context.Context, string) (string, error) {
			time.Sleep(55 * time.Second)
			return "mild", nil
		})}
		require.NoError(t, converse(run, loop))
		time.Sleep(time.Hour)
		assert.NoError(t, run.Context().Err())
	})
}

func TestTryDoesNotWaitForAHang(t *testing.T) {
	for name, before := range map[string]harness.Loop{
		"before any request": func(context.Context, *harness.Run) error { return nil },
		"after the answer":   adapt(chat),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				release := make(chan struct{})
				defer close(release)
				verdict, err := harness.Try(scenarios.Parallel(), func(ctx context.Context, run *harness.Run) error {
					defer func() { <-release }()
					return before(ctx, run)
				})
				require.NoError(t, err)
				assert.Len(t, failures(verdict), 1)
				assert.Contains(t, verdict.String(), "did nothing for 1m0s")
			})
		})
	}
}
