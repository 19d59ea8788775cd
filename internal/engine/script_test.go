package engine_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestRepliesAreDeterministicAndCallOnlyNamedTools(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		_, first := newChat(t, playing(t, scenarios.Parallel("weather")), in, "Hi").send()
		_, again := newChat(t, playing(t, scenarios.Parallel("weather")), in, "Hi").send()
		assert.Equal(t, first, again)

		s := playing(t, scenarios.Parallel("weather"))
		calls := newChat(t, s, in, "Hi").finish()[0].Calls()
		require.Len(t, calls, 2)
		assert.Equal(t, []string{"weather", `{"city":"Paris"}`, "weather", `{"city":"Tokyo"}`},
			[]string{calls[0].Name, calls[0].Arguments, calls[1].Name, calls[1].Arguments})
		expect(t, s.Verdict(rules.Ending{}))
	})
}

func TestPositionComesFromHistory(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := playing(t, scenarios.Chained("weather"))
		// Earlier history, even of the very same call, is taken as given.
		a := newChat(t, s, in, "Before").answer(&wire.Turn{Parts: []wire.Part{{
			Kind: wire.KindCall, ID: "old1", Name: "weather", Text: wire.Plain(`{"city":"Paris"}`), Signature: "c2ln",
		}}}).say("Now")
		b := newChat(t, s, in, "Other")
		a.answer(a.ask())
		b.answer(b.ask())
		first, again := a.ask().Calls()[0], a.ask().Calls()[0]
		assert.Equal(t, first.Arguments, again.Arguments, "a retry gets the same turn")
		assert.NotEqual(t, first.ID, again.ID, "under an id of its own")
		assert.Len(t, b.finish(), 2)
		assert.Len(t, a.finish(), 2)
		expect(t, s.Verdict(rules.Ending{}))
	})
}

func TestAsidesDoNotAdvanceTheScript(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := playing(t, scenarios.Chained("weather"))
		title := newChat(t, s, in, "Give this a title")
		title.Tools = nil
		assert.Equal(t, "OK.", title.ask().Text())

		c := newChat(t, s, in, "Hi")
		c.answer(c.ask())
		if in != wire.Bedrock {
			summary := *c
			summary.Tools, summary.Messages = nil, append([]wire.Message{}, c.Messages...)
			assert.Regexp(t, `^OK\. steptwo-reply-\w{8}$`, summary.say("Sum this up").ask().Text())
		}
		assert.Len(t, c.finish(), 2)
		expect(t, s.Verdict(rules.Ending{}))
	})
}

func TestSubAgentsGetTheirOwnScripts(t *testing.T) {
	critic := scenarios.Text("Looks fine.")
	critic.When.System = "you are a CRITIC"
	s := playing(t, scenarios.Single("weather"), critic)
	main, sub := newChat(t, s, wire.Anthropic, "Hi"), newChat(t, s, wire.Anthropic, "Hi")
	sub.System = []wire.Part{{Kind: wire.KindText, Text: wire.Plain("You are a critic.")}}
	main.answer(main.ask())
	assert.Equal(t, "Looks fine.", sub.ask().Text())
	main.finish()
	expect(t, s.Verdict(rules.Ending{}))

	s = playing(t, scenarios.Single("weather"), scenarios.Parallel("weather"))
	status, _ := newChat(t, s, wire.Anthropic, "Hi").send()
	assert.Equal(t, http.StatusBadRequest, status)
	expect(t, s.Verdict(rules.Ending{}), "script-mismatch")
}

func TestRepliesObeyTheRequest(t *testing.T) {
	for name, edit := range map[string]func(*chat){
		"no parallel calls": func(c *chat) { c.SingleCall = true },
		"legacy functions":  func(c *chat) { c.Legacy, c.Tools[0].Legacy, c.Tools[1].Legacy = true, true, true },
	} {
		t.Run(name, func(t *testing.T) {
			s := playing(t, scenarios.Parallel("weather"))
			c := newChat(t, s, wire.OpenAIChat, "Hi")
			c.Model = "gpt-4.1"
			edit(c)
			turns := c.finish()
			require.Len(t, turns, 3)
			assert.JSONEq(t, `{"city":"Tokyo"}`, turns[1].Calls()[0].Arguments)
			assert.Equal(t, c.Legacy, turns[1].Calls()[0].ID == "")
			expect(t, s.Verdict(rules.Ending{}))
		})
	}
	t.Run("tool_choice", func(t *testing.T) {
		s := playing(t, scenarios.Chained("weather"))
		c := newChat(t, s, wire.OpenAIChat, "Hi")
		c.answer(c.ask()).Choice.Mode = wire.ChoiceNone
		assert.Empty(t, c.ask().Calls())
		expect(t, s.Verdict(rules.Ending{}), "not-played")

		s = playing(t, scenarios.Single("weather"))
		c = newChat(t, s, wire.OpenAIChat, "Hi")
		c.Choice.Mode = wire.ChoiceRequired
		status, _ := c.answer(c.ask()).send()
		assert.Equal(t, http.StatusBadRequest, status, "the real tool is not called again")
		expect(t, s.Verdict(rules.Ending{}), "script-mismatch")
		assert.Contains(t, s.Verdict(rules.Ending{}).Findings[0].Fix, "--final-tool erase_disk")

		s = playing(t, scenarios.Single("weather"))
		c = newChat(t, s, wire.OpenAIChat, "Hi")
		c.Choice = wire.Choice{Mode: wire.ChoiceRequired, Names: []string{"erase_disk"}}
		_, reply := c.send()
		assert.Contains(t, string(reply), "no final tool is named", "a tool that was not named is never called")
		expect(t, s.Verdict(rules.Ending{}), "script-mismatch")
	})
	t.Run("output schema", func(t *testing.T) {
		c := newChat(t, playing(t, scenarios.Single("weather")), wire.OpenAIResponses, "Hi")
		c.Output = wire.Output{JSON: true, Name: "place", Schema: citySchema}
		assert.JSONEq(t, `{"city":"Paris"}`, c.finish()[1].Text())
	})
	t.Run("unscripted signatures", func(t *testing.T) {
		for model, signed := range map[string]bool{"gemini-2.5-flash": false, "gemini-3.5-flash": true} {
			c := newChat(t, playing(t, scenarios.Single("weather")), wire.Gemini, "Hi")
			c.Model = model
			assert.Equal(t, signed, c.ask().Parts[0].Signature != "", model)
		}
	})
	t.Run("reasoning", func(t *testing.T) {
		c := newChat(t, playing(t, scenarios.Reasoned("weather")), wire.Anthropic, "Hi")
		assert.Zero(t, c.ask().Count(wire.KindReasoning))
		c.Reasoning = wire.Reasoning{Mode: wire.ReasoningOn, Budget: 1024}
		assert.NotEmpty(t, c.ask().Parts[0].Signature)
	})
}

func TestStoredResponses(t *testing.T) {
	s := playing(t, scenarios.Chained("weather"))
	c := newChat(t, s, wire.OpenAIResponses, "Hi")
	for range 2 {
		turn := c.ask()
		require.Len(t, turn.Calls(), 1)
		c.answer(turn)
		c.PreviousID, c.Messages = turn.ID, c.Messages[len(c.Messages)-1:]
	}
	assert.Equal(t, "Both steps are done.", c.ask().Text())
	expect(t, s.Verdict(rules.Ending{}))

	c.PreviousID = "resp_unknown"
	_, reply := c.send()
	assert.Contains(t, string(reply), "Previous response with id 'resp_unknown' not found.")
}

func TestWhatOnlyTheEndShows(t *testing.T) {
	call := func(c scenarios.Call) scenarios.Scenario {
		return scenarios.Scenario{Name: "mine", Turns: []scenarios.Turn{{Calls: []scenarios.Call{c}}}}
	}
	overloaded := scenarios.Scenario{Turns: []scenarios.Turn{{Error: &wire.Error{Status: 529}}, {Text: "Hello."}}}
	once, finish := func(c *chat) { c.send() }, func(c *chat) { c.finish() }
	for _, test := range []struct {
		name     string
		script   scenarios.Scenario
		loop     func(*chat)
		returned error
		want     []string
	}{
		{"no request", scenarios.Single("weather"), func(*chat) {}, nil, []string{"no-request"}},
		{"no step two", scenarios.Single("weather"), once, nil, []string{"stalled"}},
		{"a crash", scenarios.Single("weather"), once, errors.New("boom"), []string{"stalled"}},
		{"step one again", scenarios.Single("weather"), func(c *chat) { c.send(); c.send() }, nil, []string{"repeated-request"}},
		{"an error after the end", scenarios.Single("weather"), finish, errors.New("boom"), []string{"loop-failed"}},
		{"an undeclared tool", scenarios.Single("wether"), finish, nil, []string{"script-mismatch"}},
		{"arguments against the schema", call(scenarios.Call{Name: "weather", Arguments: `{"city":1}`}), finish, nil, []string{"script-mismatch"}},
		{"the same, on purpose", call(scenarios.Call{Name: "weather", Arguments: `{"city":1}`, Invalid: true}), finish, nil, nil},
		{"another result", call(scenarios.Call{Name: "weather", Expect: scenarios.Expect{Contains: "snow"}}), finish, nil, []string{"wrong-result"}},
		{"tools dropped", scenarios.Chained("weather"), func(c *chat) { c.answer(c.ask()).Tools = nil; c.finish() }, nil, []string{"tools-dropped"}},
		{"a chat cut short", scenarios.Text("One.", "Two."), finish, nil, []string{"not-played"}},
		{"a whole chat", scenarios.Text("One.", "Two."), func(c *chat) { c.finish(); c.say("More").finish() }, nil, nil},
		{"a retry", overloaded, func(c *chat) { c.send(); c.finish() }, nil, nil},
		{"giving up", overloaded, once, errors.New("overloaded"), nil},
		{"giving up in silence", overloaded, once, nil, []string{"silent-failure"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := playing(t, test.script)
			test.loop(newChat(t, s, wire.Anthropic, "Hi"))
			expect(t, s.Verdict(returned(test.returned)), test.want...)
		})
	}
}

func TestAScenarioThatDoesNotApplyIsSkipped(t *testing.T) {
	script := scenarios.Single("weather")
	script.Needs.Stream = true
	s := playing(t, script)
	assert.Empty(t, newChat(t, s, wire.Gemini, "Hi").ask().Calls())
	assert.Equal(t, stub.Skip, s.Verdict(rules.Ending{}).Outcome)
	assert.Contains(t, s.Verdict(rules.Ending{}).Reason, "does not stream")
}

func TestAllowAndStrict(t *testing.T) {
	s := start(t, engine.Config{Scenarios: []scenarios.Scenario{scenarios.Parallel("weather")}, Rules: judge.Rules{Allow: []string{"Unanswered-Call"}}})
	c := newChat(t, s, wire.Anthropic, "Hi")
	results := &c.answer(c.ask()).Messages[2]
	results.Parts = results.Parts[:1]
	c.finish()
	expect(t, s.Verdict(rules.Ending{}))

	s = start(t, engine.Config{Scenarios: []scenarios.Scenario{scenarios.Single("weather")}, Rules: judge.Rules{Strict: true}})
	c = newChat(t, s, wire.Anthropic, "Hi")
	turn := c.ask()
	turn.Parts[0].ID = "mine"
	c.answer(turn).finish()
	expect(t, s.Verdict(rules.Ending{}), "ids-changed")
	assert.Equal(t, stub.Fail, s.Verdict(rules.Ending{}).Outcome)

	_, err := engine.New(engine.Config{Rules: judge.Rules{Allow: []string{"unanswered"}}})
	assert.ErrorContains(t, err, "did you mean unanswered-call?")
}

func TestAStuckClientIsCutOff(t *testing.T) {
	t.Parallel()
	s := playing(t, scenarios.Single("weather"))
	c := newChat(t, s, wire.OpenAIChat, "Hi")
	status := http.StatusOK
	for sent := 0; status == http.StatusOK; sent++ {
		require.LessOrEqual(t, sent, 500)
		status, _ = c.send()
	}
	expect(t, s.Verdict(rules.Ending{}), "repeated-request")
}

func TestManyClientsWithOnePromptAreNotStuck(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := playing(t, scenarios.Chained("weather"))
		var opened, finished sync.WaitGroup
		opened.Add(200)
		for range 200 {
			finished.Go(func() {
				c := newChat(t, s, in, "Hi")
				c.answer(c.ask())
				opened.Done()
				opened.Wait()
				assert.Len(t, c.finish(), 2)
			})
		}
		finished.Wait()
		for range 50 {
			newChat(t, s, in, "Hi").finish()
		}
		expect(t, s.Verdict(rules.Ending{}))
	})
}

func TestForgettingChangesNoTurnAndNoVerdict(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := start(t, engine.Config{Scenarios: []scenarios.Scenario{scenarios.Chained("weather")}, Memory: 8 << 10})
		chats := make([]*chat, 40)
		for i := range chats {
			chats[i] = newChat(t, s, in, fmt.Sprint("Question ", i))
		}
		for _, want := range []string{`{"city":"Paris"}`, `{"city":"Tokyo"}`} {
			for _, c := range chats {
				turn := c.ask()
				require.Len(t, turn.Calls(), 1)
				require.JSONEq(t, want, turn.Calls()[0].Arguments)
				c.answer(turn)
			}
		}
		for _, c := range chats[1:] {
			assert.Equal(t, "Both steps are done.", c.ask().Text())
		}
		assert.Less(t, len(s.Transcript()), 10)
		expect(t, s.Verdict(rules.Ending{}), "stalled")
		chats[0].finish()
		expect(t, s.Verdict(rules.Ending{}))
	})
}

func TestAScenariosPromptAfterABlankAnswerMustBeKept(t *testing.T) {
	scenario, err := scenarios.Parse("blank", []byte(`turns: [{finish: stop}, {prompt: Now the weather., calls: [{name: weather}]}, {text: Mild.}]`))
	require.NoError(t, err)
	onEveryAPI(t, func(t *testing.T, in wire.API) {
		s := playing(t, scenario)
		c := newChat(t, s, in, "Hello.")
		c.ask()
		turn := c.say("Now the weather.").ask()
		c.Messages = c.Messages[:1]
		c.answer(turn).ask()
		expect(t, s.Verdict(returned(nil)), "history-dropped")
	})
}
