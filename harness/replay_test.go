package harness_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v3/recorder"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// provider stands in for a real one.
func provider(t testing.TB) *stub.Stub {
	t.Helper()
	s, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{scenarios.Parallel("probe_lookup")}})
	require.NoError(t, err)
	return s
}

// recorded returns the path of a new cassette.
func recorded(t *testing.T, loop reference.Loop) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "weather.yaml")
	t.Setenv(harness.RecordEnv, "true")
	got := fake(func(ft *fakeT) { _ = converse(harness.Replay(ft, path, harness.Transport(provider(t))), loop) })
	require.False(t, got.failed, got.String())
	t.Setenv(harness.RecordEnv, "0")
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestRecordThenReplay(t *testing.T) {
	path := recorded(t, anthropic)
	assert.Contains(t, read(t, path), "https://api.anthropic.com/v1/messages")
	require.NoError(t, converse(harness.Replay(t, path), anthropic))
	require.NoError(t, converse(harness.Replay(t, path), chat))

	recut := harness.Replay(t, path, harness.Recut(stub.Recut{Chunk: 1}))
	require.NoError(t, converse(recut, anthropic))
	assert.Greater(t, strings.Count(string(recut.Transcript()[0].Reply), "partial_json"), 40)

	require.Error(t, converse(harness.Replay(t, path, harness.MustFail("unanswered-call")), firstOnly))
}

func TestRecordThroughURL(t *testing.T) {
	upstream := httptest.NewServer(provider(t))
	defer upstream.Close()
	path := filepath.Join(t.TempDir(), "new", "weather.yaml")
	t.Setenv(harness.RecordEnv, " Missing")
	body := func(t *fakeT) {
		run := harness.Replay(t, path, harness.Upstream(upstream.URL), harness.Redact(cassettes.Redaction{Text: "Project Heron"}))
		_ = converse(run, reference.Loop{API: wire.Gemini, Stream: true, BaseURL: run.URL(), System: "You work on Project Heron."})
	}
	assert.Contains(t, fake(body).String(), "recorded "+path)
	assert.NotContains(t, read(t, path), "Heron")

	upstream.Close()
	again := fake(body)
	assert.False(t, again.failed, again.String())
	assert.NotContains(t, again.String(), "recorded "+path)
}

func TestUpstreamAlsoTurnsTheClient(t *testing.T) {
	path := filepath.Join(t.TempDir(), "weather.yaml")
	t.Setenv(harness.RecordEnv, "1")
	got := fake(func(ft *fakeT) {
		_ = converse(harness.Replay(ft, path, harness.Upstream("http://127.0.0.1:1/gateway"), harness.Transport(provider(t))), anthropic)
	})
	require.False(t, got.failed, got.String())
	assert.Equal(t, 2, strings.Count(read(t, path), "url: http://127.0.0.1:1/gateway/v1/messages"))
}

func TestABadRunKeepsTheCassette(t *testing.T) {
	path := recorded(t, chat)
	good := read(t, path)
	t.Setenv(harness.RecordEnv, "1")
	for name, body := range map[string]func(*fakeT, *harness.Run){
		"failed":     func(t *fakeT, run *harness.Run) { _ = converse(run, anthropic); t.FailNow() },
		"skipped":    func(t *fakeT, run *harness.Run) { _ = converse(run, anthropic); t.SkipNow() },
		"a finding":  func(_ *fakeT, run *harness.Run) { _ = converse(run, firstOnly) },
		"no request": func(*fakeT, *harness.Run) {},
	} {
		got := fake(func(ft *fakeT) { body(ft, harness.Replay(ft, path, harness.Transport(provider(t)))) })
		assert.True(t, got.failed || got.skipped, name)
		assert.Equal(t, good, read(t, path), name)
		assert.Equal(t, name != "no request", os.Remove(path+".failed") == nil, name)
	}
}

func TestAWrongModelKeepsTheCassetteThoughTheTestPasses(t *testing.T) {
	path := recorded(t, chat)
	good := read(t, path)
	upstream := httptest.NewServer(http.NotFoundHandler())
	defer upstream.Close()
	t.Setenv(harness.RecordEnv, "1")
	got := fake(func(ft *fakeT) { _ = converse(harness.Replay(ft, path, harness.Upstream(upstream.URL)), chat) })
	assert.True(t, got.failed)
	assert.Contains(t, got.String(), "status 404; this run is in "+path+".failed")
	assert.Equal(t, good, read(t, path))
}

func TestARecordingThatEndsInCallsIsShown(t *testing.T) {
	t.Setenv(harness.RecordEnv, "1")
	got := fake(func(ft *fakeT) {
		run := harness.Replay(ft, filepath.Join(t.TempDir(), "short.yaml"), harness.Transport(provider(t)))
		_ = converse(run, reference.Loop{API: wire.Anthropic, MaxSteps: 1})
	})
	assert.False(t, got.failed)
	assert.Contains(t, got.String(), "step 2: stalled (advice)")
}

func TestReplayErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.yaml")
	replay := func() string { return fake(func(t *fakeT) { harness.Replay(t, path) }).String() }
	t.Setenv(harness.RecordEnv, "False")
	assert.Contains(t, replay(), "STEPTWO_RECORD=1 go test -C '")
	assert.Contains(t, replay(), `-count=1 -run '^TestFake$/^it'\''s_\(1\)$'`)
	assert.NoFileExists(t, path)

	require.NoError(t, os.WriteFile(path, []byte("interactions: ["), 0o600))
	assert.Contains(t, replay(), "none.yaml")

	t.Setenv(harness.RecordEnv, "ture")
	assert.Contains(t, replay(), `STEPTWO_RECORD is "ture"`)
}

func TestVCR(t *testing.T) {
	name := filepath.Join(t.TempDir(), "vcr")
	play := func(mode recorder.Mode, loop reference.Loop, prompts int) *fakeT {
		rec, err := recorder.NewWithOptions(&recorder.Options{CassetteName: name, Mode: mode, RealTransport: provider(t), SkipRequestLatency: true})
		require.NoError(t, err)
		return fake(func(ft *fakeT) {
			ft.Cleanup(func() { assert.NoError(t, rec.Stop()) })
			run := harness.VCR(ft, rec)
			for range prompts {
				_ = converse(run, loop)
			}
		})
	}
	plain := reference.Loop{API: wire.Anthropic}
	require.Empty(t, play(recorder.ModeRecordOnly, plain, 1).String())

	reworded := plain
	reworded.System = "Be brief."
	assert.Empty(t, play(recorder.ModeReplayOnly, reworded, 1).String())
	assert.Contains(t, play(recorder.ModeReplayOnly, firstOnly, 1).String(), "unanswered-call")
	assert.Contains(t, play(recorder.ModeReplayOnly, plain, 2).String(), "not-recorded")
	plain.MaxSteps = 1
	assert.Contains(t, play(recorder.ModeReplayOnly, plain, 1).String(), "not-played")
}

func TestMatches(t *testing.T) {
	const chatURL, embedURL = "http://steptwo.test/v1/chat/completions", "http://steptwo.test/v1/embeddings"
	second := func(arguments string) string {
		return `{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"` +
			arguments + `"}}]},{"role":"tool","tool_call_id":"a","content":"x"}]}`
	}
	for _, c := range []struct {
		url, live, recorded string
		want                bool
	}{
		{chatURL, opening("Hi."), opening("Hello."), true},
		{chatURL, opening("Hi."), second("{}"), false},
		{chatURL, second(`{ }`), second("{}"), true},
		{chatURL, second(`{\"n\":1}`), second("{}"), false},
		{embedURL, `{"a":1,"b":2}`, `{"b":2,"a":1}`, true},
		{embedURL, `{"a":1}`, `{"a":2}`, false},
	} {
		live := httptest.NewRequest(http.MethodPost, c.url, strings.NewReader(c.live))
		for range 2 {
			assert.Equal(t, c.want, harness.Matches(live, http.MethodPost, c.url, c.recorded), c.live)
		}
	}
}

// The loop acts on a turn's last event, which comes before the end of the body.
func TestAToolMayRunBeforeItsRecordedTurnEnds(t *testing.T) {
	t.Setenv(harness.RecordEnv, "1")
	path := filepath.Join(t.TempDir(), "weather.yaml")
	result := fake(func(ft *fakeT) {
		run := harness.Replay(ft, path, harness.Transport(provider(t)))
		tools, early := run.Tools(), map[string]string{}
		loop := reference.Loop{API: wire.OpenAIChat}
		// A rehearsal finds the calls, so that they can be run before the recording has any.
		rehearsal := harness.Start(t, scenarios.Parallel(tools[0].Name))
		require.NoError(t, converse(rehearsal, loop))
		for _, call := range rehearsal.Transcript()[0].Turn.Calls() {
			early[call.Arguments], _ = tools[0].Run(t.Context(), call.Arguments)
		}
		loop.Tools = []harness.Tool{tools[0]}
		loop.Tools[0].Run = func(_ context.Context, arguments string) (string, error) { return early[arguments], nil }
		require.NoError(t, converse(run, loop))
	})
	assert.False(t, result.failed, result.String())
}
