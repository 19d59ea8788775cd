package harness_test

import (
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// The reference loop stands in for your agent in these examples.

func ExampleStart() {
	_ = func(t *testing.T) {
		run := harness.Start(t, scenarios.Parallel("get_weather"))
		agent := reference.Loop{API: wire.Anthropic, Client: run.Client(), Tools: []harness.Tool{weather(mild)}}
		if _, err := agent.Run(run.Context(), "Weather in Paris and Tokyo?"); err != nil {
			t.Fatal(err)
		}
	}
}

func ExampleSuite() {
	_ = func(t *testing.T) {
		harness.Suite(t, func(ctx context.Context, run *harness.Run) error {
			agent := reference.Loop{API: wire.OpenAIChat, Stream: true, Client: run.Client(), Tools: run.Tools()}
			_, err := agent.Run(ctx, run.Prompt())
			return err
		}, harness.Suites(scenarios.Core, scenarios.Faults))
	}
}

func ExampleParts() {
	_ = func(t *testing.T) {
		parse := func(body io.Reader) (*wire.Turn, error) { return reference.Parse(wire.Gemini, body) }
		harness.Parts(t, reference.Loop{API: wire.Gemini, Stream: true, Parse: parse})
	}
}

// A dispatcher that runs each call twice sends a perfect request. The call log shows the bug.
func ExampleTry() {
	verdict, err := harness.Try(scenarios.Single("get_weather"), func(ctx context.Context, run *harness.Run) error {
		agent := reference.Loop{API: wire.Anthropic, Client: run.Client(), Tools: []harness.Tool{run.Wrap(weather(mild))}}
		agent.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			_, _ = reference.Dispatch(ctx, tools, calls)
			return reference.Dispatch(ctx, tools, calls)
		}
		_, err := agent.Run(ctx, run.Prompt())
		return err
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(verdict)
	// Output:
	// step 2: tool-ran-twice (broken)
	//   turn 1: the model made a call once, and its tool ran 2 times
	//     call      get_weather {"city":"Paris"}
	//   fix  run each call once, when its turn is whole; retry the request alone, not the step
	//   see  your dispatcher, the likely cause
}

func ExampleRun_Tools() {
	verdict, err := harness.Try(scenarios.Parallel(), func(ctx context.Context, run *harness.Run) error {
		_, err := reference.Loop{API: wire.Bedrock, Client: run.Client(), Tools: run.Tools()}.Run(ctx, run.Prompt())
		for _, call := range run.Calls() {
			fmt.Println(call.Name, "ran")
		}
		return err
	})
	fmt.Println(verdict.Outcome, err)
	// Output:
	// probe_lookup ran
	// probe_store ran
	// pass <nil>
}
