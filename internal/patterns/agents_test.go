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
		also:   "{when: {system: forecast helper}, turns: [{calls: [" + bergen + "]}, {text: Gales.}]}",
	},
	{
		does: "asks a router before and after its work", script: oneRound, requests: 4, ends: "billing Windy. done",
		also: "{when: {system: You route requests}, turns: [{text: billing}, {text: done}]}",
		loop: using(func(a *agent) (string, error) {
			first := a.aside("You route requests.", task)
			answer, err := a.ask()
			return first + " " + answer + " " + a.aside("You route requests.", task), err
		}),
	},
}

// thrice holds three conversations, of which one may stop at its first turn.
func thrice(stalls int) edit {
	return using(func(a *agent) (answer string, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			if i == stalls {
				_, err = a.once(a.Loop, user(task))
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
