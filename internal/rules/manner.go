package rules

import (
	"strings"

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
	// models holds space-separated parts of model names; empty means all.
	models string
	// unasked is set for models that reason unless told not to.
	unasked bool
	// hidden is set where the text comes only when a summary is asked for.
	hidden bool
	shows  Thinking
}

// thinkers is searched in order.
var thinkers = []thinker{
	{api: wire.Anthropic, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Bedrock, models: "deepseek.r1", unasked: true, shows: Thinking{Text: true}},
	{api: wire.Bedrock, shows: Thinking{Text: true, Signed: true}},
	{api: wire.Gemini, models: "gemini-1 gemini-2.0 gemma"},
	{api: wire.Gemini, models: "gemini-2.5", hidden: true, shows: Thinking{Text: true, OnCall: true}},
	{api: wire.Gemini, unasked: true, hidden: true, shows: Thinking{Text: true, OnCall: true}},
	{api: wire.Ollama, shows: Thinking{Text: true}},
	{api: wire.OpenAIResponses, models: "gpt-3 gpt-4 -chat"},
	{api: wire.OpenAIResponses, models: "o1 o3 o4 gpt-5 gpt-6 codex", unasked: true, hidden: true, shows: Thinking{Text: true, Item: true}},
	{api: wire.OpenAIResponses, hidden: true, shows: Thinking{Text: true, Item: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderDeepSeek, models: "reasoner v4", unasked: true, shows: Thinking{Text: true, Field: "reasoning_content"}},
	{api: wire.OpenAIChat, provider: wire.ProviderDeepSeek, shows: Thinking{Text: true, Field: "reasoning_content"}},
	{api: wire.OpenAIChat, provider: wire.ProviderMoonshot, models: "thinking k2.5 k2.6", unasked: true, shows: Thinking{Text: true, Field: "reasoning_content"}},
	{api: wire.OpenAIChat, provider: wire.ProviderGemini, models: "gemini-3 gemini-4", unasked: true, shows: Thinking{OnCall: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderVertex, models: "gemini-3 gemini-4", unasked: true, shows: Thinking{OnCall: true}},
	{api: wire.OpenAIChat, provider: wire.ProviderGroq, models: "gpt-oss qwen3", unasked: true, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderOpenRouter, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderOllama, shows: Thinking{Text: true, Field: "reasoning"}},
	{api: wire.OpenAIChat, provider: wire.ProviderGeneric, shows: Thinking{Text: true, Field: "reasoning_content"}},
}

func findThinker(provider wire.Provider, api wire.API, model string) thinker {
	for _, t := range thinkers {
		if t.api != api || t.provider != "" && t.provider != provider {
			continue
		}
		if t.models == "" {
			return t
		}
		for part := range strings.FieldsSeq(t.models) {
			if strings.Contains(model, part) {
				return t
			}
		}
	}
	return thinker{}
}

// Thinking says what reasoning the provider would send for this request.
func (p *Profile) Thinking(req *wire.Request) Thinking {
	asked := req.Reasoning
	off := asked.Mode == wire.ReasoningOff || asked.Effort == "none"
	on := asked.Mode != "" || asked.Effort != "" && p.Traits.API != wire.Anthropic || asked.Summary || asked.Budget != 0
	shows := p.thinker.shows
	// A model that always signs its calls does so however little it thinks.
	if off && shows.OnCall && p.thinker.unasked {
		return Thinking{OnCall: true}
	}
	if off || !on && !p.thinker.unasked {
		return Thinking{}
	}
	shows.Text = shows.Text && (!p.thinker.hidden || asked.Summary)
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

// idForms holds the providers whose ids differ from the API's usual ones.
var idForms = map[wire.Provider]IDForm{wire.ProviderMistral: {Length: 9}}

// CallIDs describes the call ids that the provider issues.
func (p *Profile) CallIDs() IDForm {
	if form, ok := idForms[p.Provider]; ok && !p.Traits.PairsByOrder {
		return form
	}
	if p.Traits.CallPrefix == "" {
		return IDForm{}
	}
	return IDForm{Prefix: p.Traits.CallPrefix, Length: 24}
}
