// Command genkit is an agent on Genkit, over OpenAI Chat:
//
//	steptwo run --tool get_weather -- genkit
//
// It is a module of its own because Genkit and Anthropic's SDK need versions of
// invopop/jsonschema that exclude each other.
package main

import (
	"context"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/firebase/genkit/go/plugins/compat_oai/openai"

	"github.com/steptwo/steptwo/examples/frameworks/desk"
)

func main() { desk.Main(run) }

func run(ctx context.Context, stream bool) (string, error) {
	g := genkit.Init(ctx, genkit.WithPlugins(&openai.OpenAI{}))
	options := []ai.GenerateOption{
		ai.WithModelName("openai/gpt-4o"),
		ai.WithPrompt(desk.Prompt),
		ai.WithMaxTurns(desk.MaxSteps),
		ai.WithTools(
			tool(g, "get_weather", "Get the weather in a city.", desk.Weather),
			tool(g, "get_order", "Look up an order.", desk.Status),
			tool(g, "get_time", "Get the time.", desk.Time),
		),
	}
	if stream {
		options = append(options, ai.WithStreaming(func(context.Context, *ai.ModelResponseChunk) error { return nil }))
	}
	response, err := genkit.Generate(ctx, g, options...)
	if err != nil {
		return "", err
	}
	return desk.Answer(response.Text(), response.FinishReason, ai.FinishReasonStop)
}

func tool[In any](g *genkit.Genkit, name, description string, run func(context.Context, In) (string, error)) ai.Tool {
	return genkit.DefineTool(g, name, description, func(ctx *ai.ToolContext, in In) (string, error) { return run(ctx, in) })
}
