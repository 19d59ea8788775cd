// Package interactions translates Gemini's Interactions API. It has two schemas:
// today's, made of steps, and the one before May 2026, made of turns and outputs.
// Both are read. Requests are written in steps, and replies in the client's own.
package interactions

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// Codec translates the Interactions API.
var Codec api.Codec = codec{}

type codec struct{}

// The schemas that a client can ask for. A decoded request has only the older as its dialect.
const (
	stepsDialect   = "steps"
	outputsDialect = "outputs"
	// lastOutputsRevision is the Api-Revision that keeps a client on the older schema.
	lastOutputsRevision = "2026-05-07"
)

// The types of steps.
const (
	userInput      = "user_input"
	modelOutput    = "model_output"
	thought        = "thought"
	functionCall   = "function_call"
	functionResult = "function_result"
)

const previousField = "previous_interaction_id"

var traits = api.Traits{
	API:        wire.GeminiInteractions,
	Title:      "Gemini Interactions",
	Owner:      wire.ProviderGemini,
	Model:      "gemini-3.5-flash",
	ModelMarks: []string{"gemini-"},
	Resembles:  wire.OpenAIResponses,
	Opaque:     []string{"parameters", "input_schema", "schema", "arguments", "annotations"},

	Layout:           api.Anywhere,
	NamedResults:     true,
	ObjectArguments:  true,
	FloatArguments:   true,
	WholeCallDialect: outputsDialect,
	ErrorFlag:        true,
	ResultMedia:      true,
	ServerTools:      true,
	StoresReplies:    true,
	PreviousField:    previousField,
	Recall:           recall,
	Negotiate:        negotiate,
	WebSearch:        wire.Tool{Type: "google_search", Raw: `{"type":"google_search"}`},
	InlineMedia:      []string{"image", "audio", "video", "document"},
	LinkedMedia:      []string{"image", "audio", "video", "document"},
	LinkSchemes:      []string{"https", "http", "gs"},
	Settings: map[wire.SettingKey]string{
		wire.MaxTokens: "max_output_tokens", wire.Temperature: "temperature", wire.TopP: "top_p",
		wire.StopSequences: "stop_sequences", wire.Seed: "seed", wire.Store: "store",
	},

	CallPrefix:   "call_",
	CallIDLength: 8,
	ReplyPrefix:  "v1_",

	Words: []api.Word{
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "input", Meaning: api.MeansHistory},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "system_instruction", Meaning: api.MeansSystem},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "tools", Meaning: api.MeansTools},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "tool_choice", Meaning: api.MeansChoice},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "max_output_tokens", Meaning: api.MeansMaxTokens},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "stop_sequences", Meaning: api.MeansStop},
		{Kind: wire.UnknownField, Area: wire.InSettings, Name: "response_format", Meaning: api.MeansOutput},

		{Kind: wire.UnknownType, Area: wire.InHistory, Name: modelOutput, Meaning: api.MeansAssistant, Own: true},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "content", Meaning: api.MeansContent},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: userInput, Meaning: api.MeansContent, Own: true},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: "text", Meaning: api.MeansText},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: "image", Meaning: api.MeansImage},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: thought, Meaning: api.MeansReasoning},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: functionCall, Meaning: api.MeansCall},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "arguments", Meaning: api.MeansArguments},
		{Kind: wire.UnknownType, Area: wire.InHistory, Name: functionResult, Meaning: api.MeansResult, Own: true},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "call_id", Meaning: api.MeansResultID},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "result", Meaning: api.MeansResultContent},
		{Kind: wire.UnknownField, Area: wire.InHistory, Name: "is_error", Meaning: api.MeansErrorFlag},

		{Kind: wire.UnknownType, Area: wire.InTools, Name: "function", Meaning: api.MeansTool},
		{Kind: wire.UnknownField, Area: wire.InTools, Name: "parameters", Meaning: api.MeansSchema},
		{Kind: wire.UnknownType, Area: wire.InChoice, Name: "any", Meaning: api.MeansMustCall},
	},
}

func (codec) Traits() *api.Traits { return &traits }

// collection matches the path of interactions after a version, or on Vertex AI
// after a location. The word alone is common in other services' paths.
var collection = regexp.MustCompile(`/(?:v1(?:(?:alpha|beta)\d*)?|locations/[^/]+)/interactions/?$`)

func (codec) Match(u *url.URL) (api.Route, bool) {
	if !strings.Contains(u.Path, "/interactions") || !collection.MatchString(u.Path) {
		return api.Route{}, false
	}
	if strings.Contains(u.Path, "/locations/") {
		return api.Route{Provider: wire.ProviderVertex}, true
	}
	return api.Route{}, true
}

// negotiate reads the revision that a client names. Version 1 of the Python and
// JavaScript SDKs names none, and knows only the older schema.
func negotiate(header http.Header) string {
	revision, sdk := header.Get("Api-Revision"), header.Get("X-Goog-Api-Client")+" "+header.Get("User-Agent")
	switch {
	case revision > lastOutputsRevision:
		return stepsDialect
	case revision != "", strings.Contains(sdk, "google-genai-sdk/1.") && !strings.Contains(sdk, "gl-go/"):
		return outputsDialect
	}
	return ""
}

func (codec) URL(*wire.Request) string {
	return "https://generativelanguage.googleapis.com/v1beta/interactions"
}

func (codec) EncodeError(w *jsontree.Writer, header http.Header, failure *wire.Error, _ api.Envelope) {
	header.Set("Content-Type", "application/json")
	api.SetRetryHeaders(header, failure)
	writeError(w.Raw(`{"error":`), failure)
	w.Raw("}")
}

// errorCodes is from https://ai.google.dev/gemini-api/docs/api-errors.
var errorCodes = map[int]string{
	400: "invalid_request", 401: "authentication", 402: "payment_required", 403: "permission_denied", 404: "not_found",
	429: "rate_limit_exceeded", 499: "cancelled", 500: "api_error", 501: "unimplemented", 503: "service_unavailable", 504: "deadline_exceeded",
}

func writeError(w *jsontree.Writer, failure *wire.Error) {
	code := cmp.Or(failure.Code, errorCodes[failure.Status], errorCodes[failure.Status/100*100], "api_error")
	w.Raw(`{"message":`).Str(failure.Message).Key("code").Str(code).Raw("}")
}

func readError(node jsontree.Node) *wire.Error {
	failure := api.ReadError(0, node)
	failure.Status = api.StatusOf(failure.Code, errorCodes)
	return failure
}
