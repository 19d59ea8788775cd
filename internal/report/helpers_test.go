package report

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// markup tries to leave an element, an attribute, a script and a comment.
const markup = `</script><img src=x onerror="window.ran=1"><script>window.ran=1</script><!--<script>]]>'"&amp;`

func render(t testing.TB, format Format, results ...Result) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	w := New(Output{Format: format, To: &out, Errors: &errs})
	for _, result := range results {
		require.NoError(t, w.Add(result))
	}
	require.NoError(t, w.Close())
	return out.String(), errs.String()
}

func weatherLoop(api wire.API) reference.Loop {
	return reference.Loop{API: api, Stream: true, Tools: []reference.Tool{{
		Name: "get_weather", Schema: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}}}`),
		Run: func(_ context.Context, arguments string) (string, error) { return "mild in " + arguments, nil },
	}}}
}

func twoCities(stream scenarios.Stream) scenarios.Scenario {
	return scenarios.Scenario{Name: "two-cities", Turns: []scenarios.Turn{{
		Text: "Let me check.", Stream: stream, Chunk: 5,
		Calls: []scenarios.Call{{Name: "get_weather", Arguments: `{"city":"Paris"}`}, {Name: "get_weather", Arguments: `{"city":"Tokyo"}`}},
	}, {Text: "Mild in both."}}}
}

// play runs a loop against a stub in process.
func play(t testing.TB, scenario scenarios.Scenario, loop reference.Loop, prompt string) Result {
	t.Helper()
	s, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{scenario}, Memory: 1 << 30})
	require.NoError(t, err)
	defer s.Close()
	loop.Client = &http.Client{Transport: s}
	_, err = loop.Run(t.Context(), prompt)
	return Result{Name: scenario.Name, Verdict: s.Finish(err), Transcript: s.Transcript()}
}

// emptied is a loop that echoes the first call's arguments as {}.
func emptied(t testing.TB, api wire.API) Result {
	loop := weatherLoop(api)
	loop.EditRequest = func(req *wire.Request) {
		for _, message := range req.Messages {
			for i, part := range message.Parts {
				if part.Kind == wire.KindCall && strings.Contains(part.Text.String(), "Paris") {
					message.Parts[i].Text = wire.Plain("{}")
				}
			}
		}
	}
	return play(t, twoCities(scenarios.StreamInterleaved), loop, "Weather in Paris and Tokyo?")
}

func sound(t testing.TB, api wire.API) Result {
	return play(t, twoCities(scenarios.StreamSequential), weatherLoop(api), "Weather in Paris and Tokyo?")
}

// long is a sound conversation of this many turns with a call.
func long(t testing.TB, turns int) Result {
	scenario := scenarios.Scenario{Name: "long"}
	for range turns {
		scenario.Turns = append(scenario.Turns, scenarios.Turn{Calls: []scenarios.Call{{Name: "get_weather", Arguments: `{"city":"Paris"}`}}})
	}
	loop := weatherLoop(wire.OpenAIChat)
	loop.MaxSteps = turns + 1
	result := play(t, scenario, loop, "Go on.")
	require.Len(t, result.Transcript, turns+1)
	return result
}

func firstOnly(ctx context.Context, tools []reference.Tool, calls []wire.Call) ([]wire.Result, error) {
	return reference.Dispatch(ctx, tools, calls[:1])
}

// editing plays a scenario to a loop that passes each part of its history through edit.
// A part is left out if edit returns false.
func editing(t testing.TB, scenario scenarios.Scenario, loop reference.Loop, edit func(*wire.Part) bool) Result {
	loop.EditRequest = func(req *wire.Request) {
		for i, message := range req.Messages {
			req.Messages[i].Parts = nil
			for _, part := range message.Parts {
				if edit(&part) {
					req.Messages[i].Parts = append(req.Messages[i].Parts, part)
				}
			}
		}
	}
	return play(t, scenario, loop, "Weather?")
}

func builtIn(t testing.TB, name string) scenarios.Scenario {
	scenario, err := scenarios.Named(name)
	require.NoError(t, err)
	scenario.Tools = []scenarios.Tool{{Name: "get_weather"}}
	return scenario
}

func calling(arguments string) scenarios.Scenario {
	return scenarios.Scenario{Name: "call", Turns: []scenarios.Turn{{Calls: []scenarios.Call{{Name: "get_weather", Arguments: arguments}}}, {Text: "Mild."}}}
}

// replacing is a loop that echoes a call's arguments with one text in place of another.
func replacing(t testing.TB, arguments, old, with string) Result {
	return editing(t, calling(arguments), weatherLoop(wire.OpenAIChat), func(part *wire.Part) bool {
		if part.Kind == wire.KindCall {
			part.Text = wire.Plain(strings.ReplaceAll(part.Text.String(), old, with))
		}
		return true
	})
}

// unsigned is a loop that echoes its reasoning without the signature, which is as long as a real one.
func unsigned(t testing.TB) Result {
	loop := weatherLoop(wire.Anthropic)
	loop.Reasoning = true
	result := editing(t, builtIn(t, "reasoning"), loop, func(part *wire.Part) bool { part.Signature = ""; return true })
	result.Transcript[0].Turn.Parts[0].Signature = strings.Repeat("EqQBCkYIBRgC", 200)
	return result
}

// searchless is a loop that leaves out the provider's own search.
func searchless(t testing.TB) Result {
	loop := weatherLoop(wire.Anthropic)
	loop.WebSearch = true
	return editing(t, builtIn(t, "server-tool"), loop, func(part *wire.Part) bool {
		return part.Kind != wire.KindServerCall && part.Kind != wire.KindServerResult
	})
}

func forgetful(t testing.TB) Result {
	loop := weatherLoop(wire.OpenAIChat)
	loop.Dispatch = firstOnly
	return play(t, twoCities(""), loop, "Weather?")
}

func write(to io.Writer, format Format, results ...Result) error {
	w := New(Output{Format: format, To: to})
	for _, result := range results {
		if err := w.Add(result); err != nil {
			return err
		}
	}
	return w.Close()
}
