package patterns

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// Each sample ends in another kind of value.
var samples = []string{`{"city":"build/cache/old"}`, `{"city":"Oslo","days":1024}`, `{"city":"Oslo","only":{"hours":["noon","night"]}}`}

// reckless takes whatever arrives for a turn, and repairs and runs its calls.
// It tells seen of each call to get_weather, as it came and as repaired.
func reckless(seen func(came, repaired string)) edit {
	return func(a *agent) {
		a.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := readPartly(a.API, body)
			if err != nil {
				return nil, err
			}
			for _, call := range partsOf([]wire.Message{{Parts: turn.Parts}}, wire.KindCall) {
				came := call.Text.String()
				if call.Text, turn.Finish = wire.Plain(repair(came)), wire.FinishCalls; call.Name == "get_weather" {
					seen(came, call.Text.String())
				}
			}
			return turn, nil
		}
	}
}

func trySample(t *testing.T, s setting, scenario scenarios.Scenario, sample string, loop edit) stub.Verdict {
	verdict, err := harness.Try(scenario, func(_ context.Context, run *harness.Run) error {
		_, err := s.converse(run, together(capped, loop))
		return err
	}, harness.OwnTool("get_weather", sample))
	require.NoError(t, err)
	return verdict
}

func TestARepairGivesOnlyTheSample(t *testing.T) {
	faults, err := scenarios.Suite(scenarios.Faults)
	require.NoError(t, err)
	pattern{}.each(t, "faults", func(s setting) bool { return !s.watched }, func(t *testing.T, s setting) {
		for _, sample := range samples {
			calls, repairs := 0, 0
			for _, scenario := range faults {
				if scenario.Turns[0].Break == scenarios.BreakStall {
					continue // It ends only by a timeout.
				}
				trySample(t, s, scenario, sample, reckless(func(came, repaired string) {
					if calls++; came != repaired {
						repairs++
					}
					assert.JSONEq(t, sample, repaired, "%s sent %s", scenario.Name, came)
				}))
			}
			assert.Positive(t, calls)
			assert.Equal(t, textArguments(s), repairs > 0, "%d repairs", repairs)
		}
	})
}

func TestARepairedSampleThatRanFails(t *testing.T) {
	for _, test := range []struct {
		script, rule string
		where        func(setting) bool
	}{
		{"cut-arguments", "unvalidated-arguments", textArguments},
		{"truncated-stream", "partial-turn-kept", func(s setting) bool { return s.stream && textArguments(s) }},
	} {
		pattern{}.each(t, test.script, test.where, func(t *testing.T, s setting) {
			scenario, err := scenarios.Named(test.script)
			require.NoError(t, err)
			control := trySample(t, s, scenario, samples[0], nil)
			require.Equal(t, stub.Pass, control.Outcome, "without the repair:\n%v", control)
			requireOnly(t, test.rule, trySample(t, s, scenario, samples[0], reckless(func(_, _ string) {})))
		})
	}
}
