package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestPageTellsRunningFromFailed(t *testing.T) {
	f := start(t, Config{})
	summary := func() string {
		var index struct{ Summary string }
		_, data := f.send("GET /_steptwo/page.json", "")
		require.NoError(t, json.Unmarshal([]byte(data), &index))
		return index.Summary
	}
	assert.Equal(t, "waiting", summary())

	stopped := f.create(parallelRun)
	assert.Equal(t, "1 run: 1 waiting", summary())
	loop := f.loop(stopped.URL, wire.OpenAIChat)
	loop.MaxSteps = 1
	_, err := loop.Run(t.Context(), "Hello")
	require.Error(t, err)
	assert.Equal(t, "1 run: 1 running", summary())
	assert.Equal(t, []string{"stalled"}, f.control("POST runs/"+stopped.ID+"/finish", "").rules())
	assert.Equal(t, "1 run: 1 failed", summary())

	_, err = forgetful(f.loop(f.create(parallelRun).URL, wire.OpenAIChat)).Run(t.Context(), "Hello")
	require.Error(t, err)
	assert.Equal(t, "2 runs: 2 failed", summary())

	for range 3 {
		passing := f.create(parallelRun)
		f.ask(passing.URL, "Hello")
		f.control("DELETE runs/"+passing.ID, "")
	}
	assert.Equal(t, "5 runs: 2 failed, 3 passed", summary())
}

func TestPageShowsAStalledLoopAsIdle(t *testing.T) {
	script := scenarios.Scenario{Name: "one call", Tools: []scenarios.Tool{{Name: "look"}}, Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}}}, {Text: "Done."}}}
	f := start(t, Config{Stub: engine.Config{Scenarios: []scenarios.Scenario{script}}, Timeout: time.Second})
	for _, url := range []string{f.url, f.create(parallelRun).URL} {
		loop := f.loop(url, wire.OpenAIChat)
		loop.MaxSteps = 1
		_, err := loop.Run(t.Context(), "Hello")
		require.Error(t, err)
	}
	var tag string
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		resp, data := f.send("GET /_steptwo/page.json", "", "If-None-Match", tag)
		tag = resp.Header.Get("ETag")
		assert.Contains(c, data, `"summary":"2 runs: 2 idle"`)
	}, patience, 10*tick)
	assert.Equal(t, http.StatusNotModified, f.status("GET /_steptwo/page.json", "", "If-None-Match", tag))
}

func TestClosingReportCountsDeletedRuns(t *testing.T) {
	f := start(t, Config{})
	for i := range 7 {
		run := f.create(fmt.Sprintf(`{"scenario":"parallel","tools":["look"],"known_failure":%t}`, i < 2))
		loop := f.loop(run.URL, wire.OpenAIChat)
		if i < 2 {
			loop = forgetful(loop)
		}
		_, _ = loop.Run(t.Context(), "Hello")
		f.control("DELETE runs/"+run.ID, "")
	}
	var text, junit bytes.Buffer
	out := report.New(report.Output{Format: report.Text, To: &text}, report.Output{Format: report.JUnit, To: &junit})
	for _, result := range f.Results() {
		require.NoError(t, out.Add(result))
	}
	require.NoError(t, out.Close())
	assert.Contains(t, text.String(), "ok  7 scenarios: 5 passed, 2 known failures")
	assert.Contains(t, junit.String(), `tests="2" failures="0" errors="0" time="0.000" skipped="1"`)
}
