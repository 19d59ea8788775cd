package patterns

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestMessagesAreTrueOfTheLoop(t *testing.T) {
	streamed := func(s setting) bool { return s.stream }
	for _, test := range []struct {
		pattern
		outcome stub.Outcome
		untrue  string
	}{
		{pattern{does: "adds a note in place of each turn", script: oneRound, loop: from(1, func(req *wire.Request) {
			n := len(starts(req))
			req.Messages = req.Messages[:1]
			for i := range n {
				req.Messages = append(req.Messages, user(fmt.Sprint("Try again, attempt ", i)))
			}
		})}, stub.Fail, "nothing added"},
		{pattern{does: "keeps only the text of a broken stream", script: "truncated-stream", where: streamed, loop: keepingText}, stub.Pass, "in this request"},
		{pattern{
			does: "cuts arguments and does not stream", script: oneRound, where: func(s setting) bool { return openAI(s) && !s.stream },
			loop: from(1, replacing(wire.KindCall, `gen"}`, "")),
		}, stub.Fail, "fragment"},
		{pattern{
			does: "drops a call and does not stream", script: twoCalls, where: func(s setting) bool { return !s.stream },
			loop: from(1, func(req *wire.Request) {
				remove(req, partsOf(req.Messages, wire.KindCall)[1], partsOf(req.Messages, wire.KindResult)[1])
			}),
		}, stub.Fail, "fragment"},
		{pattern{does: "forgets everything between prompts", script: twoPrompts, loop: forgetful}, stub.Fail, "tool-ran-twice"},
		{pattern{does: "swaps arguments, and has declared edits", script: twoCalls, may: "edit", where: hasIDs, loop: from(1, swapCities)}, stub.Fail, "add --may edit"},
	} {
		test.each(t, test.does, nil, func(t *testing.T, s setting) {
			verdict, _ := test.try(t, s, test.loop)
			require.Equal(t, test.outcome, verdict.Outcome, "%v", verdict)
			assert.NotContains(t, verdict.String(), test.untrue)
		})
	}
}

// keepingText keeps the words of a broken turn, and asks the model to go on.
var keepingText = together(chatting(task, "Go on."), func(a *agent) {
	a.Parse = func(body io.Reader) (*wire.Turn, error) {
		turn, err := readPartly(a.API, body)
		if err == nil && turn.Finish == "" {
			turn.Parts = slices.DeleteFunc(turn.Parts, func(p wire.Part) bool { return p.Kind == wire.KindCall })
		}
		return turn, err
	}
})

func TestStrictFailsAWithdrawnNote(t *testing.T) {
	p := pattern{script: oneRound}
	p.each(t, "note", nil, func(t *testing.T, s setting) {
		verdict, _ := p.try(t, s, from(0, func(req *wire.Request) {
			if len(starts(req)) == 0 {
				req.Messages = append(req.Messages, user("Reminder: be brief."))
			}
		}), harness.Strict())
		requireOnly(t, "unstable-prefix", verdict)
	})
}

func TestAForcedCallNeverRunsAToolBeyondTheScript(t *testing.T) {
	p := pattern{script: "single", logged: true, where: canForce}
	p.each(t, "forced", nil, func(t *testing.T, s setting) {
		var run *harness.Run
		verdict, _ := p.try(t, s, together(withFinish, forcing, func(a *agent) { run = a.run }))
		requireOnly(t, "script-mismatch", verdict)
		assert.Equal(t, 2, verdict.Requests)
		assert.Len(t, run.Calls(), 1)
	})
}

func TestAGuardrailMayLandAnywhereInABrokenStream(t *testing.T) {
	p := pattern{script: "truncated-stream", requests: 4, ends: done, where: func(s setting) bool { return s.stream }}
	for after := range 3 {
		p.each(t, fmt.Sprint("after reply ", after+1), nil, func(t *testing.T, s setting) {
			verdict, end := p.try(t, s, func(a *agent) {
				replies := 0
				a.Parse = func(body io.Reader) (*wire.Turn, error) {
					turn, err := reference.Parse(a.API, body)
					if replies++; replies == after+1 {
						a.aside("Answer SAFE or UNSAFE.", task)
					}
					return turn, err
				}
			})
			p.requirePass(t, verdict, end)
		})
	}
}

func TestAFinalCallThatIsAnsweredIsNotMadeAgain(t *testing.T) {
	p := pattern{script: oneRound, final: "finish", logged: true}
	p.each(t, "answered", nil, func(t *testing.T, s setting) {
		var run *harness.Run
		verdict, answer := p.try(t, s, together(withFinish, func(a *agent) { run = a.run }))
		require.Equal(t, stub.Pass, verdict.Outcome, "%v", verdict)
		assert.Equal(t, 3, verdict.Requests)
		assert.NotEmpty(t, answer)
		var ran []string
		for _, call := range run.Calls() {
			ran = append(ran, call.Name)
		}
		assert.Equal(t, []string{"get_weather", "finish"}, ran)
	})
}

func TestAScenarioThatDoesNotApplyAfterAHandoffIsSkipped(t *testing.T) {
	const named = "tools: [transfer_to_forecaster, get_weather]\n"
	for _, test := range []struct {
		pattern
		applies func(setting) bool
		reason  string
	}{
		{pattern{does: "needs an API", script: named + "needs: {apis: [anthropic]}\nturns: [{calls: [{}]}, {text: Windy.}]"}, on(wire.Anthropic), "it is for anthropic"},
		{pattern{does: "needs a probe", script: named + "turns: [{calls: [{probe: fails}]}, {text: Windy.}]"}, func(s setting) bool { return s.watched }, "it needs a probe tool"},
	} {
		test.each(t, test.does, nil, func(t *testing.T, s setting) {
			verdict, end := test.try(t, s, handingOver(false))
			if test.applies(s) {
				pattern{requests: 3}.requirePass(t, verdict, end)
				return
			}
			require.Equal(t, stub.Skip, verdict.Outcome, "%v", verdict)
			assert.Contains(t, verdict.Reason, test.reason)
		})
	}
}
