package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/internal/proxy"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/toolserver"
	"github.com/steptwo/steptwo/stub"
)

// A test is one trial, played to a test of another language.
type test struct {
	trial
	number  int
	model   *engine.Engine
	handler http.Handler
	// recording is nil unless the test records. unrelayed is why a request did not reach the provider.
	recording *engine.Recording
	unrelayed atomic.Pointer[error]
	// timeout bounds one reply, and hung is set once the loop has waited that long.
	timeout time.Duration
	hung    atomic.Bool
	// moot is set if the test need not be run to know that it is skipped.
	moot bool
}

func (p *testPlan) begin(name string) (_ *test, err error) {
	i := slices.IndexFunc(p.trials, func(t trial) bool { return t.name == name || name == "" && len(p.trials) == 1 })
	if i < 0 {
		return nil, fmt.Errorf("the options give %d scenarios, and this kind of test cannot be repeated for each: name one, or make it a plain function", len(p.trials))
	}
	t := &test{trial: p.trials[i], timeout: p.timeout}
	if p.mode != engine.Replay {
		return t, t.record(&p.record, p.mode)
	}
	if t.model, err = engine.New(t.config); err != nil {
		return nil, err
	}
	t.handler, t.moot = child.StandIn(toolserver.Beside(t.model)), t.model.Attend(play.User{})
	// A test has one prompt of its own, until it takes those of the scenario.
	t.model.Attend(play.User{OnePrompt: true})
	return t, nil
}

func (t *test) record(flags *recordFlags, mode engine.Mode) error {
	file, err := flags.recorder(t.name)
	if err == nil {
		t.recording, err = engine.Record(t.config, file, mode)
	}
	if err != nil {
		return err
	}
	t.model = t.recording.Engine
	t.handler, err = proxy.ForSandbox(proxy.Config{Upstream: flags.upstream, Transport: t.recording, Env: os.Environ(), OnError: func(err error) { t.unrelayed.Store(&err) }})
	return err
}

func (t *test) describe() object {
	probes := []object{}
	for _, tool := range t.model.Probes() {
		probes = append(probes, object{"name": tool.Name, "description": tool.Description, "schema": json.RawMessage(tool.Schema)})
	}
	return object{"run": t.number, "name": t.name, "moot": t.moot, "prompts": t.prompts(), "probes": probes}
}

func (t *test) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A socket stays open between replies, and a real provider may be slow.
	if t.recording == nil && r.Header.Get("Upgrade") == "" {
		defer time.AfterFunc(t.timeout, func() { t.hung.Store(true); t.model.Close() }).Stop()
	}
	t.handler.ServeHTTP(w, r)
}

// do takes what a test says while it runs.
func (t *test) do(m *message) (reply object, err error) {
	switch reply = (object{}); m.Do {
	case "prompt":
		if m.Number == 1 {
			t.model.Attend(play.User{})
		}
		t.model.Prompted(m.Number)
	case "value":
		if t.recording != nil {
			return reply, t.recording.SetValue(m.Name, m.Output)
		}
		return reply, t.model.SetValue(m.Name, m.Output)
	case "watch":
		t.model.Tell(func(j *judge.Judge) { j.Calls.Watch(m.Name, "") })
	case "call":
		return t.call(m), nil
	case "return":
		result := engine.ToolResult{Output: m.Output}
		if m.Error != "" {
			result.Err = errors.New(m.Error)
		}
		return reply, t.model.EndToolAt(m.Number, result)
	case "transcript":
		reply["exchanges"] = report.Entries(t.model.Transcript(), t.model.Keys()...)
	default:
		err = fmt.Errorf("%q is unknown to this binary: install the package again", m.Do)
	}
	return reply, err
}

// call logs a tool's run. The reply has a number if the tool is to run as usual, and else its part.
func (t *test) call(m *message) object {
	run, played := t.model.BeginTool(m.Name, unquoted(m.Arguments))
	if played == nil {
		return object{"number": run.Index}
	}
	if played.Image {
		played = &engine.ToolResult{Output: probe.ImageURL}
	}
	if t.model.EndTool(run, *played); played.Err != nil {
		return object{"error": played.Err.Error(), "timeout": errors.Is(played.Err, context.DeadlineExceeded)}
	}
	return object{"output": played.Output}
}

// finish gives the outcome: pass, fail, skip, or known for a known failure.
func (t *test) finish(m *message) object {
	defer t.model.Close()
	// A test's own failure, in a fixture or an assertion, does not say how the loop ended.
	end := rules.Ending{Returned: !m.Failed}
	if m.Error != "" {
		end.Err = fmt.Errorf("%.1000s", m.Error)
	}
	if t.hung.Load() {
		end.Stopped = new(rules.Stalled.Finding(0, "the loop was still waiting for a reply after %v", t.timeout))
		end.Stopped.Fix = "give the loop's requests a deadline"
	}
	verdict := t.model.Verdict(end)
	reply := object{"outcome": verdict.Outcome, "text": t.explain(forClient(verdict, m.Python)), "reached": verdict.Requests > 0, "excused": !m.Failed && t.recording == nil}
	fail := func(text string) { reply["outcome"], reply["text"] = stub.Fail, text }
	switch known := t.known && judge.Tested(verdict); {
	case t.recording != nil:
		passed := !m.Failed && m.Error == "" && verdict.Outcome != stub.Fail
		note, err := t.recording.Save(passed)
		if err != nil {
			note, passed = err.Error(), false
		}
		if note != "" {
			reply["text"] = strings.TrimSpace(fmt.Sprintf("%s\n\nsteptwo: %s", reply["text"], note))
		}
		if note != "" && !passed {
			reply["outcome"], reply["reached"] = stub.Fail, true
		}
		if err := t.unrelayed.Load(); err != nil {
			fail(fmt.Sprintf("steptwo: %v", *err))
			reply["reached"] = true
		}
	case known && verdict.Outcome == stub.Fail:
		reply["outcome"] = "known"
	case known && verdict.Outcome == stub.Pass:
		fail(fmt.Sprintf("steptwo: %s passes now: remove it from the known failures", t.name))
	}
	return reply
}

// explain returns a verdict's text, or "" for a pass with nothing to say.
func (t *test) explain(verdict stub.Verdict) string {
	text, why := verdict.String(), ""
	if len(t.config.Scenarios) == 1 {
		why = strings.TrimSpace(t.config.Scenarios[0].Why)
	}
	switch {
	case verdict.Outcome == stub.Fail:
		return "steptwo: " + cmp.Or(why, t.name) + "\n" + text
	case text == string(stub.Pass):
		return ""
	}
	return strings.TrimPrefix(text, "skipped: ")
}

// spellings rewrites advice that names flags and Go options as a test's own options.
var spellings = []struct {
	advice       *regexp.Regexp
	python, node string
}{
	{regexp.MustCompile(`--may .*?, or in Go harness\.May\((".*?")\)`), `the option may=$1`, `the option may: $1`},
	{regexp.MustCompile(`--final-tool .*?, or in Go harness\.FinalTool\((".*?")\)`), `the option final_tools=[$1]`, `the option finalTools: [$1]`},
	{regexp.MustCompile(`--tool .*?, or in Go harness\.OwnTool\((".*?")\)`), `$1 to the option tools`, `$1 to the option tools`},
	{regexp.MustCompile(`as in --tool '([^=]*)=(\{.*\})'`), `as in tools={"$1": $2}`, `as in tools: {"$1": $2}`},
	{regexp.MustCompile(`as in --tool '([^=]*)=(.*)'`), `as in tools={"$1": "$2"}`, `as in tools: {"$1": "$2"}`},
	{regexp.MustCompile("with `--final-tool`"), `with the option final_tools`, `with the option finalTools`},
	{regexp.MustCompile("with `--provider (\\w+)`"), `with provider="$1"`, `with provider: "$1"`},
	{regexp.MustCompile(`with Scenario\.For or --tool`), `with the option tools`, `with the option tools`},
	{regexp.MustCompile(`--prompts, or in a test the run's prompts`), `iterate over steptwo.prompts`, `iterate over run.prompts`},
	{regexp.MustCompile("`steptwo mcp`, or in a test the run's tools"), `they are in steptwo.tools`, `they are in run.tools`},
	{regexp.MustCompile(`, or (in Go Run\.Prompts|use --prompts rerun)`), "", ""},
}

// forClient returns a verdict whose advice is spelled for Python, or else for Node.
func forClient(verdict stub.Verdict, python bool) stub.Verdict {
	respell := func(text string) string {
		for _, s := range spellings {
			if python {
				text = s.advice.ReplaceAllString(text, s.python)
			} else {
				text = s.advice.ReplaceAllString(text, s.node)
			}
		}
		return text
	}
	verdict.Unlock, verdict.Findings = respell(verdict.Unlock), slices.Clone(verdict.Findings)
	for i := range verdict.Findings {
		finding := &verdict.Findings[i]
		// Other messages quote the loop's own texts, which must stay as they are.
		if finding.Fix = respell(finding.Fix); finding.Rule == "script-mismatch" {
			finding.Message = respell(finding.Message)
		}
	}
	return verdict
}
