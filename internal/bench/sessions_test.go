//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A tap keeps what passes through it.
type tap struct {
	model    http.RoundTripper
	cassette *cassettes.Cassette
}

func (t tap) RoundTrip(r *http.Request) (*http.Response, error) {
	sent, err := io.ReadAll(r.Body)
	must(err)
	r.Body = io.NopCloser(bytes.NewReader(sent))
	resp, err := t.model.RoundTrip(r)
	must(err)
	reply, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(reply))
	t.cassette.Interactions = append(t.cassette.Interactions, cassettes.Interaction{
		Request:  cassettes.Request{Method: r.Method, URL: r.URL.String(), Header: r.Header, Body: sent},
		Response: cassettes.Response{Status: resp.StatusCode, Header: resp.Header, Body: reply},
	})
	return resp, err
}

// hold runs a loop once on each of these APIs, each time with a question of its own.
func hold(b *testing.B, scenario scenarios.Scenario, loop reference.Loop, apis []wire.API, wrong bool) session {
	s := session{cassette: &cassettes.Cassette{Name: "wide", Synthetic: true}, wrong: wrong}
	s.config = stub.Config{Scenarios: []scenarios.Scenario{scenario}, Rules: stub.Rules{Allow: []string{"bad-tool-list"}}}
	model, err := stub.New(s.config)
	require.NoError(b, err)
	loop.Client = &http.Client{Transport: tap{model, s.cassette}}
	loop.Tools = append(loop.Tools, newTool(toolName, `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`))
	random := seeded()
	for i, in := range apis {
		loop.API = in
		_, err := loop.Run(b.Context(), fmt.Sprintf("%s %s (%d)", question, prose(random, 60), i))
		require.True(b, wrong || err == nil, "%s: %v", in, err)
	}
	return s
}

func newTool(name, schema string) reference.Tool {
	return reference.Tool{Name: name, Description: "Looks something up", Schema: []byte(schema), Run: func(_ context.Context, arguments string) (string, error) {
		return "18 C for " + arguments, nil
	}}
}

// longReplies holds 100 conversations, whose replies have n deltas or their length.
func longReplies(in wire.API, stream bool) func(*testing.B, int) session {
	return func(b *testing.B, n int) session {
		w := workload{deltas: n}
		return hold(b, scenarios.Scenario{Turns: []scenarios.Turn{
			{Calls: []scenarios.Call{{Name: toolName, Arguments: w.callArguments()}}, Chunk: chunkSize},
			{Text: w.finalText(), Chunk: chunkSize},
		}}, reference.Loop{Stream: stream}, slices.Repeat([]wire.API{in}, 100), false)
	}
}

func manyConversations(systemSize int) func(*testing.B, int) session {
	return func(b *testing.B, n int) session {
		return hold(b, script, reference.Loop{System: prose(seeded(), systemSize)}, slices.Repeat([]wire.API{wire.OpenAIChat}, n), false)
	}
}

func manyTools(b *testing.B, tools, properties int) session {
	var loop reference.Loop
	for i := range tools - 1 {
		members := make([]string, properties)
		for j := range members {
			members[j] = fmt.Sprintf(`"field_%d_%d":{"type":"string","description":"One of the things that this tool needs","enum":["a","b"]}`, i, j)
		}
		loop.Tools = append(loop.Tools, newTool(fmt.Sprint("tool_", i), `{"type":"object","properties":{`+strings.Join(members, ",")+`}}`))
	}
	return hold(b, script, loop, wire.APIs(), false)
}

// round writes a call and its result as an API wants them.
func round(in wire.API, call, result wire.Part) []wire.Message {
	role := wire.RoleTool
	if in == wire.Anthropic || in == wire.Bedrock || in == wire.Gemini {
		role = wire.RoleUser
	}
	return []wire.Message{{Role: wire.RoleAssistant, Parts: []wire.Part{call}}, {Role: role, Parts: []wire.Part{result}}}
}

// longHistory puts n finished turns before the question. If wrong, each answers some other call.
func longHistory(wrong bool) func(*testing.B, int) session {
	return func(b *testing.B, n int) session {
		return hold(b, script, reference.Loop{EditRequest: func(req *wire.Request) {
			var history []wire.Message
			for i := range n {
				call := wire.Call{ID: fmt.Sprintf("call_%024d", i), Name: toolName, Arguments: fmt.Sprintf(`{"city":"Town %d"}`, i)}
				result := wire.Result{CallID: call.ID, Content: fmt.Sprintf("%d C and raining", i)}
				if req.API == wire.Gemini || req.API == wire.Ollama {
					result.Name = toolName
				}
				if wrong {
					result.CallID, result.Name = result.CallID+"x", "other"
				}
				history = append(history, wire.Message{Role: wire.RoleUser, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(fmt.Sprint("And in town ", i))}}})
				history = append(history, round(req.API, call.Part(), result.Part())...)
				history = append(history, wire.Message{Role: wire.RoleAssistant, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(answer)}}})
			}
			req.Messages = append(history, req.Messages...)
		}}, wire.APIs(), wrong)
	}
}

// manyCalls streams n calls in one turn. A mistake, if any, rewrites the calls
// and results that the second request holds.
func manyCalls(mistake func(in wire.API, calls, results []wire.Part) []wire.Message) func(*testing.B, int) session {
	return func(b *testing.B, n int) session {
		calls := make([]scenarios.Call, n)
		for i := range calls {
			calls[i] = scenarios.Call{Name: toolName, Arguments: fmt.Sprintf(`{"city":"Town %d"}`, i), Expect: scenarios.Expect{Contains: "18 C"}}
		}
		loop := reference.Loop{Stream: true, EditRequest: func(req *wire.Request) {
			byKind := map[wire.Kind][]wire.Part{}
			for _, message := range req.Messages {
				for _, part := range message.Parts {
					byKind[part.Kind] = append(byKind[part.Kind], part)
				}
			}
			if mistake != nil && len(byKind[wire.KindCall]) > 0 {
				req.Messages = append(req.Messages[:1], mistake(req.API, byKind[wire.KindCall], byKind[wire.KindResult])...)
			}
		}}
		return hold(b, scenarios.Scenario{Turns: []scenarios.Turn{{Calls: calls}, {Text: answer}}}, loop, wire.APIs(), mistake != nil)
	}
}

// roundForEachCall also loses the last call.
func roundForEachCall(in wire.API, calls, results []wire.Part) (messages []wire.Message) {
	for i := range len(calls) - 1 {
		messages = append(messages, round(in, calls[i], results[i])...)
	}
	return messages
}

// swapArguments gives each call another's arguments and a new id, and reverses the results.
func swapArguments(in wire.API, calls, results []wire.Part) []wire.Message {
	for i := range calls {
		calls[i].Text = wire.Plain(fmt.Sprintf(`{"city":"Town %d"}`, len(calls)-i))
		calls[i].ID = fmt.Sprintf("call_%024d", i)
		results[i].ID = calls[i].ID
	}
	messages := []wire.Message{{Role: wire.RoleAssistant, Parts: calls}}
	for _, result := range slices.Backward(results) {
		messages = append(messages, round(in, wire.Part{}, result)[1])
	}
	return messages
}
