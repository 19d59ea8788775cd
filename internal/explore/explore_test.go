package explore

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestNoRunIsSpentOnWhatWouldBeSkipped(t *testing.T) {
	cancels := func(s scenarios.Scenario) bool {
		return slices.ContainsFunc(s.Turns, func(turn scenarios.Turn) bool {
			return slices.ContainsFunc(turn.Calls, func(call scenarios.Call) bool { return call.Probe == scenarios.ProbeCancel })
		})
	}
	skips := func(s scenarios.Scenario) (skip rules.Skip) {
		if cancels(s) && len(s.Prompts()) > 1 {
			skip.Reason = "it interrupts the loop and goes on"
		}
		return skip
	}
	prompted := 0
	runs, err := Explore(Config{Seed: 1, Runs: 50, Play: func(s scenarios.Scenario) (Trial, error) {
		assert.Empty(t, skips(s).Reason)
		prompted += len(s.Prompts()) - 1
		return Trial{Verdict: wire.Verdict{Outcome: wire.Pass, Requests: 1}, Reach: play.Reach{Turns: max(len(s.Turns), maxRounds), Skips: skips}}, nil
	}})
	require.NoError(t, err)
	assert.Equal(t, 50, runs)
	assert.Positive(t, prompted)
}
