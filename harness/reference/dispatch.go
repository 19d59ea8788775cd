package reference

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Tool is a function that a model may call.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Run takes the arguments as JSON text. It returns an image as a data URL.
	Run func(ctx context.Context, arguments string) (string, error)
}

// A Dispatcher runs one turn's calls, and returns a result for each.
type Dispatcher func(ctx context.Context, tools []Tool, calls []wire.Call) ([]wire.Result, error)

// Dispatch is the correct [Dispatcher]. It runs the calls in order, and never
// returns an error: an unknown tool, bad arguments, a tool's failure and a
// cancelled context each become an error result.
func Dispatch(ctx context.Context, tools []Tool, calls []wire.Call) ([]wire.Result, error) {
	results := make([]wire.Result, len(calls))
	for i, call := range calls {
		output, err := run(ctx, tools, call)
		if results[i] = (wire.Result{CallID: call.ID, Name: call.Name, Content: output}); err != nil {
			results[i] = failure(call, err)
		}
	}
	return results, nil
}

func failure(call wire.Call, err error) wire.Result {
	return wire.Result{CallID: call.ID, Name: call.Name, Content: "Error: " + err.Error(), IsError: true}
}

func run(ctx context.Context, tools []Tool, call wire.Call) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	i := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return "", fmt.Errorf("unknown tool %q", call.Name)
	}
	arguments := jsontree.OrEmptyObject(call.Arguments)
	if !isObject(arguments) {
		return "", fmt.Errorf("invalid arguments for %s: not a JSON object", call.Name)
	}
	if err := schema.Compile(tools[i].Schema).Validate(jsontree.Bytes(arguments)); err != nil {
		return "", fmt.Errorf("invalid arguments for %s: %w", call.Name, err)
	}
	return tools[i].Run(ctx, arguments)
}

func isObject(text string) bool {
	return jsontree.Valid(text) && jsontree.KindOf(strings.TrimSpace(text)) == jsontree.Object
}
