package rules

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// This file reads the dossiers the other way round, for code that writes a
// request and wants it accepted.

// Demands is what a provider insists on in a request for one model.
type Demands struct {
	// SignedCalls is set where the first call of each step needs a signature.
	SignedCalls bool
	// ReasonedCalls is set where a message with calls needs reasoning while thinking is on.
	ReasonedCalls bool
	// DeclaredTools is set where a history with calls needs a tool list.
	DeclaredTools bool
	// UserFirst is set where a history cannot open with a call.
	UserFirst bool
	// SystemFirst is set where system messages cannot follow the model's turn.
	SystemFirst bool
	// AllRequired and Unbounded say what strict mode needs besides closed objects.
	AllRequired, Unbounded bool
	// MaxTokens is the highest token limit.
	MaxTokens int
	// Reasoning is the form in which the model's reasoning travels, when it has any.
	Reasoning Thinking
}

// Demands returns what the provider insists on.
func (p *Profile) Demands() Demands {
	return Demands{
		SignedCalls: p.minds(unsignedCall), ReasonedCalls: p.minds(callWithoutThinking),
		DeclaredTools: p.minds(toolsUndeclared), SystemFirst: p.minds(systemAfter),
		UserFirst:   p.minds(opensWithCall) || p.minds(opensWithModel),
		AllRequired: p.minds(propertyOptional), Unbounded: p.minds(numberBounded),
		MaxTokens: p.limit(tooManyTokens), Reasoning: p.thinker.shows,
	}
}

// TakesID reports whether the provider takes a call id.
func (p *Profile) TakesID(id string) bool {
	if p.minds(idNotIssued) {
		return len(id) == p.CallIDs().Length && madeOf(id, "")
	}
	punctuation, patterned := p.allows(idCharacters)
	return id != "" && len(id) <= p.limit(idTooLong) && (!patterned || madeOf(id, punctuation))
}

// TakesSchema reports whether the provider takes a tool's schema.
func (p *Profile) TakesSchema(schema string, strict bool) bool {
	return p.takes(pick(strict, inStrictTool, inTool), schema)
}

// TakesOutputSchema reports whether the provider takes the schema of an output format.
func (p *Profile) TakesOutputSchema(schema string, strict bool) bool {
	return p.takes(pick(strict, inStrictOutput, inOutput), schema)
}

func (p *Profile) takes(use schemaUse, schema string) bool {
	reviewed := p.review(use, schema)
	if reviewed.rule == nil {
		return true
	}
	class, _ := p.judge(&reviewed.worst)
	return class != wire.Refused
}

// IsRecursive reports whether a schema has a definition that leads back to itself.
func IsRecursive(schema string) bool {
	doc, err := jsontree.ParseString(schema)
	if err != nil {
		return false
	}
	defer doc.Release()
	r := reviewer{profile: &Profile{stances: make([][]*stance, faultCount)}, refs: map[string][]string{}}
	r.walk(doc.Root(), "#", 0)
	return r.cycleFrom("#", map[string]bool{}, 0) != ""
}

// TakesField reports whether the provider takes a member that its API does not
// define, on a message with this role or, with no role, on the request.
func (p *Profile) TakesField(role, name string) bool {
	flaw := wire.Flaw{Kind: wire.UnknownField, Area: pick(role == "", wire.InSettings, wire.InHistory), Within: role, Name: name}
	m := misfit{Flaw: &flaw, fault: unknownField}
	if IsWord(flaw.Area, name) {
		m.fault = ignoredField
	}
	seen := m.sighting()
	class, _ := p.judge(&seen)
	return class != wire.Refused
}

// IsWord reports whether some API has a field of this name in its tool loop.
func IsWord(area wire.Area, name string) bool {
	return len(vocabulary()[api.Word{Kind: wire.UnknownField, Area: area, Name: name}]) > 0
}

// IsScrubbed reports whether an id is a placeholder that a recorder put in.
func IsScrubbed(id string) bool { return scrubbed(id) }

// Placeholder is the signature that Google documents for a call that its
// models did not make, in base64 as accepted requests have it.
const Placeholder = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="

// SameSigner reports whether one model can verify the signatures of another.
func SameSigner(a, b string) bool {
	return slices.ContainsFunc([]string{"claude", "gemini"}, func(maker string) bool {
		return strings.Contains(strings.ToLower(a), maker) && strings.Contains(strings.ToLower(b), maker)
	})
}

// Answered returns the call that each result of a request answers, as the
// pairing rules see it. A result without a call is left out.
func Answered(req *wire.Request, traits *api.Traits) map[*wire.Part]*wire.Part {
	p := pass{Case: Case{Place: &conversation.Place{}, Profile: &Profile{Traits: traits}}, req: req}
	g := p.pairs()
	calls := make(map[*wire.Part]*wire.Part, len(g.calls))
	for _, call := range g.calls {
		if call.result.Part != nil {
			calls[call.result.Part] = call.Part
		}
	}
	for _, s := range g.strays {
		if s.twin >= 0 {
			calls[s.Part] = g.calls[s.twin].Part
		} else if call := g.early(s); call != nil {
			calls[s.Part] = call.Part
		}
	}
	return calls
}

// A Home says how a provider is usually called.
type Home struct {
	// APIs holds the provider's own APIs, the usual one first.
	APIs []wire.API
	// Model is a current model, or empty for that of the API's owner. Mark is
	// part of the name of each of its models, where they have one.
	Model, Mark string
	// Endpoint is the address of its usual API, where that is not the owner's.
	Endpoint string
	// TokenField names the token limit, where that is not the owner's name for it.
	TokenField string
}

var (
	chatOnly   = []wire.API{wire.OpenAIChat}
	bothOpenAI = []wire.API{wire.OpenAIChat, wire.OpenAIResponses}
)

var homes = map[wire.Provider]Home{
	wire.ProviderAzure:      {APIs: bothOpenAI, Endpoint: "https://resource.openai.azure.com/openai/v1/chat/completions"},
	wire.ProviderVertex:     {APIs: []wire.API{wire.Gemini}},
	wire.ProviderMistral:    {APIs: chatOnly, Model: "mistral-large-latest", Mark: "stral", Endpoint: "https://api.mistral.ai/v1/chat/completions", TokenField: "max_tokens"},
	wire.ProviderDeepSeek:   {APIs: chatOnly, Model: "deepseek-v4-flash", Mark: "deepseek", Endpoint: "https://api.deepseek.com/chat/completions", TokenField: "max_tokens"},
	wire.ProviderGroq:       {APIs: chatOnly, Model: "openai/gpt-oss-120b", Endpoint: "https://api.groq.com/openai/v1/chat/completions"},
	wire.ProviderMoonshot:   {APIs: chatOnly, Model: "kimi-k2.6", Mark: "kimi", Endpoint: "https://api.moonshot.ai/v1/chat/completions", TokenField: "max_tokens"},
	wire.ProviderOpenRouter: {APIs: bothOpenAI, Model: "openai/gpt-5.2", Mark: "/", Endpoint: "https://openrouter.ai/api/v1/chat/completions"},
	wire.ProviderGeneric:    {APIs: bothOpenAI, Endpoint: "https://example.com/v1/chat/completions", TokenField: "max_tokens"},
}

// HomeOf returns a provider's home. The owner of an API needs no entry.
func HomeOf(provider wire.Provider) Home {
	home, hosts := homes[provider]
	for _, codec := range all.Codecs() {
		if !hosts && codec.Traits().Owner == provider {
			home.APIs = append(home.APIs, codec.Traits().API)
		}
	}
	return home
}

// Serves reports whether a provider is known to serve an API.
func Serves(provider wire.Provider, name wire.API) bool {
	return slices.Contains(HomeOf(provider).APIs, name) ||
		slices.ContainsFunc(dossiers, func(d *dossier) bool { return d.provider == provider && d.api == name })
}
