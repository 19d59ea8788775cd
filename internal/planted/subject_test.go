package planted

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A subject is the reference loop, open to edits.
type subject struct {
	reference.Loop
	// converse is how the application uses the loop, if not for each prompt in turn.
	converse func(ctx context.Context, loop reference.Loop, prompt string) error
	// forgets begins a new conversation for each prompt, and recovers says whether to go on after an error.
	forgets  bool
	recovers func(error) bool
	// prod, if set, is sent after a blank answer.
	prod string
	// own names the loop's own tools, which replace the probes.
	own []string
}

// An edit changes one thing about a subject.
type edit func(*subject)

// A setting is the API, mode and provider in which a loop runs.
type setting struct {
	api      wire.API
	stream   bool
	provider wire.Provider
}

func (s setting) String() string {
	name := fmt.Sprint(s.api, map[bool]string{true: ",streamed"}[s.stream])
	if s.provider != "" {
		name += "," + string(s.provider)
	}
	return name
}

func settings(apis []wire.API, provider wire.Provider) (list []setting) {
	for _, api := range apis {
		list = append(list, setting{api, false, provider}, setting{api, true, provider})
	}
	return list
}

func (s setting) try(t testing.TB, scenario scenarios.Scenario, edits ...edit) stub.Verdict {
	planned := subject{Loop: reference.Loop{Client: &http.Client{}}}
	together(edits...)(&planned)
	verdict, err := harness.Try(scenario.For(planned.own...), s.loop(edits...), harness.Provider(s.provider))
	require.NoError(t, err)
	return verdict
}

func (s setting) loop(edits ...edit) harness.Loop {
	return func(ctx context.Context, run *harness.Run) error {
		subject := subject{
			Loop: reference.Loop{API: s.api, Stream: s.stream, Client: run.Client(), Tools: run.Tools(), System: "Be brief."},
		}
		if together(edits...)(&subject); subject.converse != nil {
			return subject.converse(ctx, subject.Loop, run.Prompt())
		}
		var all error
		conversation := subject.Begin()
		for ctx, prompt := range run.Prompts() {
			if subject.forgets {
				conversation = subject.Begin()
			}
			answer, err := conversation.Send(ctx, prompt)
			if answer == "" && err == nil && subject.prod != "" {
				_, err = conversation.Send(ctx, subject.prod)
			}
			if err != nil && subject.recovers != nil && subject.recovers(err) {
				_, err = conversation.Send(ctx, "Go on.")
			}
			all = errors.Join(all, err)
		}
		return all
	}
}

func together(edits ...edit) edit {
	return func(s *subject) {
		for _, change := range edits {
			if change != nil {
				change(s)
			}
		}
	}
}

func inRequest(change func(*wire.Request)) edit {
	return func(s *subject) {
		before := s.EditRequest
		s.EditRequest = func(req *wire.Request) {
			if before != nil {
				before(req)
			}
			change(req)
		}
	}
}

// inMessages edits the parts of each message that holds a part of some kind,
// and removes a message that is left with none.
func inMessages(kind wire.Kind, change func([]wire.Part) []wire.Part) edit {
	return inRequest(func(req *wire.Request) {
		for i := range req.Messages {
			if m := &req.Messages[i]; holds(kind)(*m) {
				m.Parts = change(m.Parts)
			}
		}
		req.Messages = slices.DeleteFunc(req.Messages, func(m wire.Message) bool { return len(m.Parts) == 0 })
	})
}

func inParts(kind wire.Kind, change func(*wire.Part)) edit {
	return inMessages(kind, func(parts []wire.Part) []wire.Part {
		for i := range parts {
			if parts[i].Kind == kind {
				change(&parts[i])
			}
		}
		return parts
	})
}

// echoWithout leaves kinds of part out of the turns that made calls.
func echoWithout(kinds ...wire.Kind) edit {
	return inMessages(wire.KindCall, func(parts []wire.Part) []wire.Part { return slices.DeleteFunc(parts, is(kinds...)) })
}

func is(kinds ...wire.Kind) func(wire.Part) bool {
	return func(p wire.Part) bool { return slices.Contains(kinds, p.Kind) }
}

func holds(kind wire.Kind) func(wire.Message) bool {
	return func(m wire.Message) bool { return slices.ContainsFunc(m.Parts, is(kind)) }
}

// afterFirstStep edits the requests that hold a result.
func afterFirstStep(change func(*wire.Request)) edit {
	return inRequest(func(req *wire.Request) {
		if slices.ContainsFunc(req.Messages, holds(wire.KindResult)) {
			change(req)
		}
	})
}

func inBody(change func([]byte) []byte) edit {
	return func(s *subject) {
		before := s.EditBody
		s.EditBody = func(body []byte) []byte {
			if before != nil {
				body = before(body)
			}
			return change(body)
		}
	}
}

func replacing(oldNew ...string) edit {
	return inBody(func(body []byte) []byte { return []byte(strings.NewReplacer(oldNew...).Replace(string(body))) })
}

// inTurn edits each turn after it has been read correctly.
func inTurn(change func(*wire.Turn)) edit {
	return func(s *subject) {
		s.Parse = func(body io.Reader) (*wire.Turn, error) {
			turn, err := reference.Parse(s.API, body)
			if err == nil {
				change(turn)
			}
			return turn, err
		}
	}
}

// finalIf takes a turn for the final answer when a test says so.
func finalIf(test func(*wire.Turn) bool) edit {
	return inTurn(func(turn *wire.Turn) {
		if test(turn) {
			turn.Parts, turn.Finish = slices.DeleteFunc(turn.Parts, is(wire.KindCall)), wire.FinishStop
		}
	})
}

// dispatching wraps the correct dispatcher, which it gets as run.
func dispatching(wrap func(calls []wire.Call, run func(...wire.Call) []wire.Result) []wire.Result) edit {
	return func(s *subject) {
		s.Dispatch = func(ctx context.Context, tools []reference.Tool, calls []wire.Call) ([]wire.Result, error) {
			return wrap(calls, func(calls ...wire.Call) []wire.Result {
				results, _ := reference.Dispatch(ctx, tools, calls)
				return results
			}), nil
		}
	}
}

func inResults(change func([]wire.Result) []wire.Result) edit {
	return dispatching(func(calls []wire.Call, run func(...wire.Call) []wire.Result) []wire.Result {
		return change(run(calls...))
	})
}

func conversing(converse func(ctx context.Context, loop reference.Loop, prompt string) error) edit {
	return func(s *subject) { s.converse = converse }
}

func said(role wire.Role, text string) wire.Message {
	return wire.Message{Role: role, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(text)}}}
}

// remarshal passes JSON through maps, which sorts its keys, and through
// float64 unless it is to be exact.
func remarshal(text string, exact bool) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	if exact {
		decoder.UseNumber()
	}
	var value any
	if decoder.Decode(&value) != nil {
		return text
	}
	data, _ := json.Marshal(value)
	return string(data)
}

// Correct ways to set a loop up.
var (
	reasoning edit = func(s *subject) { s.Reasoning = true }
	noRetries edit = func(s *subject) { s.MaxAttempts = 1 }

	searching = inRequest(func(req *wire.Request) {
		if raw := searchTools[req.API]; raw != "" && len(req.Tools) > 0 {
			req.Tools = append(req.Tools, wire.Tool{Type: "web_search", Raw: raw})
		}
	})

	// chatting sends a second prompt, however the first one ended.
	chatting = conversing(func(ctx context.Context, loop reference.Loop, prompt string) error {
		conversation := loop.Begin()
		_, first := conversation.Send(ctx, prompt)
		if _, err := conversation.Send(context.WithoutCancel(ctx), "And what else?"); err != nil {
			return err
		}
		return first
	})

	prettyPrinting = inBody(func(body []byte) []byte {
		var out bytes.Buffer
		_ = json.Indent(&out, body, "", "\t")
		return out.Bytes()
	})
)

var searchTools = map[wire.API]string{
	wire.Anthropic:       `{"type":"web_search_20250305","name":"web_search"}`,
	wire.OpenAIResponses: `{"type":"web_search"}`,
	wire.Bedrock:         `{"systemTool":{"name":"nova_grounding"}}`,
}

func model(name string) edit { return func(s *subject) { s.Model = name } }
