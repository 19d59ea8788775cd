package rules

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// Thinking says what reasoning a provider would put in its reply to a request.
type Thinking struct {
	// Text is set when the reasoning can be read.
	Text bool
	// Signed is set when it comes with a signature.
	Signed bool
	// Item is set when it is an item with an id, even with nothing to read.
	Item bool
	// OnCall is set when the turn's first call carries the signature.
	OnCall bool
	// Demanded is set when the provider refuses a call that comes back without
	// it, so that a call needs it even where a script has no reasoning.
	Demanded bool
	// Field is the Chat field that holds it.
	Field string
}

// Any reports whether the reply has reasoning of any form.
func (t Thinking) Any() bool { return t.Text || t.Signed || t.Item || t.OnCall }

// A thinker says when some models reason, and how it shows.
type thinker struct {
	api wire.API
	// provider is empty for every host of the API.
	provider wire.Provider
	// models is nil for all.
	models *family
	// unasked is set for models that reason unless told not to.
	unasked bool
	// alwaysSigns is set for models that sign their calls even with thinking off.
	alwaysSigns bool
	// hidden is set where the text comes only when a summary is asked for.
	hidden bool
	shows  Thinking
}

func like(parts ...string) *family { return containing("", parts...) }

// thinkers is searched in order.
var thinkers = []thinker{
	{api: wire.Anthropic, models: claudeFrom5, unasked: true, hidden: true, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Anthropic, models: claudeFrom47, hidden: true, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Anthropic, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Bedrock, models: like("deepseek.r1", "gpt-oss", "minimax-m2", "kimi-k2-thinking"), unasked: true, shows: Thinking{Text: true}},
	{api: wire.Bedrock, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Gemini, models: like("gemini-1", "gemini-2.0", "gemma")},
	{api: wire.Gemini, models: like("gemini-2.5-flash-lite"), hidden: true, shows: Thinking{Text: true, OnCall: true}},
	{api: wire.Gemini, models: like("gemini-2.5"), unasked: true, hidden: true, shows: Thinking{Text: true, OnCall: true}},
	{api: wire.Gemini, unasked: true, alwaysSigns: true, hidden: true, shows: Thinking{Text: true, OnCall: true}},
	{api: wire.Ollama, models: ollamaThinkers, unasked: true, shows: Thinking{Text: true}},
	{api: wire.Ollama, shows: Thinking{Text: true}},
	{api: wire.OpenAIResponses, models: like("gpt-3", "gpt-4", "-chat")},
	{api: wire.OpenAIResponses, models: gpt51To54, hidden: true, shows: Thinking{Text: true, Item: true}},
	{api: wire.OpenAIResponses, models: like("o1", "o3", "o4", "gpt-5", "gpt-6", "codex"), unasked: true, hidden: true, shows: Thinking{Text: true, Item: true}},
	{api: wire.OpenAIResponses, hidden: true, shows: Thinking{Text: true, Item: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderDeepSeek, models: like("reasoner", "v4", "deepseek-flash"), unasked: true, shows: Thinking{Text: true, Field: api.ReasoningContent}},
	{api: wire.OpenAIChat, provider: wire.ProviderDeepSeek, shows: Thinking{Text: true, Field: api.ReasoningContent}},
	{api: wire.OpenAIChat, provider: wire.ProviderMoonshot, models: like("thinking", "k2.5", "k2.6"), unasked: true, shows: Thinking{Text: true, Field: api.ReasoningContent}},
	{api: wire.OpenAIChat, provider: wire.ProviderGemini, models: like("gemini-3", "gemini-4"), unasked: true, alwaysSigns: true, shows: Thinking{OnCall: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderVertex, models: like("gemini-3", "gemini-4"), unasked: true, alwaysSigns: true, shows: Thinking{OnCall: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderGroq, models: like("gpt-oss", "qwen3"), unasked: true, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderOpenRouter, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderOllama, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderGeneric, shows: Thinking{Text: true, Field: api.ReasoningContent}},
}

func findThinker(provider wire.Provider, in wire.API, model string) thinker {
	for _, t := range thinkers {
		if t.api == in && (t.provider == "" || t.provider == provider) && (t.models == nil || t.models.has(model)) {
			return t
		}
	}
	return thinker{}
}

// Thinking says what reasoning the provider would send for this request.
func (p *Profile) Thinking(req *wire.Request) Thinking {
	asked := req.Reasoning
	off := asked.Mode == wire.ReasoningOff || asked.Effort == "none"
	on := asked.Mode != "" || asked.Effort != "" && !p.Traits.EffortIsNotThinking || asked.Summary || asked.Budget != 0
	shows := p.thinker.shows
	if off && p.thinker.alwaysSigns {
		return Thinking{OnCall: true, Demanded: true}
	}
	if off || !on && !p.thinker.unasked {
		return Thinking{}
	}
	shows.Text = shows.Text && (!p.thinker.hidden || asked.Summary)
	shows.Demanded = p.thinker.alwaysSigns || p.minds(callWithoutThinking)
	shows.Signed = shows.Signed || shows.Item && asked.Encrypted
	return shows
}

// An IDForm describes the call ids that a provider issues.
type IDForm struct {
	Prefix string
	// Length is the number of letters and digits after the prefix. It is 0
	// where calls have no id.
	Length int
}

// findIDForm returns the form of a model's call ids.
func findIDForm(provider wire.Provider, traits *api.Traits, model string) IDForm {
	switch {
	case provider == wire.ProviderMistral && !traits.PairsByOrder:
		return IDForm{Length: 9}
	case provider == wire.ProviderGemini && traits.API == wire.Gemini && geminiFrom3.has(model):
		return IDForm{Length: 8}
	case traits.CallPrefix == "":
		return IDForm{}
	}
	return IDForm{Prefix: traits.CallPrefix, Length: cmp.Or(traits.CallIDLength, 24)}
}

// CallIDs describes the call ids that the provider issues.
func (p *Profile) CallIDs() IDForm { return p.ids }
