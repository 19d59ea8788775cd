package agents_test

import (
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	ollama "github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/steptwo/steptwo/stub"
)

// omittedByAnthropic are required by its SDK, but may be null, and its own replies leave them out.
var omittedByAnthropic = []string{"Citations", "Container", "Diagnostics", "OutputTokensDetails", "ServerToolUse", "Speed"}

// missingFields lists the fields that an SDK's type marks as required and a reply left out.
func missingFields(value reflect.Value, path string) (missing []string) {
	value = reflect.Indirect(value)
	if value.Kind() == reflect.Slice {
		for i := range value.Len() {
			missing = append(missing, missingFields(value.Index(i), path)...)
		}
	}
	if value.Kind() != reflect.Struct || !value.FieldByName("JSON").IsValid() {
		return missing
	}
	if variant := value.MethodByName("AsAny"); variant.IsValid() {
		return missingFields(variant.Call(nil)[0].Elem(), path)
	}
	for i := range value.NumField() {
		field := value.Type().Field(i)
		seen := value.FieldByName("JSON").FieldByName(field.Name)
		if !field.IsExported() || !seen.IsValid() {
			continue
		}
		switch raw := seen.Interface().(interface{ Raw() string }).Raw(); {
		case raw == "" && strings.Contains(field.Tag.Get("api"), "required") && !slices.Contains(omittedByAnthropic, field.Name):
			missing = append(missing, path+"."+field.Name)
		case raw != "" && raw != "null":
			missing = append(missing, missingFields(value.Field(i), path+"."+field.Name)...)
		}
	}
	return missing
}

func TestRepliesHaveTheSDKsRequiredFields(t *testing.T) {
	ctx, client := t.Context(), &http.Client{Transport: newStub(t, stub.Config{})}
	whole := func(reply any, err error) {
		t.Helper()
		require.NoError(t, err)
		assert.Empty(t, missingFields(reflect.ValueOf(reply), ""), "%T", reply)
	}

	gpt := openAIClient(client)
	chat := openai.ChatCompletionNewParams{Model: "gpt-4o", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")}}
	whole(gpt.Chat.Completions.New(ctx, chat))
	for stream := gpt.Chat.Completions.NewStreaming(ctx, chat); stream.Next(); {
		whole(stream.Current(), nil)
	}
	asked := responses.ResponseNewParams{Model: "gpt-5", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Hi")}}
	whole(gpt.Responses.New(ctx, asked))
	for stream := gpt.Responses.NewStreaming(ctx, asked); stream.Next(); {
		whole(stream.Current(), nil)
	}
	whole(gpt.Models.List(ctx))
	whole(gpt.Responses.InputTokens.Count(ctx, responses.InputTokenCountParams{}))
	whole(gpt.Embeddings.New(ctx, openai.EmbeddingNewParams{Model: "m", Input: openai.EmbeddingNewParamsInputUnion{OfString: openai.String("Hi")}}))

	claude := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithHTTPClient(client), anthropicoption.WithAPIKey(fakeKey))
	message := anthropic.MessageNewParams{Model: "claude-haiku-4-5", MaxTokens: 9, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Hi"))}}
	whole(claude.Messages.New(ctx, message))
	for stream := claude.Messages.NewStreaming(ctx, message); stream.Next(); {
		whole(stream.Current(), nil)
	}
	whole(claude.Models.List(ctx, anthropic.ModelListParams{}))
	whole(claude.Messages.CountTokens(ctx, anthropic.MessageCountTokensParams{Model: message.Model, Messages: message.Messages}))
}

func TestSideEndpointsOnGenai(t *testing.T) {
	for _, config := range []genai.ClientConfig{
		{Backend: genai.BackendGeminiAPI, APIKey: fakeKey},
		{Backend: genai.BackendVertexAI, Project: "demo", Location: "us-central1"},
	} {
		t.Run(config.Backend.String(), func(t *testing.T) {
			ctx := t.Context()
			config.HTTPClient = &http.Client{Transport: newStub(t, stub.Config{})}
			client, err := genai.NewClient(ctx, &config)
			require.NoError(t, err)
			count, err := client.Models.CountTokens(ctx, "gemini-3.5-flash", genai.Text("Hi"), nil)
			require.NoError(t, err)
			assert.Positive(t, count.TotalTokens)
			for _, model := range []string{"gemini-embedding-001", "gemini-embedding-2"} {
				embedded, err := client.Models.EmbedContent(ctx, model, genai.Text("Hi"), &genai.EmbedContentConfig{OutputDimensionality: new(int32(8))})
				require.NoError(t, err)
				require.Len(t, embedded.Embeddings, 1, model)
				assert.Len(t, embedded.Embeddings[0].Values, 8, model)
			}
			listed, err := client.Models.List(ctx, nil)
			require.NoError(t, err)
			assert.NotEmpty(t, listed.Items)
			model, err := client.Models.Get(ctx, "gemini-3.5-flash", nil)
			require.NoError(t, err)
			assert.Contains(t, model.Name, "gemini-3.5-flash")
		})
	}
}

func TestSideEndpointsOnOllama(t *testing.T) {
	ctx := t.Context()
	client := ollama.NewClient(&url.URL{Scheme: "http", Host: "localhost:11434"}, &http.Client{Transport: newStub(t, stub.Config{})})
	require.NoError(t, client.Heartbeat(ctx))
	listed, err := client.List(ctx)
	require.NoError(t, err)
	assert.NotEmpty(t, listed.Models)
	shown, err := client.Show(ctx, &ollama.ShowRequest{Model: "qwen3"})
	require.NoError(t, err)
	assert.NotEmpty(t, shown.Capabilities)
	embedded, err := client.Embed(ctx, &ollama.EmbedRequest{Model: "m", Input: []string{"a", "b"}})
	require.NoError(t, err)
	assert.Len(t, embedded.Embeddings, 2)
}

func TestCountTokensOnBedrock(t *testing.T) {
	client := bedrockruntime.New(bedrockruntime.Options{Region: region, Credentials: awsCredentials, HTTPClient: &http.Client{Transport: newStub(t, stub.Config{})}})
	count, err := client.CountTokens(t.Context(), &bedrockruntime.CountTokensInput{ModelId: new(claudeOnBedrock), Input: &types.CountTokensInputMemberConverse{}})
	require.NoError(t, err)
	assert.Positive(t, *count.InputTokens)
}
