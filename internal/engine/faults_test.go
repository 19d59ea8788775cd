package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func unluckyLoop(s *engine.Engine, api wire.API, stream bool, attempts int) reference.Loop {
	return reference.Loop{API: api, Stream: stream, Client: &http.Client{Transport: s}, MaxAttempts: attempts, Tools: []reference.Tool{{
		Name: "look", Description: "Looks.", Schema: []byte(`{"type":"object","properties":{"at":{"type":"string"}},"required":["at"]}`),
		Run: func(context.Context, string) (string, error) { return "seen", nil },
	}}}
}

func unluckyStub(t *testing.T, faults play.Faults) *engine.Engine {
	script := scenarios.Scenario{Name: "two", Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}, {}}}, {Calls: []scenarios.Call{{}}}, {Text: "The end."}}}
	return sideStub(t, engine.Config{Scenarios: []scenarios.Scenario{script.For("look")}, Faults: faults})
}

func TestRetryAfterRandomFaultGetsTheTurnThatWasDue(t *testing.T) {
	for _, api := range wire.APIs() {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			s := unluckyStub(t, play.Faults{Rate: 0.3, Seed: 1})
			for i := range 32 {
				answer, err := unluckyLoop(s, api, i%2 == 0, 20).Run(t.Context(), fmt.Sprint("Look ", i%12))
				require.NoError(t, err)
				assert.Equal(t, "The end.", answer)
			}
			faults := map[int]int{}
			for _, exchange := range s.Transcript() {
				if exchange.Error != nil {
					faults[exchange.Status]++
				}
			}
			assert.Len(t, faults, 4, "each kind of fault")
			assert.Empty(t, s.Verdict(returned(nil)).Findings)
		})
	}
}

func TestRandomFaultsFollowTheSeedNotTheOrder(t *testing.T) {
	statuses := func(seed uint64, prompts ...string) map[string][]int {
		s, seen := unluckyStub(t, play.Faults{Rate: 0.5, Seed: seed, Kinds: []play.Fault{play.FaultRateLimit, play.FaultServer}}), map[string][]int{}
		for _, prompt := range prompts {
			_, _ = unluckyLoop(s, wire.Anthropic, false, 4).Run(t.Context(), prompt)
		}
		for _, exchange := range s.Transcript() {
			seen[exchange.Request.Opening()] = append(seen[exchange.Request.Opening()], exchange.Status)
		}
		return seen
	}
	assert.Equal(t, statuses(1, "a", "b", "c"), statuses(1, "c", "b", "a"))
	assert.NotEqual(t, statuses(1, "a", "b", "c"), statuses(2, "a", "b", "c"))
}

func TestGivingUpAfterRandomFaultPassesUnlessHidden(t *testing.T) {
	s := unluckyStub(t, play.Faults{Rate: 1})
	_, err := unluckyLoop(s, wire.OpenAIChat, true, 2).Run(t.Context(), "Look")
	require.Error(t, err)
	assert.Empty(t, s.Verdict(returned(err)).Findings)
	assert.Empty(t, s.Verdict(rules.Ending{}).Findings)
	assert.Equal(t, "silent-failure", s.Verdict(returned(nil)).Findings[0].Rule)

	lucky := unluckyStub(t, play.Faults{Rate: 1e-9})
	_, err = unluckyLoop(lucky, wire.OpenAIChat, true, 2).Run(t.Context(), "Look")
	require.NoError(t, err)
	assert.Equal(t, "loop-failed", lucky.Verdict(returned(errors.New("crashed"))).Findings[0].Rule)
}

func TestBadFaultsAreRefused(t *testing.T) {
	for _, faults := range []play.Faults{{Rate: 10}, {Rate: -1}, {Rate: 0.1, Kinds: []play.Fault{"404"}}} {
		_, err := engine.New(engine.Config{Faults: faults})
		assert.Error(t, err)
	}
}
