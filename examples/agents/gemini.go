package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"google.golang.org/genai"
)

// Gemini runs a task on generateContent. The client may be one for Vertex.
func Gemini(ctx context.Context, client *genai.Client, task Task) (string, error) {
	var declarations []*genai.FunctionDeclaration
	for _, tool := range task.Tools {
		declarations = append(declarations, &genai.FunctionDeclaration{
			Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Parameters,
		})
	}
	config := &genai.GenerateContentConfig{
		Tools:          []*genai.Tool{{FunctionDeclarations: declarations}},
		ThinkingConfig: &genai.ThinkingConfig{IncludeThoughts: true},
	}
	contents := genai.Text(task.Prompt)
	for range maxSteps {
		parts, err := generate(ctx, client, task, contents, config)
		if err != nil {
			return "", err
		}
		var text string
		var results []*genai.Part
		for _, part := range parts {
			if call := part.FunctionCall; call != nil {
				results = append(results, answerGemini(ctx, task, call))
			} else if !part.Thought {
				text += part.Text
			}
		}
		if len(results) == 0 {
			return text, nil
		}
		// The parts go back as they came: they hold the thought signatures.
		contents = append(contents, genai.NewContentFromParts(parts, genai.RoleModel), genai.NewContentFromParts(results, genai.RoleUser))
	}
	return "", errTooManySteps
}

func answerGemini(ctx context.Context, task Task, call *genai.FunctionCall) *genai.Part {
	var arguments []byte
	if call.Args != nil {
		arguments, _ = json.Marshal(call.Args) // It came from JSON.
	}
	result, failed := task.call(ctx, call.Name, arguments)
	key := "output"
	if failed {
		key = "error"
	}
	return &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: call.ID, Name: call.Name, Response: map[string]any{key: result}}}
}

// generate returns the parts of one whole turn.
func generate(ctx context.Context, client *genai.Client, task Task, contents []*genai.Content, config *genai.GenerateContentConfig) ([]*genai.Part, error) {
	chunks := func(yield func(*genai.GenerateContentResponse, error) bool) {
		yield(client.Models.GenerateContent(ctx, task.Model, contents, config))
	}
	if task.Stream {
		chunks = client.Models.GenerateContentStream(ctx, task.Model, contents, config)
	}
	var parts []*genai.Part
	var reason genai.FinishReason
	for chunk, err := range chunks {
		if err != nil {
			return nil, err
		}
		for _, candidate := range chunk.Candidates {
			reason = cmp.Or(candidate.FinishReason, reason)
			for _, part := range cmp.Or(candidate.Content, &genai.Content{}).Parts {
				// A stream may close with empty text, which the SDK would send back as {}.
				if !reflect.ValueOf(*part).IsZero() {
					parts = append(parts, part)
				}
			}
		}
	}
	if reason != genai.FinishReasonStop {
		return nil, stoppedEarly(reason)
	}
	return parts, nil
}
