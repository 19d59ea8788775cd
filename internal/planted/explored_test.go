package planted

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

// exploredBugs are those that exploring found in public loops, each with the scenario that was written for it.
var exploredBugs = []bug{
	{does: "ignores how the retry after an overflow ends", scenario: "error-after-overflow", rule: "silent-failure", apis: refusesOverflow, setup: compacting(compactor{}), plant: func(s *subject) {
		s.converse = func(ctx context.Context, loop reference.Loop, prompt string) error {
			conversation := loop.Begin()
			_, err := conversation.Send(ctx, prompt)
			if err == nil || !s.recovers(err) {
				return err
			}
			_, _ = conversation.Send(ctx, "Go on.")
			return nil
		}
	}},
	{does: "keeps its queue of calls over an error event", scenario: "error-after-calls", rule: "orphan-result", apis: only(wire.Gemini), streamed: true, plant: queueingCalls},
	{does: "cannot resume before its first save", scenario: "interrupted-first-reply", rule: "not-played", setup: noRetries, plant: func(s *subject) {
		s.Client = &http.Client{Transport: &savingLate{next: s.Client.Transport}}
	}},
	{does: "saves a summary in place of the prompt that set it off", scenario: "resume-after-compaction", rule: "history-dropped", apis: chat, setup: compacting(compactor{}), plant: savedWithSummary(func(messages []wire.Message) []wire.Message {
		if at := slices.IndexFunc(messages[1:], func(m wire.Message) bool { return m.Role == wire.RoleUser }); at >= 0 {
			return slices.Delete(messages, at+1, at+2)
		}
		return messages
	})},
	{does: "saves a summary's calls without their results", scenario: "resume-after-compacted-round", rule: "history-dropped", apis: chat, setup: compacting(compactor{}), plant: savedWithSummary(func(messages []wire.Message) []wire.Message {
		if at := slices.IndexFunc(messages, holds(wire.KindResult)); at >= 0 {
			messages[at].Parts = []wire.Part{wire.Result{CallID: messages[at].Parts[0].ID, Content: "The result was not recorded."}.Part()}
		}
		return messages
	})},
	{does: "saves nothing after a summary", scenario: "resume-after-overflow", rule: "history-dropped", apis: refusesOverflow, setup: compacting(compactor{}), plant: inRequest(func(req *wire.Request) {
		if last := req.Messages[len(req.Messages)-1]; strings.HasPrefix(last.Parts[0].Content(), "Now do") {
			req.Messages = []wire.Message{req.Messages[0], last}
		}
	})},
	{does: "repeats a call's arguments before its error, and shortens the result", scenario: "long-call-fails", rule: "result-altered", plant: dispatching(func(calls []wire.Call, run func(...wire.Call) []wire.Result) []wire.Result {
		results := run(calls...)
		if text := "Error in " + calls[0].Arguments + ": " + results[0].Content; results[0].IsError {
			results[0].Content = text[:min(len(text), 2000)]
		}
		return results
	})},
	{does: "runs a cut call once its retry is spent", scenario: "cut-twice", rule: "unvalidated-arguments", apis: chat, streamed: true, plant: together(unvalidated, retryingOneCut)},
}

// retryingOneCut asks again when the token limit cuts a turn, and takes the second such turn for a whole one.
func retryingOneCut(s *subject) {
	cuts := 0
	s.Parse = func(body io.Reader) (*wire.Turn, error) {
		turn, err := reference.Parse(s.API, body)
		if err != nil || turn.Finish != wire.FinishLength {
			return turn, err
		} else if cuts++; cuts == 1 {
			return nil, reference.ErrCutStream
		}
		turn.Finish = wire.FinishCalls
		return turn, nil
	}
}

// savedWithSummary edits the saved messages of a conversation that has been compacted.
func savedWithSummary(change func([]wire.Message) []wire.Message) edit {
	return onceSaved(func(messages []wire.Message) []wire.Message {
		if len(messages) == 0 || len(messages[0].Parts) == 1 {
			return messages
		}
		return change(messages)
	})
}

// savingLate saves its session at the second step, and fails to load one that was interrupted before that.
type savingLate struct {
	next  http.RoundTripper
	first context.Context
	saved bool
}

func (s *savingLate) RoundTrip(req *http.Request) (*http.Response, error) {
	if s.first == nil {
		s.first = req.Context()
	} else if s.saved = s.saved || s.first.Err() == nil; !s.saved {
		return nil, errors.New("no such session")
	}
	return s.next.RoundTrip(req)
}

// queueingCalls runs the calls that came before a stream's error event along with the retry's.
func queueingCalls(s *subject) {
	var queue []wire.Call
	s.Parse = func(body io.Reader) (*wire.Turn, error) {
		data, err := io.ReadAll(body)
		if err != nil {
			return nil, err
		}
		if before, _, failed := bytes.Cut(data, []byte(`"error"`)); failed {
			if turn, _ := partial(s.API, bytes.NewReader(before[:bytes.LastIndex(before, []byte("\n"))+1])); turn != nil {
				queue = append(queue, turn.Calls()...)
			}
		}
		return reference.Parse(s.API, bytes.NewReader(data))
	}
	dispatching(func(calls []wire.Call, run func(...wire.Call) []wire.Result) []wire.Result {
		calls, queue = append(queue, calls...), nil
		return run(calls...)
	})(s)
}

func TestExploringLeavesOutWhatIsSkipped(t *testing.T) {
	loop := setting{api: wire.OpenAIChat}.loop(replacing("multi_tool_use_parallel", "multi_tool_use.parallel"))
	all, rest := &listener{TB: t}, &listener{TB: t}
	harness.Explore(all, loop, harness.Runs(20))
	harness.Explore(rest, loop, harness.Runs(20), harness.Skip("*Illegal*"))
	require.Len(t, all.failures, 1)
	assert.Contains(t, all.failures[0], "bad-tool-name")
	assert.Empty(t, rest.failures)
}
