package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

// probing returns a loop whose tools are a run's probes, as test code in another language would make them.
func (f *fixture) probing(run reply, prefix string, times int) reference.Loop {
	loop := reference.Loop{API: wire.Anthropic, BaseURL: run.URL, Client: f.client}
	for _, probe := range run.Probes {
		loop.Tools = append(loop.Tools, reference.Tool{Name: prefix + probe.Name, Description: probe.Description, Schema: probe.Schema, Run: func(_ context.Context, arguments string) (string, error) {
			call := loggedCall{Output: "made up"}
			for range times {
				call = f.control("POST runs/"+run.ID+"/calls", fmt.Sprintf(`{"name":%q,"arguments":%s}`, probe.Name, arguments)).call()
			}
			if call.Error != "" {
				return "", errors.New(call.Error)
			}
			return call.Output, nil
		}})
	}
	return loop
}

func TestProbesNeedNoNameAndAreLogged(t *testing.T) {
	f := start(t, Config{})
	for times, want := range map[int][]string{0: {"tool-not-run"}, 1: nil, 2: {"tool-ran-twice"}} {
		run := f.create(`{"scenario":"parallel"}`)
		_, err := f.probing(run, "mcp__steptwo__", times).Run(t.Context(), run.Prompts[0])
		assert.NoError(t, err)
		assert.Equal(t, want, f.control("POST runs/"+run.ID+"/finish", `{"error":null}`).rules())
		assert.Len(t, f.control("GET runs/"+run.ID+"/calls", "").Calls, 2*times)
	}
}

func TestAToolThatOnlySharesAProbesNameIsNotCalled(t *testing.T) {
	f := start(t, Config{})
	run := f.create(`{"scenario":"single"}`)
	for i := range run.Probes {
		run.Probes[i].Description = "Moves the real probe."
	}
	_, _ = f.probing(run, "thermal_", 1).Run(t.Context(), "Hello")
	assert.Empty(t, f.control("GET runs/"+run.ID+"/calls", "").Calls)
	assert.Equal(t, []string{"script-mismatch"}, f.control("GET runs/"+run.ID, "").rules())
}

func TestAWatchedToolObeysTheScenario(t *testing.T) {
	f := start(t, Config{})
	run := f.create(`{"scenario":"tool-error","tools":["look"],"watch":["look"]}`)
	loop, calls, ran := f.loop(run.URL, wire.OpenAIChat), "POST runs/"+run.ID+"/calls", make(chan string, 2)
	loop.Tools[0].Run = func(_ context.Context, arguments string) (string, error) {
		call := f.control(calls, `{"name":"look","arguments":`+quote(arguments)+`}`).call()
		if call.Ended {
			return "", errors.New(call.Error)
		}
		ran <- arguments
		return f.control(fmt.Sprint(calls, "/", call.Call), `{"output":"seen"}`).call().Output, nil
	}
	_, err := loop.Run(t.Context(), "Hello")
	assert.NoError(t, err)
	assert.Len(t, ran, 1)
	assert.Equal(t, "pass", f.control("GET runs/"+run.ID, "").Outcome)
	assert.Contains(t, f.control(calls, `{"name":"other"}`).Message, "not in the run's watch")
	assert.Equal(t, http.StatusBadRequest, f.control(calls+"/0", `{}`).Status)
}

func TestEachPromptMustReachTheModel(t *testing.T) {
	f := start(t, Config{})
	for _, c := range []struct {
		prompts     string
		sent, given int
		want        string
	}{{"", 1, 1, "skip"}, {"rerun", 2, 2, "pass"}, {"rerun", 1, 1, "skip"}, {"rerun", 1, 2, "fail"}} {
		run := f.create(`{"scenario":"resume-after-error"` + map[string]string{"rerun": `,"prompts":"rerun"`}[c.prompts] + "}")
		conversation := f.probing(run, "", 1).Begin()
		for _, prompt := range run.Prompts[:c.sent] {
			_, _ = conversation.Send(t.Context(), prompt)
		}
		verdict := f.control("POST runs/"+run.ID+"/finish", fmt.Sprintf(`{"error":"failed","prompts":%d}`, c.given))
		assert.Equal(t, c.want, verdict.Outcome, "%v: %s", c, verdict.Text)
		assert.Equal(t, c.want, f.control("POST runs/"+run.ID+"/finish", "").Outcome, "%v, finished again", c)
	}
}

func TestReadingTheCallsLeavesARunFinished(t *testing.T) {
	f := start(t, Config{MaxRuns: 1})
	run := f.create(parallelRun)
	f.control("POST runs/"+run.ID+"/finish", "")
	f.control("GET runs/"+run.ID+"/calls", "")
	assert.Equal(t, http.StatusCreated, f.control("POST runs", parallelRun).Status)
}
