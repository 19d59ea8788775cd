package harness

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/scenarios"
)

// A Tool has a Name, a Description, a JSON Schema and a Run function, which
// takes the arguments as JSON text.
type Tool = reference.Tool

// A ToolRun is an entry of the call log.
type ToolRun struct {
	Name, Arguments string
	// Output and Err are what the tool returned, once it has.
	Output string
	Err    error
}

// probesFor returns the probes that some scenarios need, as tools with no Run.
func probesFor(list ...scenarios.Scenario) (tools []Tool) {
	for _, own := range probe.For(list...) {
		tools = append(tools, Tool{Name: own.Name, Description: own.Description, Schema: jsontree.Bytes(own.Schema)})
	}
	return tools
}

var standardProbes = probesFor()

// Tools returns probe tools to give the loop. Each result carries a token that
// names its call, and each run is logged and held to what the model asked for.
// A probe expects the loop to have validated its arguments.
//
// There are none if [OwnTool] has named the loop's own.
func (r *Run) Tools() []Tool {
	tools := make([]Tool, len(r.probes))
	for i, tool := range r.probes {
		tool.Schema = slices.Clone(tool.Schema)
		tools[i] = r.Wrap(tool)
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
		r.dog.markActive()
		logged, played := r.engine.BeginTool(inner.Name, arguments)
		// What the log holds if the tool panics, and the loop recovers.
		err = errPanicked
		defer func() {
			if r.supervised {
				if value := recover(); value != nil {
					r.blame(panicked("tool "+inner.Name, value))
				}
			}
			r.engine.EndTool(logged, engine.ToolResult{Output: output, Err: err})
		}()
		switch {
		case played == nil:
			return inner.Run(ctx, arguments)
		case played.Image:
			return probe.ImageURL, nil
		}
		return played.Output, played.Err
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
