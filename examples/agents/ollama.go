package agents

import (
	"context"
	"encoding/json"

	"github.com/ollama/ollama/api"
)

// Ollama runs a task on Ollama's chat API, with thinking.
func Ollama(ctx context.Context, client *api.Client, task Task) (string, error) {
	request := &api.ChatRequest{
		Model:    task.Model,
		Stream:   &task.Stream,
		Think:    &api.ThinkValue{Value: true},
		Messages: []api.Message{{Role: "user", Content: task.Prompt}},
	}
	for _, tool := range task.Tools {
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description}
		schema, err := json.Marshal(tool.Parameters)
		if err != nil {
			return "", err
		}
		if err := json.Unmarshal(schema, &function.Parameters); err != nil {
			return "", err
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	for range maxSteps {
		turn, reason := api.Message{Role: "assistant"}, ""
		err := client.Chat(ctx, request, func(chunk api.ChatResponse) error {
			turn.Thinking += chunk.Message.Thinking
			turn.Content += chunk.Message.Content
			turn.ToolCalls = append(turn.ToolCalls, chunk.Message.ToolCalls...)
			reason = chunk.DoneReason
			return nil
		})
		switch {
		case err != nil:
			return "", err
		case reason != "stop":
			return "", stoppedEarly(reason)
		case len(turn.ToolCalls) == 0:
			return turn.Content, nil
		}
		request.Messages = append(request.Messages, turn)
		for _, call := range turn.ToolCalls {
			result, _ := task.call(ctx, call.Function.Name, []byte(call.Function.Arguments.String()))
			request.Messages = append(request.Messages,
				api.Message{Role: "tool", ToolCallID: call.ID, ToolName: call.Function.Name, Content: result})
		}
	}
	return "", errTooManySteps
}
