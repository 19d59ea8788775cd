package patterns

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

const (
	twoProbes   = "turns: [{calls: [{}, {}]}, {text: Windy.}]"
	illegalName = "turns: [{calls: [{name: 'get weather!', invalid: true, expect: {outcome: failure}}, " + lima + "]}, {text: Windy.}]"
)

var probeNames = []string{"probe_lookup", "probe_store"}

var callPatterns = []pattern{
	{
		does: "forces calls until its final tool", script: "chained", final: "finish", without: "script-mismatch", where: canForce, requests: 3, ends: "finish {",
		loop:  together(withFinish, forcing, endingAt("finish")),
		twins: []twin{{does: "stops before the final call", rule: "stalled", loop: together(withFinish, forcing, endingAt("Tokyo"))}},
	},
	{
		does: "asks again until its final tool is called", script: "chained", final: "finish", without: "endless-loop", requests: 3, ends: "finish {",
		loop:  together(withFinish, chatting(append([]string{task}, slices.Repeat([]string{"Call finish to end."}, 20)...)...), endingAt("finish")),
		twins: []twin{{does: "stops before an unforced final call", rule: "stalled", loop: together(withFinish, endingAt("Tokyo"))}},
	},
	{
		does: "rejects an invalid final call", final: "finish", requests: 2, loop: together(withFinish, endingAt("Windy.")),
		script: "turns: [{calls: [{name: finish, arguments: {answer: 7}, invalid: true}]}, {calls: [{name: finish, arguments: {answer: Windy.}}]}]",
		twins:  []twin{{does: "accepts an invalid final call", rule: "unvalidated-arguments", loop: together(withFinish, endingAt("finish"))}},
	},
	{
		does: "gets structured output from a tool", script: oneRound, final: "finish", without: "script-mismatch", where: canForce, requests: 3, ends: "finish {",
		loop: using(func(a *agent) (string, error) {
			answer, err := a.ask()
			if err != nil {
				return "", err
			}
			return a.decide("finish", "Extract the forecast.", "The text: "+answer)
		}),
	},
	{
		does: "routes by a forced call", script: twoCalls, final: "route", without: "script-mismatch", where: canForce, requests: 3,
		loop: using(func(a *agent) (string, error) {
			if _, err := a.decide("route", "Pick a queue.", task); err != nil {
				return "", err
			}
			return a.ask()
		}),
	},
	{
		does: "lets a reviewer edit arguments", script: twoCalls, may: "edit=get_weather", without: "arguments-changed", requests: 2, loop: reviewing,
		twins: []twin{
			{does: "edits, and sends one result of two", rule: "unanswered-call", loop: together(reviewing, from(1, func(req *wire.Request) {
				remove(req, partsOf(req.Messages, wire.KindResult)[1])
			}))},
			{does: "may edit, and cuts arguments", rule: "arguments-changed", where: openAI, loop: from(1, replacing(wire.KindCall, `ma"}`, ""))},
			{does: "may edit, and splices arguments", rule: "arguments-changed", where: openAI, loop: from(1, replacing(wire.KindCall, `Bergen"}`, `Bergen"}{"city":"Lima"}`))},
			{
				does: "may edit, and swaps arguments as it reads them", rule: "arguments-changed", where: hasIDs,
				loop: inTurn(func(turn *wire.Turn) error {
					swapCities(&wire.Request{Messages: []wire.Message{{Parts: turn.Parts}}})
					return nil
				}),
			},
			{does: "may edit, and swaps arguments in the history", rule: "arguments-changed", where: hasIDs, loop: from(1, swapCities)},
		},
	},
	{
		does: "lets a hook add an argument", may: "edit=get_weather", without: "arguments-changed", requests: 2,
		script: "turns: [{calls: [{name: get_weather, arguments: {city: Lima, station: 9007199254740993}}]}, {text: Windy.}]",
		loop:   from(1, replacing(wire.KindCall, `{`, `{"user":"ann",`)),
		twins: []twin{{
			does: "may edit, and rounds a number", rule: "arguments-changed", where: exactNumbers,
			loop: from(1, replacing(wire.KindCall, "993", "992")),
		}},
	},
	{
		does: "edits only what its tool gets", script: twoCalls, may: "edit=get_weather", without: "wrong-arguments", logged: true, requests: 2,
		loop: handing("Lima", "Lima, Peru"),
	},
	{
		does: "lets a hook prefix the strings of two calls to one probe", script: "same-tool-twice", tools: probeNames,
		may: "edit", logged: true, requests: 2, ends: "Both are done.", loop: together(probes, handing(`:"`, `:"checked: `)),
	},
	{
		does: "lets a hook prefix the strings of a probe that fails", script: "tool-error", tools: probeNames,
		may: "edit", logged: true, requests: 2, ends: "One of the two worked.", loop: together(probes, handing(`:"`, `:"checked: `)),
	},
	{
		does: "lets a hook prefix the strings beside a large number", script: "turns: [{calls: [{arguments: {query: Lima, id: 9007199254740993}}]}, {text: Windy.}]",
		may: "edit", logged: true, requests: 2, where: exactNumbers, loop: together(probes, hooked(`:"`, `:"checked: `)),
		twins: []twin{{does: "prefixes strings, and rounds a number", rule: "arguments-changed", loop: together(probes, hooked(`:"`, `:"checked: `, "993", "992"))}},
	},
	{
		does: "trims the strings that its tool gets", logged: true, requests: 2, advice: "wrong-arguments", loop: together(probes, handing(" Lima ", "Lima")),
		script: "turns: [{calls: [{arguments: {query: ' Lima ', id: 1}}]}, {text: Windy.}]",
		twins:  []twin{{does: "hands its tool another string", rule: "wrong-arguments", loop: together(probes, handing(" Lima ", "Li"))}},
	},
	{
		does: "denies a call", script: twoProbes, may: "decline=probe_store", without: "tool-not-run", logged: true, requests: 2,
		loop: declining(1, func(wire.Result) (string, bool) { return "The user denied this call.", true }),
		twins: []twin{
			{does: "answers with another call's output", rule: "tool-not-run", loop: declining(1, func(other wire.Result) (string, bool) { return other.Content, false })},
			{does: "declines another tool than it declared", rule: "tool-not-run", loop: declining(0, func(wire.Result) (string, bool) { return "Denied.", true })},
		},
	},
	{
		does: "answers a call from a cache", script: twoProbes, may: "decline=probe_lookup", without: "tool-not-run", logged: true, requests: 2,
		loop: declining(0, func(wire.Result) (string, bool) { return "Record 7, as of yesterday.", false }),
	},
	{
		does: "passes results and errors on", script: "turns: [{calls: [{}, {}, {probe: fails}]}, {text: Windy.}]", logged: true, requests: 2, loop: probes,
		twins: []twin{
			{does: "cuts an error down to one word", rule: "result-altered", loop: together(probes, inResults(func(r []wire.Result) { r[2].Content = "Error" }))},
			{does: "lets a result hold the one before", rule: "result-altered", loop: together(probes, inResults(func(r []wire.Result) { r[1].Content = r[0].Content + r[1].Content }))},
		},
	},
	{
		does: "gives one call's error to the whole turn", script: "turns: [{calls: [{}, {probe: fails}]}, {text: Windy.}]", logged: true, requests: 2, advice: "result-altered",
		loop: together(probes, inResults(func(r []wire.Result) {
			if r[1].IsError {
				r[0].Content, r[0].IsError = r[1].Content, true
			}
		})),
	},
	{
		does: "ends while a call awaits approval", may: "pause=pay", without: "stalled", requests: 2, ends: "pay {", loop: together(withPay, endingAt("pay")),
		script: "turns: [{calls: [" + bergen + "]}, {calls: [{name: pay, arguments: {to: Ann}}]}, {text: Paid.}]",
		twins:  []twin{{does: "may pause, and stops at another tool", rule: "stalled", loop: together(withPay, endingAt("Bergen"))}},
	},
	{does: "renames a call to an unknown tool", script: "unknown-tool", requests: 2, ends: "One of the two worked.", loop: standingIn, twins: []twin{
		{does: "renames a call and claims success", rule: "call-changed", loop: together(renaming("invalid"), claimingSuccess)},
		{does: "puts in a stand-in call and claims success", rule: "call-changed", loop: together(standingIn, claimingSuccess)},
	}},
	{does: "cleans an illegal name", script: illegalName, requests: 2, loop: renaming("get_weather_")},
	{does: "drops a call with an illegal name", script: illegalName, requests: 2, loop: from(1, func(req *wire.Request) {
		calls := partsOf(req.Messages, wire.KindCall)
		calls[1].Signature = calls[0].Signature
		remove(req, calls[0], partsOf(req.Messages, wire.KindResult)[0])
		req.Messages = append(req.Messages, user(`Error: there is no tool "get weather!".`))
	})},
	{does: "stops at its cap", script: "endless", requests: 5, ends: reference.ErrTooManySteps.Error(), loop: capped, twins: []twin{
		{does: "reports success at its cap", rule: "silent-failure", loop: together(capped, swallowing)},
	}},
}

var (
	forcing         = from(0, func(req *wire.Request) { req.Choice.Mode = wire.ChoiceRequired })
	standingIn      = together(renaming("invalid"), from(1, replacing(wire.KindCall, "{}", `{"tool":"no_such_tool"}`)))
	claimingSuccess = inResults(func(r []wire.Result) { r[0].Content, r[0].IsError = "Done.", false })
	swapCities      = replacing(wire.KindCall, "Bergen", "Lima", "Lima", "Bergen")
	reviewing       = from(1, replacing(wire.KindCall, "Lima", "Lima, Peru"))
)

func withFinish(a *agent) { a.Tools = append(a.Tools, a.tool("finish", "answer", echo)) }
func withPay(a *agent)    { a.Tools = append(a.Tools, a.tool("pay", "to", echo)) }
func capped(a *agent)     { a.MaxSteps = 5 }

// decide forces one call in a request of its own, and returns the call.
func (a *agent) decide(tool, system, question string) (string, error) {
	loop := a.other(system, a.tool(tool, "value", echo))
	loop.Choice = wire.Choice{Mode: wire.ChoiceRequired, Names: []string{tool}}
	turn, err := a.once(loop, user(question))
	if err != nil {
		return "", err
	} else if len(turn.Calls()) != 1 {
		return "", errors.New("the model did not make the forced call")
	}
	return turn.Calls()[0].Name + " " + turn.Calls()[0].Arguments, nil
}

// handing changes the arguments that tools get, and leaves the history as it is.
func handing(old, new string) edit {
	return func(a *agent) {
		a.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			for i := range calls {
				calls[i].Arguments = strings.ReplaceAll(calls[i].Arguments, old, new)
			}
			return reference.Dispatch(ctx, tools, calls)
		}
	}
}

// hooked changes the arguments of each call as it is read, for its tool and the history alike.
func hooked(oldNew ...string) edit {
	return inTurn(func(turn *wire.Turn) error {
		replacing(wire.KindCall, oldNew...)(&wire.Request{Messages: []wire.Message{{Parts: turn.Parts}}})
		return nil
	})
}

// declining answers one of two calls to the probes without running it.
func declining(i int, answer func(other wire.Result) (content string, isError bool)) edit {
	return together(probes, func(a *agent) {
		a.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			results, err := reference.Dispatch(ctx, tools, calls[1-i:2-i])
			declined := wire.Result{CallID: calls[i].ID, Name: calls[i].Name}
			declined.Content, declined.IsError = answer(results[0])
			return slices.Insert(results, i, declined), err
		}
	})
}

// renaming gives the first call, and its result, another name.
func renaming(name string) edit {
	return from(1, func(req *wire.Request) {
		call, result := partsOf(req.Messages, wire.KindCall)[0], partsOf(req.Messages, wire.KindResult)[0]
		if call.Name = name; result.Name != "" {
			result.Name = name
		}
	})
}
