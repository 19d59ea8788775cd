package patterns

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/stub/wire"
)

// These combine a recovery with something else, as public coding agents do.

var streamedChat = setting{api: wire.OpenAIChat, stream: true}

func TestAFirstTurnWithOneBadCallMayBeAskedForAgain(t *testing.T) {
	p := pattern{script: "unknown-tool", requests: 3, ends: "One of the two worked."}
	askingAgain := func(next func(*agent) (string, error)) edit {
		return using(func(a *agent) (string, error) {
			_, _ = a.once(a.Loop, user(task))
			return next(a)
		})
	}
	verdict, end := p.try(t, streamedChat, askingAgain((*agent).ask))
	p.requirePass(t, verdict, end)

	verdict, _ = p.try(t, streamedChat, askingAgain(func(a *agent) (string, error) {
		_, err := a.once(a.Loop, user(task))
		return "", err
	}))
	assert.Contains(t, rulesOf(verdict.Findings, true), "silent-failure")
}

func TestARetryFollowsTheAnswerThatFinishedABrokenOne(t *testing.T) {
	p := pattern{script: "turns: [{calls: [" + bergen + "]}, {text: Probably mild., break: end}, {text: Probably mild.}, {error: 429}, {text: Windy.}]", requests: 5}
	said := func(text string) wire.Message { return wire.Message{Role: wire.RoleAssistant, Parts: user(text).Parts} }
	resuming := func(attempts int) edit {
		return together(noRetries, using(func(a *agent) (string, error) {
			var history []wire.Message
			first := a.Loop
			first.EditRequest = func(req *wire.Request) { history = req.Messages }
			_, _ = first.Run(a.ctx, task)
			_, _ = a.once(a.Loop, append(slices.Clone(history), said("Probably m"), user("The connection dropped. Go on."))...)
			for range attempts {
				if turn, err := a.once(a.Loop, append(history, said("Probably mild."), user("And in Quito?"))...); err == nil {
					return turn.Text(), nil
				}
			}
			return "", nil
		}))
	}
	verdict, end := p.try(t, streamedChat, resuming(3))
	p.requirePass(t, verdict, end)

	verdict, _ = p.try(t, streamedChat, resuming(1))
	requireOnly(t, "silent-failure", verdict)
}

func TestASecondSummaryFollowsTheTurnAfterABrokenOne(t *testing.T) {
	p := pattern{script: "turns: [{calls: [" + bergen + "]}, {calls: [" + lima + "], break: unfinished}, {calls: [" + quito + "]}, {text: Windy.}]", requests: 6}
	s := setting{api: wire.OpenAIResponses, stream: true}
	verdict, end := p.try(t, s, together(salvaging(true), func(a *agent) {
		var head []wire.Message
		covered := 0
		from(1, func(req *wire.Request) {
			if len(starts(req)) != 2 {
				log := asText(slices.Concat(head, req.Messages[covered:]))
				head, covered = afterPrompt(a.aside("You keep notes.", "Summarise the conversation so far:\n"+log)), len(req.Messages)
			}
			req.Messages = slices.Concat(head, req.Messages[covered:])
		})(a)
	}))
	p.requirePass(t, verdict, end)
}

// A loop may take the summariser's usage from the size in the error, to reckon what is left.
func TestASummariserIsChargedForTheHistoryThatOverflowed(t *testing.T) {
	p := pattern{script: "{context_window: 100000, turns: [{calls: [" + bergen + "]}, {overflow: true, text: Windy.}]}"}
	var summary *wire.Turn
	p.try(t, streamedChat, using(func(a *agent) (string, error) {
		var history []wire.Message
		a.EditRequest = func(req *wire.Request) { history, req.StreamUsage = req.Messages, true }
		_, err := a.ask()
		summary, _ = a.once(a.Loop, append(history, user("Summarise the conversation so far."))...)
		return "", err
	}))
	require.NotNil(t, summary)
	assert.InDelta(t, 95_000, summary.InputTokens, 5_000)
}
