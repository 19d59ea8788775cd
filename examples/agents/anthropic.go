package agents

import (
	"context"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

// Anthropic runs a task on the Messages API, with thinking. The client may be
// one for Vertex or Bedrock.
func Anthropic(ctx context.Context, client anthropic.Client, task Task) (string, error) {
	params := anthropic.MessageNewParams{
		Model:     task.Model,
		MaxTokens: 4096,
		Thinking:  anthropic.ThinkingConfigParamOfEnabled(1024),
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(task.Prompt))},
	}
	for _, tool := range task.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Parameters),
		}})
	}
	for range maxSteps {
		message, err := createMessage(ctx, client, params, task.Stream)
		if err != nil {
			return "", err
		}
		// Claude may send an empty text block, but refuses to be sent one.
		message.Content = slices.DeleteFunc(message.Content, func(block anthropic.ContentBlockUnion) bool {
			return block.Type == "text" && block.Text == ""
		})
		// ToParam keeps the thinking and its signature, which must go back.
		params.Messages = append(params.Messages, message.ToParam())
		switch message.StopReason {
		case anthropic.StopReasonEndTurn, anthropic.StopReasonToolUse:
		case anthropic.StopReasonPauseTurn:
			continue
		default:
			return "", stoppedEarly(message.StopReason)
		}
		var text string
		var results []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			switch block := block.AsAny().(type) {
			case anthropic.TextBlock:
				text += block.Text
			case anthropic.ToolUseBlock:
				result, failed := task.call(ctx, block.Name, block.Input)
				results = append(results, anthropic.NewToolResultBlock(block.ID, result, failed))
			}
		}
		if len(results) == 0 {
			return text, nil
		}
		params.Messages = append(params.Messages, anthropic.NewUserMessage(results...))
	}
	return "", errTooManySteps
}

func createMessage(ctx context.Context, client anthropic.Client, params anthropic.MessageNewParams, streamed bool) (*anthropic.Message, error) {
	if !streamed {
		return client.Messages.New(ctx, params)
	}
	stream := client.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &message, stream.Err()
}
