package harness_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// denyingLoop is an agent whose user denies every call.
func denyingLoop(ctx context.Context, run *harness.Run) error {
	agent := reference.Loop{API: wire.Anthropic, Client: run.Client(), Tools: run.Tools()}
	agent.Dispatch = func(_ context.Context, _ []harness.Tool, calls []wire.Call) (results []wire.Result, _ error) {
		for _, call := range calls {
			results = append(results, wire.Result{CallID: call.ID, Content: "The user denied this call.", IsError: true})
		}
		return results, nil
	}
	_, err := agent.Run(ctx, run.Prompt())
	return err
}

// A loop that answers a call without running it fails, until it declares that it does so.
func ExampleMay() {
	verdict, err := harness.Try(scenarios.Single("probe_lookup"), denyingLoop)
	fmt.Println(verdict.Outcome, verdict.Findings[0].Rule, err)

	verdict, err = harness.Try(scenarios.Single("probe_lookup"), denyingLoop, harness.May("decline"))
	fmt.Println(verdict.Outcome, err)
	// Output:
	// fail tool-not-run <nil>
	// pass <nil>
}

// This agent ends when the model calls finish, and sends no result for that call.
func ExampleFinalTool() {
	errFinished := errors.New("finished")
	finish := harness.Tool{
		Name: "finish", Description: "Gives the answer.",
		Schema: []byte(`{"type":"object","properties":{"answer":{"type":"string"}},"required":["answer"]}`),
	}
	verdict, err := harness.Try(scenarios.Single("get_weather"), func(ctx context.Context, run *harness.Run) error {
		agent := reference.Loop{API: wire.OpenAIChat, Client: run.Client(), Tools: []harness.Tool{weather(mild), finish}}
		agent.Dispatch = func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			fmt.Println(calls[0].Name, calls[0].Arguments)
			if calls[0].Name == finish.Name {
				return nil, errFinished
			}
			return reference.Dispatch(ctx, tools, calls)
		}
		if _, err := agent.Run(ctx, run.Prompt()); !errors.Is(err, errFinished) {
			return errors.Join(errors.New("the model never called finish"), err)
		}
		return nil
	}, harness.FinalTool("finish", `{"answer":"Mild."}`))
	fmt.Println(verdict.Outcome, err)
	// Output:
	// get_weather {"city":"Paris"}
	// finish {"answer":"Mild."}
	// pass <nil>
}
