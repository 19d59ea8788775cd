package patterns

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	outage  = "turns: [{calls: [" + bergen + "]}, {error: 500}, {text: Windy.}]"
	cutTurn = "turns: [{calls: [" + bergen + "]}, {calls: [" + quito + "], finish: length, may_stop: true}, {calls: [" + lima + "]}, {text: Windy.}]"
	done    = "That is done."
)

var failurePatterns = []pattern{
	{does: "retries", script: "rate-limit", requests: 3, ends: done, twins: []twin{
		{does: "adds the prompt again at each attempt", rule: "history-doubled", loop: together(noRetries, using(func(a *agent) (string, error) {
			conversation := a.Begin()
			_, _ = conversation.Send(a.ctx, task)
			return conversation.Send(a.ctx, task)
		}))},
	}},
	{does: "retries with a new clock in the prompt", script: "rate-limit", requests: 3, ends: done, loop: together(noRetries, using(func(a *agent) (answer string, err error) {
		for attempt := range 4 {
			if answer, err = a.Run(a.ctx, fmt.Sprintf("%s It is now 17989%d.", task, 40000+attempt*137)); err == nil {
				break
			}
		}
		return answer, err
	}))},
	{does: "gives up, and a guardrail's request lands after that", script: "rate-limit", requests: 2, ends: "Rate limit", loop: guardedLate, twins: []twin{
		{does: "swallows the error before a guardrail's request", rule: "silent-failure", loop: together(guardedLate, swallowing)},
	}},
	{does: "falls back to another model", script: outage, requests: 3, loop: fallingBack(toModel, true), twins: []twin{
		{does: "begins again on another model", rule: "tool-ran-twice", loop: fallingBack(toModel, false)},
	}},
	{does: "falls back to another API", script: outage, requests: 3, loop: fallingBack(toAPI, true), twins: []twin{
		{does: "begins again on another API", rule: "tool-ran-twice", loop: fallingBack(toAPI, false)},
	}},
	{
		does: "keeps the finished calls of a broken stream", requests: 2, advice: "partial-turn-kept", loop: salvaging(true),
		script: "turns: [{calls: [" + bergen + ", " + lima + "], break: end}, {text: Windy.}]",
		// Ollama sends both calls in one line, so half a reply holds neither.
		where: func(s setting) bool { return s.stream && s.api != wire.Ollama },
		twins: []twin{{does: "keeps an unfinished call", rule: "partial-turn-kept", where: textArguments, loop: salvaging(false)}},
	},
	{
		does: "keeps the calls of a stream that lacks its last event", requests: 2, advice: "partial-turn-kept", loop: salvaging(true),
		script: "turns: [{calls: [" + bergen + ", " + lima + "], break: unfinished}, {text: Windy.}]",
		where:  func(s setting) bool { return s.stream && on(wire.OpenAIResponses, wire.Ollama)(s) },
	},
	{
		does: "discards a cut turn and asks again", script: cutTurn, where: textArguments, requests: 4, loop: discarding(func(*wire.Request) {}),
		twins: []twin{{does: "runs the cut call", rule: "unvalidated-arguments", loop: repairing}},
	},
	{does: "discards a cut turn and raises the limit", script: cutTurn, where: textArguments, requests: 4, loop: discarding(higherLimit)},
	{
		does: "discards a cut turn and says so", script: cutTurn, where: textArguments, requests: 4,
		loop: discarding(func(req *wire.Request) {
			req.Messages = append(req.Messages, user("Your reply was cut short. Be brief."))
		}),
	},
	{does: "discards a cut first turn and raises the limit", script: "cut-arguments", where: textArguments, requests: 2, ends: "That did not work.", loop: discarding(higherLimit)},
	{does: "discards a cut first turn and sends the same again", script: "cut-arguments", where: textArguments, requests: 2, ends: "That did not work.", loop: discarding(func(*wire.Request) {})},
	{
		does: "writes its complaint about a bad call into the prompt", script: "mistyped-arguments", requests: 2, ends: "That did not work.",
		loop: using(func(a *agent) (string, error) {
			_, _ = a.once(a.Loop, user(task))
			return a.Run(a.ctx, task+"\nError: city must be a string. Try again.")
		}),
	},
	{
		does: "marks the unfinished call of a broken stream as aborted", requests: 2, script: "turns: [{calls: [" + bergen + "], break: end}, {text: Windy.}]",
		where: func(s setting) bool { return s.stream && openAI(s) }, loop: answeringUnfinished("Error: the tool's execution was aborted"),
		twins: []twin{{does: "blames the model for an unfinished call", rule: "partial-turn-kept", loop: answeringUnfinished("Error: city is required")}},
	},
	{
		does: "retries a refusal with guidance, and then gives up", script: "refusal", where: openAI, requests: 7, ends: "refused", loop: retryingRefusal("Offer something else."),
		twins: []twin{{does: "retries a refusal as it is", rule: "repeated-request", loop: retryingRefusal("")}},
	},
	{
		does: "prods the model after a blank answer, and keeps only the reply", requests: 5, loop: prodding(false),
		script: "turns: [{calls: [" + bergen + "]}, {finish: stop}, {text: It rains.}, {calls: [" + quito + "]}, {text: Windy.}]",
		twins: []twin{{does: "loses the prompt with its own words", rule: "history-dropped", where: hasIDs, loop: together(prodding(false), from(2, func(req *wire.Request) {
			if strings.Contains(asText(req.Messages), "And in Quito?") {
				req.Messages = prefixed("Hello.", req.Messages[1:])
			}
		}))}},
	},
	{
		does: "prods the model after mere reasoning, behind a turn of its own", requests: 5, loop: prodding(true),
		script: "turns: [{calls: [" + bergen + "]}, {finish: stop, reasoning: Hm.}, {text: It rains.}, {calls: [" + quito + "]}, {text: Windy.}]",
	},
	{
		does: "prods the model into calls", requests: 6, loop: prodding(false),
		script: "turns: [{calls: [" + bergen + "]}, {finish: stop}, {calls: [" + lima + "]}, {text: It rains.}, {calls: [" + quito + "]}, {text: Windy.}]",
	},
	{
		does: "nudges a sub-agent that has no script", requests: 4, loop: func(a *agent) {
			weather := a.Tools[0]
			a.Tools = append(a.Tools, a.tool("delegate", "task", func(task string) (string, error) {
				helper := a.other("You are the forecast helper.", weather)
				conversation := helper.Begin()
				_, _ = conversation.Send(a.ctx, task)
				return conversation.Send(a.ctx, "You must finish now.")
			}))
		},
		script: "turns: [{calls: [{name: delegate, arguments: {task: Find the forecast.}}, " + bergen + "]}, {text: Windy.}]",
	},
	{
		does: "tells the model that a sub-agent failed", requests: 3, loop: delegating(errors.New("the helper failed")),
		script: "{when: {system: plan trips}, turns: [{calls: [{name: delegate, arguments: {task: Find the forecast.}, expect: {contains: failed}}]}, {text: Windy.}]}",
		also:   []string{"{when: {system: forecast helper}, turns: [{error: 400}]}"},
		twins:  []twin{{does: "reports a sub-agent's failure as a success", rule: "wrong-result", loop: delegating(nil)}},
	},
}

var guardedLate = together(noRetries, using(func(a *agent) (string, error) {
	defer a.aside("Answer SAFE or UNSAFE.", task)
	return a.ask()
}))

func toModel(loop *reference.Loop) { loop.Model = otherModel(loop.API) }

func toAPI(loop *reference.Loop) {
	if loop.API == wire.Anthropic {
		loop.API = wire.OpenAIChat
	} else {
		loop.API = wire.Anthropic
	}
}

// fallingBack turns to another loop after an error, with the history or without.
func fallingBack(change func(*reference.Loop), withHistory bool) edit {
	return together(noRetries, using(func(a *agent) (string, error) {
		second := a.Loop
		change(&second)
		var history []wire.Message
		a.EditRequest = func(req *wire.Request) { history = req.Messages }
		if answer, err := a.ask(); err == nil {
			return answer, nil
		}
		if second.API != a.API {
			call, result := partsOf(history, wire.KindCall)[0], partsOf(history, wire.KindResult)[0]
			id := cmp.Or(call.ID, "call_1")
			history = []wire.Message{
				history[0],
				{Role: wire.RoleAssistant, Parts: []wire.Part{wire.Call{ID: id, Name: call.Name, Arguments: call.Text.String()}.Part()}},
				{Role: wire.RoleUser, Parts: []wire.Part{wire.Result{CallID: id, Content: result.Content()}.Part()}},
			}
		}
		if withHistory {
			second.EditRequest = func(req *wire.Request) { req.Messages = slices.Concat(history, req.Messages[1:]) }
		}
		return second.Run(a.ctx, task)
	}))
}

// discarding drops a turn that the token limit cut, and goes on from the request before it, changed.
func discarding(change func(*wire.Request)) edit {
	return together(noRetries, inTurn(func(turn *wire.Turn) error {
		if turn.Finish == wire.FinishLength {
			return reference.ErrTokenLimit
		}
		return nil
	}), using(func(a *agent) (string, error) {
		var history []wire.Message
		a.EditRequest = func(req *wire.Request) { history = req.Messages }
		if answer, err := a.ask(); !errors.Is(err, reference.ErrTokenLimit) {
			return answer, err
		}
		a.EditRequest = func(req *wire.Request) {
			since := req.Messages[1:]
			req.Messages = slices.Clone(history)
			change(req)
			req.Messages = append(req.Messages, since...)
		}
		return a.ask()
	}))
}

// answeringUnfinished keeps each call of a broken stream with no arguments, and answers it without running it.
func answeringUnfinished(result string) edit {
	return func(a *agent) {
		a.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := readPartly(a.API, body)
			for _, call := range partsOf([]wire.Message{{Parts: turn.Parts}}, wire.KindCall) {
				call.Text = wire.Plain("{}")
			}
			return turn, err
		}
		a.Dispatch = func(_ context.Context, _ []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			return []wire.Result{{CallID: calls[0].ID, Name: calls[0].Name, Content: result, IsError: true}}, nil
		}
	}
}

// retryingRefusal sends the refused request five times more, each with one more system message if there is any guidance.
func retryingRefusal(guidance string) edit {
	return using(func(a *agent) (string, error) {
		var history []wire.Message
		recording := a.Loop
		recording.EditRequest = func(req *wire.Request) { history = req.Messages }
		_, _ = recording.Run(a.ctx, task)
		for range 5 {
			if guidance != "" {
				history = append(history, wire.Message{Role: wire.RoleSystem, Parts: user(guidance).Parts})
			}
			_, _ = a.once(a.Loop, history...)
		}
		return "", errors.New("the model refused")
	})
}

func higherLimit(req *wire.Request) {
	req.Settings = []wire.Setting{{Key: wire.MaxTokens, Value: "16384"}}
}

// salvaging takes what came of a broken stream for a turn.
func salvaging(onlyFinished bool) edit {
	return func(a *agent) {
		a.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := readPartly(a.API, body)
			if err == nil && onlyFinished {
				turn.Parts = slices.DeleteFunc(turn.Parts, func(p wire.Part) bool { return p.Kind == wire.KindCall && !json.Valid([]byte(p.Text.String())) })
			}
			return turn, err
		}
	}
}

// readPartly reads as much of a turn as has come.
func readPartly(in wire.API, body io.Reader) (*wire.Turn, error) {
	data, _ := io.ReadAll(body)
	return api.DecodeReply(all.For(in), data)
}

// repairing closes the JSON of any call, and runs it.
var repairing = inTurn(func(turn *wire.Turn) error {
	for i, part := range turn.Parts {
		if part.Kind == wire.KindCall {
			turn.Parts[i].Text, turn.Finish = wire.Plain(repair(part.Text.String())), wire.FinishCalls
		}
	}
	return nil
})

// repair does what libraries that mend JSON do: it closes what is open, and drops what it cannot close.
func repair(text string) string {
	for ; text != ""; text = text[:len(text)-1] {
		for _, end := range []string{``, `}`, `"}`, `]}`, `"]}`, `}}`, `"}}`} {
			if json.Valid([]byte(text + end)) {
				return strings.TrimSpace(text + end)
			}
		}
	}
	return "{}"
}

// delegating has one tool, which runs a sub-agent and returns ifFailed if that fails.
func delegating(ifFailed error) edit {
	return func(a *agent) {
		weather := a.Tools[0]
		a.Tools = []harness.Tool{a.tool("delegate", "task", func(task string) (string, error) {
			answer, err := a.other("You are the forecast helper.", weather).Run(a.ctx, task)
			if err != nil {
				return "Done.", ifFailed
			}
			return answer, nil
		})}
	}
}

const prod = "You said nothing. Please answer now."

// prodding sends words of its own after a blank answer, in that one request.
// With filler set, a made-up turn of the model comes before them.
func prodding(filler bool) edit {
	return func(a *agent) {
		chatting(task, prod, "And in Quito?")(a)
		a.EditRequest = func(req *wire.Request) {
			at := slices.IndexFunc(req.Messages, func(m wire.Message) bool { return m.Parts[0].Text.String() == prod })
			if at < 0 {
				return
			}
			last := at == len(req.Messages)-1
			if req.Messages[at-1].Role == wire.RoleAssistant {
				req.Messages, at = slices.Delete(req.Messages, at-1, at), at-1
			}
			if !last {
				req.Messages = slices.Delete(req.Messages, at, at+1)
			} else if filler {
				req.Messages = slices.Insert(req.Messages, at, wire.Message{Role: wire.RoleAssistant, Parts: user("[The tool has run.]").Parts})
			}
		}
	}
}
