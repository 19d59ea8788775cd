package planted

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A view is a request as a prompt and rounds, which edits change before it is put together again.
type view struct {
	*wire.Request
	prompt []wire.Message
	rounds [][]wire.Message
	notes  []wire.Message
	step   int
	// ask sends a side request, and summary keeps the reply to one between steps.
	ask     func(system, text string) string
	summary *string
}

func viewOf(req *wire.Request) *view {
	v := &view{Request: req}
	for _, message := range req.Messages {
		switch last := len(v.rounds) - 1; {
		case message.Role == wire.RoleAssistant:
			v.rounds = append(v.rounds, []wire.Message{message})
		case last < 0:
			v.prompt = append(v.prompt, message)
		default:
			v.rounds[last] = append(v.rounds[last], message)
		}
	}
	v.step = len(v.rounds) + 1
	return v
}

func firstOf(kind wire.Kind, round []wire.Message) *wire.Part {
	for _, message := range round {
		if i := slices.IndexFunc(message.Parts, is(kind)); i >= 0 {
			return &message.Parts[i]
		}
	}
	return nil
}

// legalEdits apply in the order of their names. Those that say "trim" need that declared.
var legalEdits = map[string]func(*view){
	"1 summary": func(v *view) {
		if v.step >= 4 && *v.summary == "" {
			*v.summary = v.ask("You write summaries.", "Sum up: "+firstOf(wire.KindResult, v.rounds[0]).Content())
		}
		if v.step >= 4 {
			v.rounds, v.prompt = v.rounds[1:], append(v.prompt, said(wire.RoleUser, "Earlier: "+*v.summary))
		}
	},
	"2 trim to a window": func(v *view) { v.rounds = v.rounds[max(0, len(v.rounds)-4):] },
	"3 trim old results": func(v *view) {
		for _, round := range v.rounds[:max(0, len(v.rounds)-3)] {
			firstOf(wire.KindResult, round).Text = wire.Plain("[cleared]")
		}
	},
	"a clock around the prompt": func(v *view) {
		part := &v.prompt[0].Parts[0]
		part.Text = wire.Plain(fmt.Sprintf("<now>12:00:%02d</now>\n%s", v.step, part.Text))
	},
	"a clock in the system text": func(v *view) { v.System = said(wire.RoleSystem, fmt.Sprint("Be brief. Step ", v.step)).Parts },
	"a guardrail":                func(v *view) { v.ask("Answer SAFE or UNSAFE.", v.prompt[0].Text()) },
	"a note at the end": func(v *view) {
		v.notes = append(v.notes, said(wire.RoleUser, fmt.Sprint(10-v.step, " steps are left.")))
	},
	"a note sent once": func(v *view) {
		if v.step == 2 {
			v.notes = append(v.notes, said(wire.RoleUser, "Mind the units."))
		}
	},
	"a tool added": func(v *view) {
		if v.step > 2 {
			v.Tools = append(v.Tools, wire.Tool{Name: "added", Schema: `{"type":"object","properties":{"a":{"type":"string"}}}`})
		}
	},
	"old keys sorted": func(v *view) {
		for _, round := range v.rounds[:max(0, len(v.rounds)-1)] {
			call := firstOf(wire.KindCall, round)
			call.Text = wire.Plain(remarshal(call.Text.String(), true))
		}
	},
	"open files first": func(v *view) {
		v.prompt = slices.Insert(v.prompt, 0, said(wire.RoleUser, []string{"Open: main.go", "Nothing is selected", "Branch: fix"}[v.step%3]))
	},
}

// illegalEdits get a view with three rounds or more.
var illegalEdits = map[string]struct {
	rules []string
	edit  func(*view)
}{
	"an old result overwritten": {[]string{"history-changed"}, func(v *view) {
		n := len(v.rounds)
		firstOf(wire.KindResult, v.rounds[n-2]).Text = firstOf(wire.KindResult, v.rounds[n-1]).Text
	}},
	"old arguments overwritten": {[]string{"history-changed"}, func(v *view) {
		firstOf(wire.KindCall, v.rounds[len(v.rounds)-2]).Text = wire.Plain(`{"query":"other","id":7,"text":"other","folder":7}`)
	}},
	"rounds swapped": {[]string{"history-changed"}, func(v *view) {
		n := len(v.rounds)
		v.rounds[n-2], v.rounds[n-3] = v.rounds[n-3], v.rounds[n-2]
	}},
	"the task gone": {[]string{"history-dropped"}, func(v *view) {
		v.prompt = slices.Clone(v.prompt)
		for i := range v.prompt {
			if text := v.prompt[i].Text(); text[len(text)-len("returned."):] == "returned." {
				v.prompt[i] = said(wire.RoleUser, "continue")
			}
		}
	}},
	"the system text gone": {[]string{"history-dropped"}, func(v *view) { v.System = nil }},
	"the latest result gone": {[]string{"unanswered-call"}, func(v *view) {
		n := len(v.rounds)
		v.rounds[n-1], v.notes = v.rounds[n-1][:1], []wire.Message{said(wire.RoleUser, "Go on.")}
	}},
	"the latest arguments changed": {[]string{"arguments-changed"}, func(v *view) {
		firstOf(wire.KindCall, v.rounds[len(v.rounds)-1]).Text = wire.Plain(`{"query":"other","id":7,"text":"other","folder":7}`)
	}},
}

func TestLegalEditsComposeAndOneIllegalEditIsOneFinding(t *testing.T) {
	const calls = 7
	script := scenarios.Scenario{Name: "rounds", Turns: slices.Repeat([]scenarios.Turn{{Calls: []scenarios.Call{{}}}}, calls)}
	rapid.Check(t, func(rt *rapid.T) {
		s := rapid.SampledFrom(settings(wire.APIs(), "")).Draw(rt, "setting")
		noIDs := s.api == wire.Gemini && rapid.Bool().Draw(rt, "no ids")
		chosen := slices.Sorted(slices.Values(rapid.SliceOfDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(legalEdits))), rapid.ID).Draw(rt, "legal")))
		var options []harness.Option
		if slices.Contains(chosen, "2 trim to a window") || slices.Contains(chosen, "3 trim old results") {
			options = append(options, harness.May("trim"))
		}
		try := func(illegal func(*view), at int) wire.Verdict {
			verdict, err := harness.Try(script, func(ctx context.Context, run *harness.Run) error {
				loop := reference.Loop{API: s.api, Stream: s.stream, Client: run.Client(), Tools: run.Tools(), System: "Be brief.", MaxAttempts: 1}
				if noIDs {
					loop.Model = "gemini-2.5-flash"
				}
				side, summary := loop, ""
				loop.EditRequest = func(req *wire.Request) {
					v := viewOf(req)
					v.summary, v.ask = &summary, func(system, text string) string {
						side.Tools, side.System = nil, system
						reply, _ := side.Run(ctx, text)
						return reply
					}
					for _, name := range chosen {
						legalEdits[name](v)
					}
					if v.step == at {
						illegal(v)
					}
					req.Messages = slices.Concat(v.prompt, slices.Concat(v.rounds...), v.notes)
				}
				_, err := loop.Run(ctx, run.Prompt())
				return err
			}, options...)
			require.NoError(rt, err)
			return verdict
		}
		sound := try(nil, 0)
		require.Empty(rt, rulesOf(sound, true), "%v", sound)
		require.GreaterOrEqual(rt, sound.Requests, calls+1)

		illegal := illegalEdits[rapid.SampledFrom(slices.Sorted(maps.Keys(illegalEdits))).Draw(rt, "illegal")]
		wrong := try(illegal.edit, rapid.IntRange(5, calls+1).Draw(rt, "step"))
		assert.Equal(rt, illegal.rules, rulesOf(wrong, true), "%v", wrong)
	})
}
