package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/openai/openai-go/v3"
)

const maxSteps = 20

var weatherTool = openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
	Name:        "get_weather",
	Description: openai.String("Get the weather in a city."),
	Parameters: openai.FunctionParameters{
		"type":       "object",
		"properties": map[string]any{"city": map[string]any{"type": "string"}},
		"required":   []string{"city"},
	},
})

// An Agent answers questions about the weather.
type Agent struct {
	// FirstCallOnly plants a common bug: it assumes one call in a turn.
	FirstCallOnly bool
}

// Run asks the model, and runs its calls until it answers.
func (a Agent) Run(ctx context.Context, client openai.Client, question string) (string, error) {
	params := openai.ChatCompletionNewParams{
		Model:    "gpt-5",
		Tools:    []openai.ChatCompletionToolUnionParam{weatherTool},
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(question)},
	}
	for range maxSteps {
		choice, err := complete(ctx, client, params)
		if err != nil {
			return "", err
		}
		calls := choice.Message.ToolCalls
		if len(calls) == 0 {
			return choice.Message.Content, nil
		}
		if a.FirstCallOnly {
			calls = calls[:1]
		}
		params.Messages = append(params.Messages, choice.Message.ToParam())
		for _, call := range calls {
			params.Messages = append(params.Messages, openai.ToolMessage(runTool(call.Function), call.ID))
		}
	}
	return "", fmt.Errorf("no answer after %d steps", maxSteps)
}

// complete streams one turn, and returns it only if it is whole.
func complete(ctx context.Context, client openai.Client, params openai.ChatCompletionNewParams) (*openai.ChatCompletionChoice, error) {
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var reply openai.ChatCompletionAccumulator
	for stream.Next() {
		reply.AddChunk(stream.Current())
	}
	if err := stream.Err(); err != nil {
		return nil, err
	}
	for _, choice := range reply.Choices {
		if choice.FinishReason == "stop" || choice.FinishReason == "tool_calls" {
			return &choice, nil
		}
	}
	return nil, errors.New("the model did not finish its turn")
}

func runTool(call openai.ChatCompletionMessageFunctionToolCallFunction) string {
	if call.Name != "get_weather" {
		return "error: there is no tool named " + call.Name
	}
	var arguments struct{ City string }
	if err := json.Unmarshal([]byte(call.Arguments), &arguments); err != nil || arguments.City == "" {
		return "error: city must be a string"
	}
	return "18°C and clear in " + arguments.City
}
