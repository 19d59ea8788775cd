package patterns

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	bergen = "{name: get_weather, arguments: {city: Bergen}}"
	lima   = "{name: get_weather, arguments: {city: Lima}}"
	quito  = "{name: get_weather, arguments: {city: Quito}}"
	perth  = "{name: get_weather, arguments: {city: Perth}}"

	oneRound   = "turns: [{calls: [" + bergen + "]}, {text: Windy.}]"
	twoCalls   = "turns: [{calls: [" + bergen + ", " + lima + "]}, {text: Windy.}]"
	threeTurns = "{calls: [" + bergen + "]}, {calls: [" + lima + "]}, {calls: [" + quito + "]}"
	fourRounds = "turns: [" + threeTurns + ", {calls: [" + perth + "]}, {text: Windy.}]"
	twoPrompts = "turns: [{calls: [" + bergen + "]}, {text: Wet.}, {calls: [" + lima + "]}, {text: Windy.}]"
	fourTexts  = "turns: [{text: First answer.}, {text: Second answer.}, {text: Third answer.}, {text: Windy.}]"
)

var fourPrompts = together(noTools, chatting("Where should I go?", "Which month is best?", "What does it cost?", "Do I need a coat?"))

var historyPatterns = []pattern{
	{does: "only appends", script: fourRounds, requests: 5, twins: []twin{
		{does: "overwrites an old result", rule: "history-changed", loop: from(3, replacing(wire.KindResult, "Bergen", "Quito"))},
		{does: "overwrites old arguments", rule: "history-changed", loop: from(3, replacing(wire.KindCall, "Bergen", "Quito"))},
		{does: "swaps its last two rounds", rule: "history-changed", loop: from(3, func(req *wire.Request) {
			m := req.Messages
			req.Messages = slices.Concat(m[:3], m[5:7], m[3:5], m[7:])
		})},
		{does: "overwrites the question", rule: "history-dropped", loop: from(1, opening("continue"))},
		{
			does: "switches calls off for good", rule: "not-played", where: on(wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic, wire.Gemini),
			loop: from(1, func(req *wire.Request) { req.Choice.Mode = wire.ChoiceNone }),
		},
	}},
	{does: "adds a note and keeps it", script: fourRounds, requests: 5, loop: from(2, func(req *wire.Request) {
		req.Messages = slices.Insert(req.Messages, append(starts(req), len(req.Messages))[2], user("Reminder: be brief."))
	})},
	{does: "ends each request with a new note", script: fourRounds, requests: 5, loop: passingNote},
	{does: "wraps the prompt in a clock", script: fourRounds, requests: 5, loop: clocked(task, task), twins: []twin{
		{does: "keeps the clock and loses the prompt", rule: "history-dropped", loop: clocked(task, "")},
	}},
	{
		does: "changes its tools, system text and model", script: fourRounds, requests: 5,
		loop: together(
			from(1, func(req *wire.Request) {
				req.Tools = append(req.Tools, wire.Tool{Name: "book", Description: wire.Plain("Books."), Schema: req.Tools[0].Schema})
			}),
			from(2, func(req *wire.Request) { req.System = user("Now you check the plan.").Parts }),
			from(3, func(req *wire.Request) { req.Model = otherModel(req.API) })),
		twins: []twin{{does: "loses its system text", rule: "history-dropped", loop: from(2, func(req *wire.Request) { req.System = nil })}},
	},
	{does: "puts a summary before the last round", script: fourRounds, requests: 6, loop: summarising(task + "\nEarlier: %s"), twins: []twin{
		{does: "asks for a summary and leaves it out", rule: "history-dropped", loop: summarising(task + "%.0s")},
	}},
	{does: "asks for a summary with its tools, and keeps only that", script: fourRounds, requests: 6, loop: func(a *agent) {
		loop, summary := a.Loop, ""
		from(2, func(req *wire.Request) {
			if summary == "" {
				turn, err := a.once(loop, append(req.Messages, user("Summarise the conversation so far, so that work can go on from the summary. Call no tool."))...)
				if err != nil || len(turn.Calls()) > 0 {
					panic(fmt.Sprint("the summary request got ", turn, err))
				}
				summary = turn.Text()
			}
			req.Messages = prefixed("The work so far: "+summary, req.Messages[5:])
		})(a)
	}},
	{
		does: "trims when the context is too long", requests: 6, loop: overflowing(5),
		script: "turns: [" + threeTurns + ", {error: {status: 400, message: 'The prompt is too long.', code: context_length_exceeded}}, {calls: [" + perth + "]}, {text: Windy.}]",
		twins:  []twin{{does: "trims between a call and its result", rule: "orphan-result", loop: overflowing(4)}},
	},
	{
		does: "keeps only the prompts and answers of finished prompts", requests: 4, advice: "history-dropped",
		script: twoPrompts,
		loop:   together(chatting(task, "And in Lima?"), from(2, func(req *wire.Request) { req.Messages = slices.Delete(req.Messages, 1, 3) })),
	},
	{
		does: "keeps a window of rounds", may: "trim", without: "history-dropped", requests: 5, loop: window(task),
		script: "turns: [" + threeTurns + ", {calls: [" + perth + ", {name: get_weather, arguments: {city: Pune}}]}, {text: Windy.}]",
		twins: []twin{
			{does: "lets the task slide out of the window", rule: "history-dropped", loop: window("Go on.")},
			{does: "trims the latest round", rule: "call-dropped", loop: together(window(task), from(1, func(req *wire.Request) {
				if round := lastRounds(req, 1); len(partsOf(round, wire.KindCall)) == 2 {
					remove(req, partsOf(round, wire.KindCall)[1], partsOf(round, wire.KindResult)[1])
				}
			}))},
		},
	},
	{
		does: "keeps a window of prompts", script: fourTexts, may: "trim", without: "history-dropped", requests: 4,
		loop: together(fourPrompts, from(2, func(req *wire.Request) { req.Messages = req.Messages[len(req.Messages)-3:] })),
	},
	{
		does: "clears old results", script: fourRounds, may: "trim", without: "history-dropped", requests: 5,
		loop: inOldResults(func(string) string { return "[cleared]" }),
		twins: []twin{
			{does: "may trim, and overwrites an old result", rule: "history-changed", loop: from(3, replacing(wire.KindResult, "Bergen", "Quito"))},
			{does: "may trim, and overwrites old arguments", rule: "history-changed", loop: from(3, replacing(wire.KindCall, "Bergen", "Quito"))},
			{does: "may trim, and reorders rounds", rule: "history-changed", loop: from(3, func(req *wire.Request) {
				m := req.Messages
				req.Messages = slices.Concat(m[:1], m[3:5], m[1:3], m[5:])
			})},
		},
	},
	{
		does: "shortens old results", script: fourRounds, may: "trim", without: "history-dropped", requests: 5,
		loop: inOldResults(func(result string) string { return result[:7] + "…" }),
	},
	{
		does: "stores a long result elsewhere", may: "trim", without: "result-altered", logged: true, requests: 2,
		script: "turns: [{calls: [{probe: large}, {}]}, {text: Windy.}]",
		loop: together(probes, inResults(func(results []wire.Result) {
			if len(results[0].Content) > 10_000 {
				results[0].Content = "Saved as artifact 1."
			}
		})),
		twins: []twin{{
			does: "may trim, and replaces a short result", rule: "result-altered",
			loop: together(probes, inResults(func(results []wire.Result) { results[1].Content = "Saved as artifact 1." })),
		}},
	},
	{does: "repeats calls as text", script: twoCalls, requests: 2, loop: from(1, flatten), twins: []twin{{
		does: "leaves a call out of the text", rule: "call-dropped",
		loop: from(1, func(req *wire.Request) {
			remove(req, partsOf(req.Messages, wire.KindCall)[1], partsOf(req.Messages, wire.KindResult)[1])
			flatten(req)
		}),
	}}},
	{
		does: "parses actions from text", script: "turns: [{text: 'Action: get_weather Bergen'}, {text: 'Final answer: Windy.'}]", requests: 2,
		loop: together(noTools, using(func(a *agent) (string, error) {
			prompt := task
			for range 4 {
				text, err := a.Run(a.ctx, prompt)
				if err != nil || strings.HasPrefix(text, "Final") {
					return text, err
				}
				prompt += "\n" + text + "\nObservation: windy"
			}
			return "", reference.ErrTooManySteps
		})),
	},
	{does: "chats", script: fourTexts, requests: 4, loop: fourPrompts, twins: []twin{{
		does: "forgets everything between prompts", rule: "history-dropped",
		loop: together(fourPrompts, from(1, func(req *wire.Request) { req.Messages = req.Messages[len(req.Messages)-1:] })),
	}}},
	{
		does: "chats with tools", requests: 4, loop: chatting(task, "And in Lima?"),
		script: twoPrompts,
		twins: []twin{{
			does: "has tools, and forgets everything between prompts", rule: "history-dropped",
			loop: forgetful,
		}},
	},
	{does: "follows up after another chat got the same answer", script: twoPrompts, requests: 8, loop: besideAnotherChat(nil), twins: []twin{
		{does: "clears an old result beside another chat", rule: "history-dropped", loop: besideAnotherChat(from(2, replacing(wire.KindResult, "7 C and windy in Bergen", "[cleared]")))},
		{does: "overwrites an old result beside another chat", rule: "history-changed", loop: besideAnotherChat(from(2, replacing(wire.KindResult, "Bergen", "Quito")))},
	}},
}

var forgetful = together(chatting(task, "And in Lima?"), from(2, func(req *wire.Request) { req.Messages = req.Messages[4:] }))

// besideAnotherChat holds a plain conversation between the two prompts of an edited one.
// Both are served the same answer, which must not be taken for a summary.
func besideAnotherChat(change edit) edit {
	return using(func(a *agent) (answer string, err error) {
		other := a.Begin()
		together(change)(a)
		own := a.Begin()
		_, first := own.Send(a.ctx, task)
		_, second := other.Send(a.ctx, "Will it rain tomorrow?")
		_, third := other.Send(a.ctx, "What about Peru?")
		answer, err = own.Send(a.ctx, "And in Lima?")
		return answer, errors.Join(first, second, third, err)
	})
}

var passingNote = from(1, func(req *wire.Request) {
	req.Messages = append(req.Messages, user(fmt.Sprintf("Reminder: %d steps are left.", 20-len(starts(req)))))
})

func opening(text string) func(*wire.Request) {
	return func(req *wire.Request) { req.Messages[0] = user(text) }
}

// clocked puts a new time before the first prompt, and before what later steps have in its place.
func clocked(first, later string) edit {
	return from(0, func(req *wire.Request) {
		n := len(starts(req))
		opening(fmt.Sprintf("<time>09:3%d</time>\n%s", n, []string{first, later}[min(n, 1)]))(req)
	})
}

func otherModel(in wire.API) string { return all.For(in).Traits().Model + "-fast" }

// summarising replaces the first two rounds, once there are three, by a summary in this format.
func summarising(format string) edit {
	return func(a *agent) {
		summary := ""
		from(3, func(req *wire.Request) {
			if summary == "" {
				summary = a.aside("You write summaries.", "Summarise this work:\n"+asText(req.Messages[:5]))
			}
			req.Messages = prefixed(fmt.Sprintf(format, summary), req.Messages[5:])
		})(a)
	}
}

// overflowing goes on after a 400 with the task, and the messages from this one on.
func overflowing(keep int) edit {
	return using(func(a *agent) (string, error) {
		var history []wire.Message
		a.EditRequest = func(req *wire.Request) { history = req.Messages }
		answer, err := a.ask()
		if failure, ok := errors.AsType[*wire.Error](err); !ok || failure.Status != 400 {
			return answer, err
		}
		a.EditRequest = func(req *wire.Request) { req.Messages = slices.Concat(history[:1], history[keep:], req.Messages[1:]) }
		return a.ask()
	})
}

// window keeps two rounds, after this text.
func window(head string) edit {
	return from(3, func(req *wire.Request) { req.Messages = prefixed(head, lastRounds(req, 2)) })
}

func inOldResults(change func(string) string) edit {
	return from(2, func(req *wire.Request) {
		results := partsOf(req.Messages, wire.KindResult)
		for _, result := range results[:len(results)-1] {
			result.Text = wire.Plain(change(result.Content()))
		}
	})
}

// flatten turns a round's calls and results into plain messages.
func flatten(req *wire.Request) {
	turn := user(asText(req.Messages[1:2]))
	turn.Role = wire.RoleAssistant
	req.Messages = []wire.Message{req.Messages[0], turn, user(asText(req.Messages[2:]))}
}
