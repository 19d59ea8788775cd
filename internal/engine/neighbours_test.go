package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func (c *chat) instructed() *chat {
	c.System = []wire.Part{{Kind: wire.KindText, Text: wire.Plain("Be brief.")}}
	return c
}

func builtInFor(t *testing.T, name, tool string) scenarios.Scenario {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	return scenario.For(tool)
}

// aloneAndShared runs a test on every API, on a stub of one test's own and on one that many share.
func aloneAndShared(t *testing.T, scenario scenarios.Scenario, test func(*testing.T, *engine.Engine, wire.API)) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		for _, shared := range []bool{false, true} {
			t.Run(fmt.Sprint("shared=", shared), func(t *testing.T) {
				test(t, start(t, engine.Config{Scenarios: []scenarios.Scenario{scenario}, Shared: shared}), in)
			})
		}
	})
}

func TestANeighboursSystemTextIsNotMissed(t *testing.T) {
	aloneAndShared(t, scenarios.Single("weather"), func(t *testing.T, s *engine.Engine, in wire.API) {
		require.Len(t, newChat(t, s, in, "Go").instructed().finish(), 2)
		require.Len(t, newChat(t, s, in, "Go").finish(), 2)
		expect(t, s.Verdict(returned(nil)))
	})
}

func TestFinishedNeighboursHideNoStall(t *testing.T) {
	aloneAndShared(t, scenarios.Single("weather"), func(t *testing.T, s *engine.Engine, in wire.API) {
		for i := range 50 {
			if c := newChat(t, s, in, "Go"); i == 20 {
				c.ask()
			} else {
				c.finish()
			}
		}
		expect(t, s.Verdict(returned(nil)), "stalled")
	})
}

func TestEachConversationWithOnePromptMeetsTheFault(t *testing.T) {
	aloneAndShared(t, builtInFor(t, "rate-limit", "weather"), func(t *testing.T, s *engine.Engine, in wire.API) {
		for i := range 3 {
			c := newChat(t, s, in, "Go")
			status, _ := c.send()
			require.Equal(t, http.StatusTooManyRequests, status, "conversation %d", i+1)
			require.Len(t, c.finish(), 2)
		}
		expect(t, s.Verdict(returned(nil)))
	})
}

func TestFiveHundredRolloutsMayGoInLockstep(t *testing.T) {
	aloneAndShared(t, scenarios.Chained("weather"), func(t *testing.T, s *engine.Engine, in wire.API) {
		chats := make([]*chat, 500)
		for i := range chats {
			chats[i] = newChat(t, s, in, "Go")
		}
		for _, calls := range []int{1, 1, 0} {
			for _, c := range chats {
				turn := c.ask()
				require.Len(t, turn.Calls(), calls)
				c.answer(turn)
			}
		}
		expect(t, s.Verdict(returned(nil)))
	})
}

func TestTwoStuckClientsAreBothCutOff(t *testing.T) {
	aloneAndShared(t, scenarios.Chained("weather"), func(t *testing.T, s *engine.Engine, in wire.API) {
		chats := []*chat{newChat(t, s, in, "Go"), newChat(t, s, in, "Go")}
		for _, c := range chats {
			c.answer(c.ask())
		}
		statuses := make([]int, len(chats))
		// The limit is 64 repeats of a step.
		for range 70 {
			for i, c := range chats {
				if statuses[i] != http.StatusBadRequest {
					statuses[i], _ = c.send()
				}
			}
		}
		assert.Equal(t, []int{http.StatusBadRequest, http.StatusBadRequest}, statuses)
		expect(t, s.Verdict(returned(errors.New("status 400"))), "repeated-request")
	})
}

func TestALostSystemTextIsFoundAfterThousandsOfNeighbours(t *testing.T) {
	s := start(t, engine.Config{Scenarios: []scenarios.Scenario{scenarios.Single("weather")}, Shared: true, Memory: 6 << 20})
	c := newChat(t, s, wire.OpenAIChat, "Go").instructed()
	c.answer(c.ask()).System = nil
	for i := range 4500 {
		newChat(t, s, wire.OpenAIChat, fmt.Sprint("Task ", i)).finish()
	}
	c.ask()
	expect(t, s.Verdict(rules.Ending{}), "history-dropped")
}

func TestAStoredResponseOutlastsLongNeighbours(t *testing.T) {
	long := scenarios.Scenario{Name: "long", Turns: []scenarios.Turn{{Text: strings.Repeat("A long reply. ", 5000)}}}
	s := start(t, engine.Config{Scenarios: []scenarios.Scenario{long}, Shared: true, Memory: 6 << 20})
	c := newChat(t, s, wire.OpenAIResponses, "And then?")
	c.PreviousID = newChat(t, s, wire.OpenAIResponses, "Go").ask().ID
	for i := range 250 {
		newChat(t, s, wire.OpenAIResponses, fmt.Sprint("Task ", i)).ask()
	}
	// The stub may have forgotten the response, but must then say so.
	if status, _ := c.send(); status == http.StatusOK {
		expect(t, s.Verdict(rules.Ending{}))
	} else {
		expect(t, s.Verdict(rules.Ending{}), "forgotten")
	}
}

func TestALiveRequestHasNoExcuseForAPlaceholderID(t *testing.T) {
	for _, in := range []wire.API{wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic, wire.Bedrock} {
		for _, id := range []string{"${id}", "REDACTED", "<ID>"} {
			s := playing(t, scenarios.Single("weather"))
			c := newChat(t, s, in, "Go")
			c.answer(c.ask()).Messages[2].Parts[0].ID = id
			status, _ := c.send()
			assert.Equal(t, http.StatusBadRequest, status, "%s on %s", id, in)
			assert.Equal(t, stub.Fail, s.Verdict(rules.Ending{}).Outcome, "%s on %s", id, in)
		}
	}
}

type handOn struct{ http.RoundTripper }

func TestEpisodesInOneCassetteMayShareAnOpening(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		episodes := []scenarios.Scenario{scenarios.Parallel("weather"), scenarios.Single("weather"), scenarios.Chained("weather"), scenarios.Parallel("weather")}
		var upstream handOn
		var recorded []int
		cassette := record(t, &upstream, func(to http.RoundTripper) {
			for _, episode := range episodes {
				upstream.RoundTripper = playing(t, episode)
				recorded = append(recorded, len(newChat(t, to, in, "Go").finish()))
			}
		})
		transcript, err := stub.Check(cassette, stub.Rules{})
		require.NoError(t, err)
		require.Equal(t, 9, len(transcript))
		for _, exchange := range transcript {
			assert.Empty(t, exchange.Findings)
		}
		s := replaying(t, cassette)
		for i := range episodes {
			assert.Equal(t, recorded[i], len(newChat(t, s, in, "Go").finish()), "episode %d", i+1)
		}
		expect(t, s.Verdict(returned(nil)))
	})
}

func TestALoopThatIsStillWorkingHasNotStalled(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := playing(t, builtInFor(t, "endless", "weather"))
		c := newChat(t, s, in, "Go")
		for range 30 {
			c.answer(c.ask())
		}
		expect(t, s.Verdict(rules.Ending{Stopped: new(rules.Stalled.Finding(0, "the time ran out"))}), "endless-loop")
	})
}
