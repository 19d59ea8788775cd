package engine_test

import (
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A client is one conversation, and what it does at one of its steps.
type client struct {
	API    wire.API
	NoIDs  bool
	Prompt string
	System bool
	Habit  string
	At     int
}

func textParts(text string) []wire.Part {
	return []wire.Part{{Kind: wire.KindText, Text: wire.Plain(text)}}
}

// habits edit a history that holds two rounds or more.
var habits = map[string]func(*chat){
	"sound":            func(*chat) {},
	"stalls":           nil,
	"loses its system": func(c *chat) { c.System = nil },
	"loses its task":   func(c *chat) { c.Messages[0].Parts = textParts("Go on.") },
	"drops a round":    func(c *chat) { c.Messages = slices.Delete(c.Messages, 1, 3) },
	"overwrites":       func(c *chat) { c.Messages[2].Parts[0].Text = c.Messages[4].Parts[0].Text },
	"adds a note":      func(c *chat) { c.say("Be brief, please.") },
	"summarises": func(c *chat) {
		aside := *c
		aside.Messages = slices.Clone(c.Messages)
		summary := aside.say("Summarise the conversation so far.").ask().Text()
		c.Messages = nil
		c.say("So far: " + summary)
	},
}

// requests takes a client through its conversation, and pauses after each request.
func (who client) requests(t *testing.T, to http.RoundTripper) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		c := newChat(t, to, who.API, who.Prompt)
		if who.NoIDs {
			c.Model = "gemini-2.5-flash"
		}
		if who.System {
			c.System = textParts("You plan trips.")
		}
		for step := 1; ; {
			status, reply := c.send()
			if !yield(struct{}{}) || status == http.StatusBadRequest {
				return
			} else if status != http.StatusOK {
				continue
			}
			turn, err := api.DecodeReply(all.For(c.API), reply)
			require.NoError(t, err)
			if step++; len(turn.Calls()) == 0 || step == who.At && habits[who.Habit] == nil {
				return
			}
			if c.answer(turn); step == who.At {
				habits[who.Habit](c)
			}
		}
	}
}

// failures lists a verdict's failing rules with their steps. Stalled twins look
// like one client that repeats itself, so those two rules count as one.
func failures(verdict wire.Verdict) map[string]bool {
	found := map[string]bool{}
	for _, finding := range verdict.Findings {
		if finding.Fails {
			found[fmt.Sprint(strings.Replace(finding.Rule, "repeated-request", "stalled", 1), " at ", finding.Step)] = true
		}
	}
	return found
}

func TestAVerdictDependsOnItsConversationAlone(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		call := scenarios.Turn{Calls: []scenarios.Call{{}}}
		script := scenarios.Scenario{Name: "rounds", Turns: []scenarios.Turn{call, call, call, call}}.For("weather")
		if at := rapid.IntRange(-1, 4).Draw(rt, "failure"); at >= 0 {
			script.Turns = slices.Insert(script.Turns, at, scenarios.Turn{Error: &wire.Error{Status: http.StatusTooManyRequests}})
		}
		twins := 0
		clients := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) client {
			who := client{
				API: rapid.SampledFrom(wire.APIs()).Draw(rt, "API"), NoIDs: rapid.Bool().Draw(rt, "no ids"), System: rapid.Bool().Draw(rt, "system"),
				Prompt: rapid.SampledFrom([]string{"How is the weather in Oslo?", "Is it raining in Paris?"}).Draw(rt, "prompt"),
				Habit:  rapid.SampledFrom(slices.Sorted(maps.Keys(habits))).Draw(rt, "habit"), At: rapid.IntRange(3, 4).Draw(rt, "at"),
			}
			// With neither ids nor its task, nothing in a request says whose it is.
			if who.NoIDs = who.NoIDs && who.Habit != "loses its task"; who.NoIDs {
				who.API = wire.Gemini
			}
			// Nor can it be told from a twin whose history it has edited its own into.
			if who.NoIDs && slices.Contains([]string{"drops a round", "loses its system", "overwrites"}, who.Habit) {
				twins++
				who.Prompt = fmt.Sprint("What is the forecast for day ", twins, "?")
			}
			if who.Habit == "stalls" {
				who.At--
			}
			return who
		}), 1, 6).Draw(rt, "clients")

		alone := map[string]bool{}
		for _, who := range clients {
			e := playing(t, script)
			for range who.requests(t, e) {
				continue
			}
			own := failures(e.Verdict(rules.Ending{}))
			sound := slices.Contains([]string{"sound", "adds a note", "summarises"}, who.Habit) || who.Habit == "loses its system" && !who.System
			require.Len(rt, own, map[bool]int{false: 1}[sound], "%+v\n%s", who, e.Verdict(rules.Ending{}))
			maps.Copy(alone, own)
		}

		// With one byte of memory, each request is let go as soon as it may be.
		memory := rapid.SampledFrom([]int{0, 2}).Draw(rt, "memory")
		e := start(t, engine.Config{Scenarios: []scenarios.Scenario{script}, Memory: memory})
		var running []func() (struct{}, bool)
		for _, who := range clients {
			next, stop := iter.Pull(who.requests(t, e))
			defer stop()
			running = append(running, next)
		}
		for len(running) > 0 {
			i := rapid.IntRange(0, len(running)-1).Draw(rt, "next")
			if _, more := running[i](); !more {
				running = slices.Delete(running, i, i+1)
			}
		}
		assert.Equal(rt, alone, failures(e.Verdict(rules.Ending{})), "%s", e.Verdict(rules.Ending{}))
	})
}
