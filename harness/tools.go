package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
)

// A Tool has a Name, a Description, a JSON Schema and a Run function, which
// takes the arguments as JSON text.
type Tool = reference.Tool

// A ToolRun is an logged of the call log.
type ToolRun struct {
	Name, Arguments string
	// Output and Err are what the tool returned, once it has.
	Output string
	Err    error
}

// The schemas keep to what strict mode and every provider take: all properties
// required, no others, and no bounds, so that any generated arguments fit.
var (
	standardProbes = []Tool{{
		Name: "probe_lookup", Description: "Looks a record up.",
		Schema: []byte(`{"type":"object","properties":{"query":{"type":"string","description":"What to look for."},` +
			`"id":{"type":"integer","description":"The record's number."}},"required":["query","id"],"additionalProperties":false}`),
	}, {
		Name: "probe_store", Description: "Stores a note.",
		Schema: []byte(`{"type":"object","properties":{"text":{"type":"string","description":"The note."},` +
			`"folder":{"type":"integer","description":"The folder's number."}},"required":["text","folder"],"additionalProperties":false}`),
	}}
	bareProbe = Tool{
		Name: "probe_status", Description: "Reports the status.",
		Schema: []byte(`{"type":"object","properties":{},"required":[],"additionalProperties":false}`),
	}
)

var argumentless = []scenarios.Generate{scenarios.GenerateEmpty, scenarios.GenerateBlank, scenarios.GenerateJSONNull}

// probesFor adds the probe without parameters only where it is needed, since
// it would weaken any other call that fell to it.
func probesFor(scenario scenarios.Scenario) []Tool {
	for i := range scenario.Turns {
		if slices.ContainsFunc(scenario.Turns[i].Content(), func(p scenarios.Part) bool {
			return p.Call != nil && slices.Contains(argumentless, p.Call.Generate)
		}) {
			return append(slices.Clone(standardProbes), bareProbe)
		}
	}
	return standardProbes
}

// Tools returns probe tools to give the loop. Each result carries a token that
// names its call, and each run is logged and held to what the model asked for.
// A probe expects the loop to have validated its arguments.
//
// There are none if [OwnTool] has named the loop's own.
func (r *Run) Tools() []Tool {
	tools := make([]Tool, len(r.probes))
	for i, probe := range r.probes {
		probe.Schema = slices.Clone(probe.Schema)
		tools[i] = r.Wrap(probe)
	}
	return tools
}

// Wrap returns one of the loop's own tools with its runs logged and judged as a
// probe's are. It needs the tool's Name and Run. The output is left as it is,
// unless a scenario's call has a [scenarios.Probe]. Wrap tools before the loop's
// first request.
func (r *Run) Wrap(tool Tool) Tool {
	inner := tool
	probeSchema := ""
	if inner.Run == nil {
		probeSchema = cmp.Or(string(inner.Schema), "{}")
	}
	r.engine.Tell(func(j *judge.Judge) { j.Calls.Watch(inner.Name, probeSchema) })
	tool.Run = func(ctx context.Context, arguments string) (output string, err error) {
		r.dog.stir()
		var logged *rules.ToolRun
		r.engine.Tell(func(j *judge.Judge) { logged = j.Calls.Begin(inner.Name, arguments) })
		// What the log holds if the tool panics, and the loop recovers.
		err = errPanicked
		defer func() {
			if r.supervised {
				if value := recover(); value != nil {
					r.blame(panicked("tool "+inner.Name, value))
				}
			}
			r.engine.Tell(func(*judge.Judge) { logged.Output, logged.Err, logged.Ended = output, err, true })
		}()
		return r.perform(ctx, inner, logged)
	}
	return tool
}

// Calls returns the log of the probes and wrapped tools, in the order in which they began.
func (r *Run) Calls() (runs []ToolRun) {
	r.engine.Tell(func(j *judge.Judge) {
		for _, run := range j.Calls.Runs {
			runs = append(runs, ToolRun{run.Name, run.Arguments, run.Output, run.Err})
		}
	})
	return runs
}

var errPanicked = errors.New("the tool panicked")

const (
	// slowBy is ample for a concurrent sibling to finish first, and costs a
	// loop that runs calls in turn little.
	slowBy      = 5 * time.Millisecond
	largeFiller = "A line of a long result, which a loop may trim.\n"
	largeLines  = 2000
	// onePixel is a PNG.
	onePixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

// perform runs a tool as the scenario says. A probe is a tool with no Run.
func (r *Run) perform(ctx context.Context, tool Tool, logged *rules.ToolRun) (string, error) {
	switch logged.Probe {
	case scenarios.ProbeFails:
		return "", fmt.Errorf("the tool failed, as the scenario asks (%s)", logged.Token)
	case scenarios.ProbeEmpty:
		return "", nil
	case scenarios.ProbeImage:
		return onePixel, nil
	case scenarios.ProbeLarge:
		// Trimming either end leaves a token.
		return logged.Token + "\n" + strings.Repeat(largeFiller, largeLines) + logged.Token, nil
	case scenarios.ProbeCancel:
		r.cancel(nil)
		return "", context.Canceled
	case scenarios.ProbeSlow:
		time.Sleep(slowBy)
	}
	if tool.Run != nil {
		return tool.Run(ctx, logged.Arguments)
	}
	if flaw := rules.ArgumentsFlaw(logged.Arguments, string(tool.Schema)); flaw != "" {
		return "", fmt.Errorf("invalid arguments: they %s (%s)", flaw, logged.Token)
	}
	return "Done. " + logged.Token, nil
}
