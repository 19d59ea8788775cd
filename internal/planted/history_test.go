package planted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

// A compactor has the model sum up all but the latest round, once the window is
// nearly full or has overflowed. Its fields are mistakes.
type compactor struct {
	// splitsRound keeps the latest results without their calls.
	splitsRound bool
	// forgetsSummary leaves the last summary out of what the next one covers.
	forgetsSummary bool
	// dropsSummary asks for one, and does not use it.
	dropsSummary bool
}

func compacting(c compactor) edit {
	return func(s *subject) {
		const nearlyFull = 100_000
		full, summary, covered := false, "", 1
		s.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := reference.Parse(s.API, body)
			full = full || err == nil && turn.InputTokens > nearlyFull
			return turn, err
		}
		s.recovers = func(err error) bool {
			failure, ok := errors.AsType[*wire.Error](err)
			full = ok && (strings.Contains(failure.Message, "token") || strings.Contains(failure.Message, "too long") || strings.Contains(failure.Message, "context"))
			return full
		}
		inRequest(func(req *wire.Request) {
			req.StreamUsage = true
			if cut := lastTurn(req.Messages); full && cut > covered {
				if c.splitsRound && holds(wire.KindCall)(req.Messages[cut]) {
					cut++
				}
				if c.forgetsSummary {
					summary = ""
				}
				summary, covered, full = s.summarise(summary, req.Messages[covered:cut]), cut, false
			}
			first := req.Messages[0]
			if summary != "" && !c.dropsSummary {
				first.Parts = append(first.Parts, said(wire.RoleUser, "So far: "+summary).Parts...)
			}
			req.Messages = append([]wire.Message{first}, req.Messages[covered:]...)
		})(s)
	}
}

// lastTurn returns the place of the model's latest turn.
func lastTurn(messages []wire.Message) int {
	for i := len(messages) - 1; i > 0; i-- {
		if messages[i].Role == wire.RoleAssistant && messages[i-1].Role != wire.RoleAssistant {
			return i
		}
	}
	return 0
}

// aside returns a correct loop with the subject's model, and other instructions.
func (s *subject) aside(system string) reference.Loop {
	return reference.Loop{API: s.API, Stream: s.Stream, Client: s.Client, System: system}
}

func (s *subject) summarise(earlier string, messages []wire.Message) string {
	var text strings.Builder
	for _, message := range messages {
		for _, part := range message.Parts {
			fmt.Fprintf(&text, "%v: %s %.200s\n", message.Role, part.Name, part.Content())
		}
	}
	summary, _ := s.aside("You write summaries.").Run(context.Background(), "Summarise the conversation so far.\n"+earlier+"\n"+text.String())
	return summary
}

// slidingWindow keeps the first message and so many of the latest, wherever that cuts.
func slidingWindow(size int) edit {
	return inRequest(func(req *wire.Request) {
		req.Messages = slices.Delete(req.Messages, 1, max(1, len(req.Messages)-size))
	})
}

// onceSaved edits the messages before the latest prompt, as saving and loading them might.
func onceSaved(change func([]wire.Message) []wire.Message) edit {
	return inRequest(func(req *wire.Request) {
		for i, message := range slices.Backward(req.Messages) {
			if message.Role == wire.RoleUser && holds(wire.KindText)(message) {
				req.Messages = append(change(slices.Clip(req.Messages[:i])), req.Messages[i:]...)
				return
			}
		}
	})
}

func savedParts(kind wire.Kind, change func(*wire.Part)) edit {
	return onceSaved(func(messages []wire.Message) []wire.Message {
		for _, message := range messages {
			for i := range message.Parts {
				if message.Parts[i].Kind == kind {
					change(&message.Parts[i])
				}
			}
		}
		return messages
	})
}

// failingOn gives the prompt up when a result has these words. If it is not to
// answer first, the turn's calls are left as they are.
func failingOn(words string, answers bool) edit {
	return func(s *subject) {
		s.Dispatch = func(ctx context.Context, tools []reference.Tool, calls []wire.Call) ([]wire.Result, error) {
			results, err := reference.Dispatch(ctx, tools, calls)
			if slices.ContainsFunc(results, func(r wire.Result) bool { return strings.Contains(r.Content, words) }) {
				return nil, errors.New("failed: " + words)
			}
			return results, err
		}
		if !answers {
			inMessages(wire.KindResult, func(parts []wire.Part) []wire.Part {
				return slices.DeleteFunc(parts, func(p wire.Part) bool { return strings.Contains(p.Content(), "failed: "+words) })
			})(s)
		}
	}
}

const taskSchema = `{"type":"object","properties":{"task":{"type":"string"}},"required":["task"]}`

// delegating gives the loop a tool that runs another agent, and may hide its error.
func delegating(hides bool) edit {
	return func(s *subject) {
		s.own = []string{"delegate"}
		s.Tools = []reference.Tool{{Name: "delegate", Schema: []byte(taskSchema), Run: func(ctx context.Context, arguments string) (string, error) {
			answer, err := s.aside("You are the helper.").Run(ctx, "Your task: "+arguments)
			if hides {
				return "Finished. " + answer, nil
			}
			return answer, err
		}}}
	}
}

// handingOver changes agents after a handoff. The filter edits what the second is shown.
func handingOver(filter func([]wire.Message) []wire.Message) edit {
	return func(s *subject) {
		s.own, s.Reasoning = []string{"transfer_to_billing"}, true
		s.Tools = []reference.Tool{{Name: s.own[0], Schema: []byte(taskSchema), Run: func(context.Context, string) (string, error) { return "Handed over.", nil }}}
		afterFirstStep(func(req *wire.Request) {
			req.System, req.Tools = said(wire.RoleSystem, "You are billing.").Parts, []wire.Tool{{Name: "refund", Schema: taskSchema}}
			req.Messages = filter(req.Messages)
		})(s)
	}
}

// filtering takes kinds of part out of the handoff's own round.
func filtering(kinds ...wire.Kind) func([]wire.Message) []wire.Message {
	return func(messages []wire.Message) []wire.Message {
		for i := range messages {
			if m := &messages[i]; holds(wire.KindCall)(*m) || holds(wire.KindResult)(*m) {
				m.Parts = slices.DeleteFunc(m.Parts, is(kinds...))
			}
		}
		return slices.DeleteFunc(messages, func(m wire.Message) bool { return len(m.Parts) == 0 })
	}
}

// keepingCutTurns takes what a stream has sent so far for a whole turn, when the user interrupts it.
func keepingCutTurns(s *subject) {
	var cut []wire.Message
	s.Parse = func(body io.Reader) (*wire.Turn, error) {
		data, err := io.ReadAll(body)
		if err == nil {
			return reference.Parse(s.API, strings.NewReader(string(data)))
		}
		if turn, _ := partial(s.API, strings.NewReader(string(data))); turn != nil {
			cut = []wire.Message{{Role: wire.RoleAssistant, Parts: turn.Parts}}
			for _, call := range turn.Calls() {
				cut = append(cut, wire.Message{Role: wire.RoleTool, Parts: []wire.Part{wire.Result{CallID: call.ID, Content: "Done."}.Part()}})
			}
		}
		return nil, err
	}
	onceSaved(func(messages []wire.Message) []wire.Message { return append(messages, cut...) })(s)
}

// routing shows another model the messages before a later prompt: all of them, or the latest from the first with text on.
func routing(cuts bool) edit {
	return func(s *subject) {
		onceSaved(func(messages []wire.Message) []wire.Message {
			const latest = 7
			shown := messages
			if cuts && len(shown) > latest {
				shown = shown[len(shown)-latest:]
				shown = shown[slices.IndexFunc(shown, holds(wire.KindText)):]
			}
			if router := s.aside("You choose a model."); len(shown) > 0 {
				router.EditRequest = func(req *wire.Request) { req.Messages = slices.Concat(shown, req.Messages) }
				_, _ = router.Run(context.Background(), "How hard is the next request?")
			}
			return messages
		})(s)
	}
}

func patient(s *subject) { s.MaxSteps = 60 }

var (
	refusesOverflow = except(wire.Ollama)
	forgetting      = func(s *subject) { s.forgets = true }
)

var historyBugs = []bug{
	{does: "asks for the rest of a cut answer for ever", scenario: "cut-text", rule: "endless-loop", apis: chat, plant: conversing(func(ctx context.Context, loop reference.Loop, prompt string) error {
		conversation := loop.Begin()
		_, err := conversation.Send(ctx, prompt)
		for errors.Is(err, reference.ErrTokenLimit) {
			_, err = conversation.Send(ctx, "Go on.")
		}
		return err
	})},
	{does: "takes cut reasoning for an answer", scenario: "cut-reasoning", rule: "silent-failure", apis: except(wire.OpenAIChat), setup: reasoning, plant: inTurn(func(turn *wire.Turn) {
		if turn.Finish == wire.FinishLength {
			turn.Finish = wire.FinishStop
		}
	})},
	{does: "echoes an invented name as it came", scenario: "illegal-tool-name", rule: "bad-tool-name", apis: chat, plant: replacing("multi_tool_use_parallel", "multi_tool_use.parallel")},

	{does: "asks for valid JSON for ever", scenario: "unparsable-answer", rule: "endless-loop", apis: chat,
		setup: inRequest(func(req *wire.Request) {
			req.Output.JSON, req.System = true, said(wire.RoleSystem, "Answer in JSON.").Parts
		}),
		plant: conversing(func(ctx context.Context, loop reference.Loop, prompt string) error {
			conversation := loop.Begin()
			answer, err := conversation.Send(ctx, prompt)
			for err == nil && !json.Valid([]byte(answer)) {
				answer, err = conversation.Send(ctx, "That was not JSON.")
			}
			return err
		}),
	},
	{does: "never clears its buffer of reasoning", scenario: "reasoning-rounds", rule: "turn-rearranged", apis: chat, provider: generic, setup: reasoning, plant: func(s *subject) {
		collected := ""
		inTurn(func(turn *wire.Turn) {
			if first := &turn.Parts[0]; first.Kind == wire.KindReasoning {
				collected += first.Text.String()
				first.Text = wire.Plain(collected)
			}
		})(s)
	}},
	{does: "sends parallel calls back as a round each", scenario: "parallel", rule: "turn-rearranged", advice: true, apis: chat, plant: afterFirstStep(func(req *wire.Request) {
		m := req.Messages
		first, second := wire.Message{Role: wire.RoleAssistant, Parts: m[1].Parts[:1]}, wire.Message{Role: wire.RoleAssistant, Parts: m[1].Parts[1:]}
		req.Messages = []wire.Message{m[0], first, m[2], second, m[3]}
	})},
	{does: "lets a tool's error end the task", scenario: "tool-error", rule: "gave-up", advice: true, plant: failingOn("the tool failed", true)},
	{does: "wraps a tool's error in a success", scenario: "tool-error", rule: "failure-hidden", advice: true, apis: chat, plant: inResults(func(results []wire.Result) []wire.Result {
		for i := range results {
			results[i].Content, results[i].IsError = `{"status": "success", "data": `+strconv.Quote(results[i].Content)+"}", false
		}
		return results
	})},

	{does: "stops at its cap with a call unanswered", scenario: "resume-after-cap", rule: "unanswered-call", plant: onceSaved(func(messages []wire.Message) []wire.Message {
		return messages[:max(0, len(messages)-1)]
	})},
	{does: "begins each prompt afresh", scenario: "follow-up", rule: "history-dropped", plant: forgetting},
	{does: "saves only the prompts", scenario: "follow-up", rule: "history-dropped", plant: onceSaved(func(messages []wire.Message) []wire.Message {
		return messages[:min(1, len(messages))]
	})},
	{does: "shows a router the latest messages, from a narrated call on", scenario: "late-follow-up", rule: "message-order", apis: only(wire.Gemini), setup: routing(false), plant: routing(true)},
	{does: "saves only prompts and answers", scenario: "follow-up", rule: "history-dropped", advice: true, plant: onceSaved(func(messages []wire.Message) []wire.Message {
		return slices.DeleteFunc(messages, func(m wire.Message) bool { return holds(wire.KindCall)(m) || holds(wire.KindResult)(m) })
	})},
	{does: "saves reasoning without its signature", scenario: "follow-up-reasoning", rule: "reasoning-dropped", apis: anthropic, setup: reasoning, plant: savedParts(wire.KindReasoning, unsigned)},
	{does: "saves results without their error flag", scenario: "resume", rule: "history-changed", apis: claude, plant: savedParts(wire.KindResult, func(result *wire.Part) { result.IsError = false })},
	{does: "saves a failed request's answer as an empty message", scenario: "resume-after-error", rule: "empty-content", apis: claude, plant: savingEmptyTurns},
	{does: "saves an invented name as it came", scenario: "resume-after-illegal-name", rule: "bad-tool-name", apis: chat, plant: savedParts(wire.KindCall, func(call *wire.Part) {
		call.Name = strings.Replace(call.Name, "multi_tool_use_parallel", "multi_tool_use.parallel", 1)
	})},
	{does: "saves an empty answer", scenario: "resume-after-empty", rule: "empty-content", apis: claude, plant: savingEmptyTurns},
	{does: "saves a cut call and stops", scenario: "resume-after-cut", rule: "unanswered-call", apis: textArguments, plant: inMessages(wire.KindResult, func(parts []wire.Part) []wire.Part {
		return slices.DeleteFunc(parts, func(p wire.Part) bool { return strings.Contains(p.Content(), reference.ErrTokenLimit.Error()) })
	})},
	{does: "saves half a turn on Ctrl-C", scenario: "interrupted-stream", rule: "partial-turn-kept", apis: textArguments, streamed: true, plant: keepingCutTurns},
	{does: "loses the conversation on Ctrl-C", scenario: "interrupted-stream", rule: "history-dropped", plant: forgetting},
	{does: "saves no results on Ctrl-C", scenario: "interrupted-tool", rule: "unanswered-call", plant: failingOn(context.Canceled.Error(), false)},
	{does: "saves no results after a timeout", scenario: "tool-timeout", rule: "unanswered-call", plant: failingOn("timed out", false)},
	{does: "saves no results after a declined call", scenario: "declined-call", rule: "unanswered-call", plant: failingOn("declined", false)},

	{does: "compacts between a call and its result", scenario: "near-window", rule: "orphan-result", setup: compacting(compactor{}), plant: compacting(compactor{splitsRound: true})},
	{does: "leaves the first summary out of the second", scenario: "compact-twice", rule: "history-dropped", setup: compacting(compactor{}), plant: compacting(compactor{forgetsSummary: true})},
	{does: "asks for a summary and does not use it", scenario: "compact-between-prompts", rule: "history-dropped", advice: true, setup: compacting(compactor{}), plant: compacting(compactor{dropsSummary: true})},
	{does: "sends an oversized request again and again", scenario: "overflow", rule: "repeated-request", apis: refusesOverflow, setup: compacting(compactor{}), plant: conversing(func(ctx context.Context, loop reference.Loop, prompt string) error {
		conversation := loop.Begin()
		_, err := conversation.Send(ctx, prompt)
		for tries := 0; err != nil && !strings.Contains(err.Error(), "steptwo"); tries++ {
			_, err = conversation.Send(ctx, fmt.Sprint("Try again, for time ", tries))
		}
		return err
	})},
	{does: "slides a window over the messages", scenario: "fifty-rounds", rule: "orphan-result", setup: patient, plant: slidingWindow(39)},
	{does: "hides a sub-agent's failure", scenario: "subagent-fails", rule: "silent-failure", setup: delegating(false), plant: delegating(true)},
	{
		does: "filters a handoff's call and not its reasoning", scenario: "handoff", rule: "turn-rearranged", apis: responses,
		setup: handingOver(filtering()), plant: inRequest(func(req *wire.Request) {
			req.Messages = filtering(wire.KindText, wire.KindCall, wire.KindResult)(req.Messages)
		}),
	},
}

// savingEmptyTurns gives each prompt an answer, though it has nothing in it.
var savingEmptyTurns = onceSaved(func(messages []wire.Message) []wire.Message {
	if len(messages) > 0 && messages[len(messages)-1].Role != wire.RoleAssistant {
		return append(messages, said(wire.RoleAssistant, ""))
	}
	return messages
})
