package agents_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/steptwo/steptwo/examples/agents"
	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
)

// withProbes gives a loop the suite's probe tools.
func (l loop) withProbes(ctx context.Context, run *harness.Run) error {
	var tools []agents.Tool
	for _, probe := range run.Tools() {
		tool := agents.Tool{
			Name: probe.Name, Description: probe.Description,
			Run: func(ctx context.Context, arguments json.RawMessage) (string, error) {
				return probe.Run(ctx, string(arguments))
			},
		}
		if err := json.Unmarshal(probe.Schema, &tool.Parameters); err != nil {
			return err
		}
		tools = append(tools, tool)
	}
	_, err := l.ask(ctx, run.Client().Transport, tools)
	return err
}

func TestCoreSuite(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop) { harness.Suite(t, l.withProbes) })
}

func TestFaultsSuite(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop) { harness.Suite(t, l.withProbes, harness.Suites(scenarios.Faults)) })
}
