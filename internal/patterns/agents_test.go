package patterns

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	handoff    = "turns: [{calls: [{name: transfer_to_forecaster, arguments: {reason: a forecast is needed}}]}, {calls: [" + bergen + "]}, {text: Windy.}]"
	delegation = "turns: [{calls: [{name: delegate, arguments: {task: Find the forecast.}}]}, {text: Windy.}]"
)

var agentPatterns = []pattern{
	{does: "asks for a verdict first and a title last", script: oneRound, requests: 4, loop: using(func(a *agent) (string, error) {
		a.aside("Answer SAFE or UNSAFE.", task)
		answer, err := a.ask()
		a.aside("Write a title.", task+"\n"+answer)
		return answer, err
	})},
	{does: "asks a guardrail about each result", script: fourRounds, requests: 9, loop: func(a *agent) {
		inResults(func(results []wire.Result) { a.aside("Answer SAFE or UNSAFE.", results[0].Content) })(a)
	}},
	{does: "warms the prompt cache", script: oneRound, requests: 3, where: on(wire.Anthropic), loop: using(func(a *agent) (string, error) {
		warm := a.Loop
		warm.Stream, warm.EditRequest = false, func(req *wire.Request) { req.Settings = []wire.Setting{{Key: wire.MaxTokens, Value: "0"}} }
		if turn, err := a.once(warm, user(task)); err != nil || len(turn.Calls()) > 0 {
			return "", fmt.Errorf("the warm-up got %v: %w", turn, err)
		}
		return a.ask()
	})},
	{does: "holds three conversations with one prompt", script: oneRound, requests: 6, loop: thrice(-1), twins: []twin{
		{does: "stalls in the first of three", rule: "stalled", loop: thrice(0)},
		{does: "stalls in the second of three", rule: "stalled", loop: thrice(1)},
		{does: "stalls in the last of three", rule: "stalled", loop: thrice(2)},
	}},
	{does: "runs rollouts in lockstep", script: oneRound, requests: 60, loop: lockstep(30)},
	{does: "hands over with the history as it is", script: handoff, requests: 3, loop: handingOver(false)},
	{does: "hands over with the history as text", script: handoff, requests: 3, loop: handingOver(true)},
	{
		does: "hands over in a built-in scenario", script: "single", tools: []string{"transfer_to_forecaster", "get_weather"},
		requests: 3, ends: done, loop: handingOver(false),
	},
	{does: "asks for a title during a handoff", script: handoff, requests: 4, loop: titledHandoff("You write titles.")},
	{does: "asks for a title during a handoff, under the first agent's system text", script: handoff, requests: 4, loop: titledHandoff("You help people plan trips.")},
	{does: "asks for a title during a handoff, with no system text", script: handoff, requests: 4, loop: titledHandoff("")},
	{
		does: "asks for a title during a built-in scenario's handoff", script: "single", tools: []string{"transfer_to_forecaster", "get_weather"},
		requests: 4, ends: done, loop: titledHandoff("You write titles."),
	},
	{does: "asks for a title with its opening's messages", script: oneRound, requests: 3, loop: titled((*agent).ask, true), twins: []twin{
		{does: "stalls after a title with the same messages", rule: "stalled", loop: titled(stalling, true)},
		{does: "stalls before a title with the same messages", rule: "stalled", loop: titled(stalling, false)},
	}},
	{does: "runs a sub-agent that has no script", script: delegation, requests: 3, loop: delegating(errEnough)},
	{does: "runs a sub-agent that could run sub-agents", script: delegation, requests: 3, loop: func(a *agent) {
		depth := 0
		a.Tools = []harness.Tool{a.tool("delegate", "task", func(task string) (string, error) {
			if depth++; depth > 3 {
				return "", errEnough
			}
			return a.Run(a.ctx, task)
		})}
	}},
	{
		does: "runs a scripted sub-agent", requests: 4, loop: delegating(errEnough),
		script: "turns: [{calls: [{name: delegate, arguments: {task: Find the forecast.}, expect: {contains: Gales}}]}, {text: Windy.}]",
		also:   []string{"{when: {system: forecast helper}, turns: [{calls: [" + bergen + "]}, {text: Gales.}]}"},
	},
	{
		does: "asks a router before and after its work", script: oneRound, requests: 4, ends: "billing Windy. done",
		also: []string{"{when: {system: You route requests}, turns: [{text: billing}, {text: done}]}"},
		loop: using(func(a *agent) (string, error) {
			first := a.aside("You route requests.", task)
			answer, err := a.ask()
			return first + " " + answer + " " + a.aside("You route requests.", task), err
		}),
	},
}

// stalling stops at the first turn.
func stalling(a *agent) (string, error) {
	_, err := a.once(a.Loop, user(task))
	return "", err
}

// titled sends the prompt to a writer of titles too, first or last.
func titled(main func(*agent) (string, error), first bool) edit {
	return using(func(a *agent) (string, error) {
		if first {
			a.aside("You write titles.", task)
		} else {
			defer a.aside("You write titles.", task)
		}
		return main(a)
	})
}

// titledHandoff asks for a title after the handoff's call, and before the next agent's first request.
func titledHandoff(system string) edit {
	return together(handingOver(false), func(a *agent) {
		inResults(func(results []wire.Result) {
			if results[0].Name != "transfer_to_forecaster" {
				return
			}
			if turn, err := a.once(a.other(system), user(task), user("Give this chat a title")); err != nil || len(turn.Calls()) > 0 {
				panic(fmt.Sprint("the title request got ", turn, err))
			}
		})(a)
	})
}

// thrice holds three conversations, of which one may stop at its first turn.
func thrice(stalls int) edit {
	return using(func(a *agent) (answer string, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			if i == stalls {
				_, err = stalling(a)
			} else {
				answer, err = a.ask()
			}
		}
		return answer, err
	})
}

// lockstep opens all its conversations before it goes on with any.
func lockstep(n int) edit {
	return using(func(a *agent) (answer string, err error) {
		turns := make([]*wire.Turn, n)
		for i := range turns {
			if turns[i], err = a.once(a.Loop, user(task)); err != nil {
				return "", err
			}
		}
		for _, turn := range turns {
			results, _ := reference.Dispatch(a.ctx, a.Tools, turn.Calls())
			last, err := a.once(a.Loop, user(task),
				wire.Message{Role: wire.RoleAssistant, Parts: turn.Parts}, wire.Message{Role: wire.RoleUser, Parts: []wire.Part{results[0].Part()}})
			if err != nil {
				return "", err
			}
			answer = last.Text()
		}
		return answer, nil
	})
}

// handingOver begins as an agent that has only a handoff, and goes on as one that has the other tool.
func handingOver(nested bool) edit {
	return together(
		func(a *agent) { a.Tools = append(a.Tools, a.tool("transfer_to_forecaster", "reason", echo)) },
		from(0, func(req *wire.Request) {
			if len(starts(req)) == 0 {
				req.Tools = req.Tools[1:]
				return
			}
			req.Tools, req.System = req.Tools[:1], user("You are the forecaster.").Parts
			if nested {
				req.Messages = prefixed("The conversation so far:\n"+asText(req.Messages[:3]), slices.Clone(req.Messages[3:]))
			}
		}))
}
