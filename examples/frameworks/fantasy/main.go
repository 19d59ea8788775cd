// Command fantasy is an agent on charm.land/fantasy, over OpenAI Chat:
//
//	steptwo run --tool get_weather -- fantasy
package main

import (
	"context"
	"os"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openai"

	"github.com/steptwo/steptwo/examples/frameworks/desk"
)

func main() {
	desk.Main(func(ctx context.Context, stream bool) (string, error) {
		return run(ctx, stream, openai.WithBaseURL(os.Getenv("OPENAI_BASE_URL")), openai.WithAPIKey(os.Getenv("OPENAI_API_KEY")))
	})
}

func run(ctx context.Context, stream bool, options ...openai.Option) (string, error) {
	provider, err := openai.New(options...)
	if err != nil {
		return "", err
	}
	model, err := provider.LanguageModel(ctx, "gpt-4o")
	if err != nil {
		return "", err
	}
	agent := fantasy.NewAgent(model,
		fantasy.WithStopConditions(fantasy.StepCountIs(desk.MaxSteps)),
		fantasy.WithTools(
			tool("get_weather", "Get the weather in a city.", desk.Weather),
			tool("get_order", "Look up an order.", desk.Status),
			tool("get_time", "Get the time.", desk.Time),
		))
	var result *fantasy.AgentResult
	if stream {
		result, err = agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: desk.Prompt})
	} else {
		result, err = agent.Generate(ctx, fantasy.AgentCall{Prompt: desk.Prompt})
	}
	if err != nil {
		return "", err
	}
	return desk.Answer(result.Response.Content.Text(), result.Response.FinishReason, fantasy.FinishReasonStop)
}

func tool[In any](name, description string, run func(context.Context, In) (string, error)) fantasy.AgentTool {
	return fantasy.NewAgentTool(name, description, func(ctx context.Context, in In, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		text, err := run(ctx, in)
		return fantasy.NewTextResponse(text), err
	})
}
