// Command toolrunner is an agent on the tool runner of Anthropic's Go SDK:
//
//	steptwo run --tool get_weather -- toolrunner
package main

import (
	"context"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner"

	"github.com/steptwo/steptwo/examples/frameworks/desk"
)

func main() { desk.Main(run) }

func run(ctx context.Context, stream bool) (string, error) {
	weather, weatherErr := tool("get_weather", "Get the weather in a city.", desk.Weather)
	order, orderErr := tool("get_order", "Look up an order.", desk.Status)
	clock, clockErr := tool("get_time", "Get the time.", desk.Time)
	if err := errors.Join(weatherErr, orderErr, clockErr); err != nil {
		return "", err
	}
	last, err := finish(ctx, stream, []anthropic.BetaTool{weather, order, clock}, anthropic.BetaToolRunnerParams{
		MaxIterations: desk.MaxSteps,
		BetaMessageNewParams: anthropic.BetaMessageNewParams{
			Model:     anthropic.ModelClaudeHaiku4_5,
			MaxTokens: 4096,
			Thinking:  anthropic.BetaThinkingConfigParamOfEnabled(1024),
			Messages:  []anthropic.BetaMessageParam{anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock(desk.Prompt))},
		},
	})
	if err != nil {
		return "", err
	}
	var text string
	for _, block := range last.Content {
		text += block.Text
	}
	return desk.Answer(text, last.StopReason, anthropic.BetaStopReasonEndTurn)
}

func finish(ctx context.Context, stream bool, tools []anthropic.BetaTool, params anthropic.BetaToolRunnerParams) (*anthropic.BetaMessage, error) {
	client := anthropic.NewClient()
	if !stream {
		return client.Beta.Messages.NewToolRunner(tools, params).RunToCompletion(ctx)
	}
	runner := client.Beta.Messages.NewToolRunnerStreaming(tools, params)
	for events, err := range runner.AllStreaming(ctx) {
		if err != nil {
			return nil, err
		}
		for _, err := range events {
			if err != nil {
				return nil, err
			}
		}
	}
	return runner.LastMessage(), runner.Err()
}

func tool[In any](name, description string, run func(context.Context, In) (string, error)) (anthropic.BetaTool, error) {
	return toolrunner.NewBetaToolFromJSONSchema(name, description, func(ctx context.Context, in In) (anthropic.BetaToolResultBlockParamContentUnion, error) {
		text, err := run(ctx, in)
		return anthropic.BetaToolResultBlockParamContentUnion{OfText: &anthropic.BetaTextBlockParam{Text: text}}, err
	})
}
