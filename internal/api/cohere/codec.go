// Package cohere translates version 2 of Cohere's chat API.
package cohere

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Codec translates Cohere's API.
var Codec api.Codec = codec{}

type codec struct{}

// fixedID is the id of every error, embedding and ranking, since no request refers back to those.
const fixedID = "00000000-0000-4000-8000-000000000000"

var traits = api.Traits{
	API:            wire.Cohere,
	Title:          "Cohere",
	Owner:          wire.ProviderCohere,
	Model:          "command-a-03-2025",
	ReasoningModel: "command-a-plus-05-2026",
	ModelMarks:     []string{"command", "c4ai-", "north-"},
	Resembles:      wire.OpenAIChat,
	Opaque:         []string{"parameters", "input_schema", "json_schema", "schema", "data", "documents", "citations"},

	Layout:         api.MessageEach,
	ToolPlan:       true,
	SystemMessages: true,
	InlineMedia:    []string{"image"},
	LinkedMedia:    []string{"image"},
	LinkSchemes:    []string{"https", "http"},
	Settings: map[wire.SettingKey]string{
		wire.MaxTokens: "max_tokens", wire.Temperature: "temperature", wire.TopP: "p", wire.TopK: "k",
		wire.StopSequences: "stop_sequences", wire.Seed: "seed",
	},

	CallPrefix:      "call_",
	CallIDLength:    12,
	RequestIDHeader: "X-Debug-Trace-Id",

	Words: []api.Word{
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "messages", Meaning: api.MeansHistory},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "tools", Meaning: api.MeansTools},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "tool_choice", Meaning: api.MeansChoice},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "max_tokens", Meaning: api.MeansMaxTokens},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "stop_sequences", Meaning: api.MeansStop},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "response_format", Meaning: api.MeansOutput},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "thinking", Meaning: api.MeansThinking},

		{Kind: wire.UnknownRole, Area: wire.InHistory, Name: "assistant", Meaning: api.MeansAssistant},
		{Kind: wire.UnknownRole, Area: wire.InHistory, Name: "system", Meaning: api.MeansSystem},
		{Kind: wire.UnknownRole, Area: wire.InHistory, Name: "tool", Meaning: api.MeansResult},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "content", Meaning: api.MeansContent},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "content", Meaning: api.MeansResultContent},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: "text", Meaning: api.MeansText},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: "image_url", Meaning: api.MeansImage},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: "thinking", Meaning: api.MeansReasoning},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: api.ToolPlan, Meaning: api.MeansReasoning, Own: true},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "tool_calls", Meaning: api.MeansCall},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "arguments", Meaning: api.MeansArguments},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "tool_call_id", Meaning: api.MeansResultID},

		{Kind: wire.UnknownField, Area: wire.InTools, Name: "function", Meaning: api.MeansTool},
		{Kind: wire.UnknownType, Area: wire.InTools, Name: "function", Meaning: api.MeansTool},
		{Kind: wire.UnknownField, Area: wire.InTools, Name: "parameters", Meaning: api.MeansSchema},
		{Kind: wire.UnknownType, Area: wire.InChoice, Name: "REQUIRED", Meaning: api.MeansMustCall},
	},
}

func (codec) Traits() *api.Traits { return &traits }

func (codec) Match(u *url.URL) (api.Route, bool) {
	return api.Route{}, strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/v2/chat")
}

func (codec) URL(*wire.Request) string { return "https://api.cohere.com/v2/chat" }

func (codec) EncodeError(w *jsontree.Writer, header http.Header, failure *wire.Error, _ api.Envelope) {
	header.Set("Content-Type", "application/json")
	api.SetRetryHeaders(header, failure)
	w.Raw(`{"id":"` + fixedID + `","message":`).Str(failure.Message).Raw("}")
}
