package harness_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

const childEnv, cassetteEnv = "HARNESS_TEST_CHILD", "HARNESS_TEST_CASSETTE"

// inChild runs body as this test, in another process, and returns its output.
func inChild(t *testing.T, body func(t *testing.T), env ...string) (output string, failed bool) {
	t.Helper()
	if os.Getenv(childEnv) != "" {
		body(t)
		t.SkipNow()
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=1m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	child.Env = slices.Concat(os.Environ(), env, []string{childEnv + "=1"})
	data, err := child.CombinedOutput()
	return string(data), err != nil
}

// withParser edits each turn that the reference parser returns.
func withParser(edit func(turn *wire.Turn)) reference.Loop {
	loop := anthropic
	loop.Reasoning = true
	loop.Parse = func(body io.Reader) (*wire.Turn, error) {
		turn, err := reference.Parse(loop.API, body)
		if err == nil {
			edit(turn)
		}
		return turn, err
	}
	return loop
}

func dropLastCall(turn *wire.Turn) {
	if turn.Count(wire.KindCall) > 1 {
		turn.Parts = turn.Parts[:len(turn.Parts)-1]
	}
}

func TestFailuresInAChild(t *testing.T) {
	few := harness.Scenarios(named(t, "single"), named(t, "parallel"))
	for name, c := range map[string]struct {
		body   func(t *testing.T)
		passes bool
		says   []string
	}{
		"suite": {says: []string{"--- PASS: TestFailuresInAChild/suite/single", "--- FAIL: TestFailuresInAChild/suite/parallel ", "unanswered-call", "skipped: it is about streams"},
			body: func(t *testing.T) { harness.Suite(t, adapt(firstOnly)) }},
		"known": {passes: true, says: []string{"a known failure"},
			body: func(t *testing.T) { harness.Suite(t, adapt(firstOnly), few, harness.KnownFailures("parallel")) }},
		"names_in_any_case": {passes: true, says: []string{"a known failure"},
			body: func(t *testing.T) {
				harness.Suite(t, adapt(firstOnly), few, harness.KnownFailures("Par*"), harness.Skip("SINGLE"))
			}},
		"known_passes": {says: []string{"parallel passes now"},
			body: func(t *testing.T) { harness.Suite(t, adapt(chat), few, harness.KnownFailures("parallel")) }},
		"known_misspelt": {says: []string{"KnownFailures", "parallels"},
			body: func(t *testing.T) { harness.Suite(t, adapt(chat), few, harness.KnownFailures("parallels")) }},
		"unknown_suite": {says: []string{"fault"},
			body: func(t *testing.T) { harness.Suite(t, adapt(chat), harness.Suites("fault")) }},
		"all_skipped": {says: []string{"no scenario applies"},
			body: func(t *testing.T) { harness.Suite(t, adapt(chat), harness.Scenarios(named(t, "truncated-stream"))) }},
		"loop_error": {says: []string{"loop-failed", "out of cheese"}, body: func(t *testing.T) {
			harness.Suite(t, func(_ context.Context, run *harness.Run) error {
				return errors.Join(converse(run, chat), errors.New("out of cheese"))
			}, few)
		}},
		"panic": {says: []string{"the loop panicked: oops", "child_test.go", "--- FAIL: TestFailuresInAChild/panic/parallel"},
			body: func(t *testing.T) { harness.Suite(t, func(context.Context, *harness.Run) error { panic("oops") }, few) }},
		"deaf_hang": {says: []string{"stalled", "has not returned 2s after its run was stopped"}, body: func(t *testing.T) {
			run := harness.Start(t, scenarios.Single("get_weather"), harness.Timeout(20*time.Millisecond))
			_ = post(t.Context(), run, opening("Hi."))
			select {}
		}},
		"spin": {says: []string{"repeated-request", "--- FAIL: TestFailuresInAChild/spin"}, body: func(t *testing.T) {
			for run := harness.Start(t, scenarios.Single("get_weather")); ; {
				_ = post(t.Context(), run, opening("Hi."))
			}
		}},
		"parser": {says: []string{"--- FAIL: TestFailuresInAChild/parser/parser/parallel", "--- PASS: TestFailuresInAChild/parser/dispatcher ", "step 1: misparsed", "the parser is at fault", "made 2 calls, and was parsed with 1"},
			body: func(t *testing.T) {
				loop := withParser(dropLastCall)
				loop.Dispatch = reference.Dispatch
				harness.Parts(t, loop, few)
			}},
		"signature": {says: []string{"without the signature"}, body: func(t *testing.T) {
			harness.Parts(t, withParser(func(turn *wire.Turn) { turn.Parts[0].Signature = "" }), harness.Scenarios(named(t, "reasoning")))
		}},
		"credulous_parser": {says: []string{"broke off, and the parser returned no error"}, body: func(t *testing.T) {
			loop := anthropic
			loop.Parse = func(body io.Reader) (*wire.Turn, error) {
				turn, _ := reference.Parse(loop.API, body)
				return cmp.Or(turn, &wire.Turn{}), nil
			}
			harness.Parts(t, loop, harness.Scenarios(named(t, "truncated-stream")))
		}},
		"emitter": {says: []string{"definition-changed", "the emitter is at fault", "allows what the tool's own does not"}, body: func(t *testing.T) {
			harness.Parts(t, reference.Loop{API: wire.Anthropic, Emit: func(tools []wire.Tool) ([]byte, error) {
				for i := range tools {
					tools[i].Schema = `{"type":"object","properties":{}}`
				}
				return reference.Emit(wire.Anthropic, tools)
			}}, few)
		}},
		"serialiser": {says: []string{"wrong-shape", "the serialiser is at fault", "tool_use_id"}, body: func(t *testing.T) {
			harness.Parts(t, reference.Loop{API: wire.Anthropic, Serialise: func(results []wire.Result) ([]byte, error) {
				var blocks []any
				for _, result := range results {
					blocks = append(blocks, map[string]any{"type": "tool_result", "tool_call_id": result.CallID, "content": result.Content})
				}
				return json.Marshal([]any{map[string]any{"role": "user", "content": blocks}})
			}}, few)
		}},
		"dispatcher": {says: []string{"tool-ran-twice", "the dispatcher is at fault"},
			body: func(t *testing.T) { harness.Parts(t, reference.Loop{API: wire.Gemini, Dispatch: twice}, few) }},
		"no_part": {says: []string{"nothing to test"}, body: func(t *testing.T) { harness.Parts(t, chat) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output, failed := inChild(t, c.body)
			assert.Equal(t, !c.passes, failed, output)
			for _, text := range c.says {
				assert.Contains(t, output, text)
			}
			assert.NotContains(t, output, "test timed out")
		})
	}
}

func TestAPanicKeepsTheCassette(t *testing.T) {
	path := recorded(t, chat)
	good := read(t, path)
	output, failed := inChild(t, func(t *testing.T) {
		t.Setenv(harness.RecordEnv, "1")
		_ = converse(harness.Replay(t, os.Getenv(cassetteEnv), harness.Transport(provider(t))), anthropic)
		panic("oops")
	}, cassetteEnv+"="+path)
	require.True(t, failed, output)
	assert.Equal(t, good, read(t, path))
	assert.FileExists(t, path+".failed")
}

func TestPartsOnRecordedTurns(t *testing.T) {
	path := recorded(t, anthropic)
	output, failed := inChild(t, func(t *testing.T) {
		loop := withParser(dropLastCall)
		loop.Dispatch = twice
		loop.Serialise = func(results []wire.Result) ([]byte, error) { return reference.Serialise(loop.API, results) }
		harness.Parts(t, loop, harness.Recorded(path))
	})
	require.True(t, failed, output)
	for _, line := range []string{"FAIL: %s/parser/weather.yaml#0", "PASS: %s/parser/weather.yaml#1", "FAIL: %s/dispatcher/weather.yaml#0", "PASS: %s/serialiser/weather.yaml#0"} {
		assert.Contains(t, output, fmt.Sprintf(line, t.Name()))
	}
}
