package rules

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

// This file answers "would the provider take this?" from its refusals, for code
// that writes requests, such as the converter.

// Demands is what a provider insists on in a request for one model.
type Demands struct {
	// SignedCalls is set where the first call of each step needs a signature.
	SignedCalls bool
	// SignedSteps is set where each step with calls needs signed reasoning before them.
	SignedSteps bool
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
	Reasoning provider.Thinking
}

// Demands returns what the provider insists on.
func (p *Profile) Demands() Demands {
	return Demands{
		SignedCalls: p.checks(unsignedCall), SignedSteps: p.checks(unsignedStep), ReasonedCalls: p.checks(callWithoutThinking),
		DeclaredTools: p.checks(toolsUndeclared), SystemFirst: p.checks(systemAfter),
		UserFirst:   p.checks(opensWithCall) || p.checks(opensWithModel),
		AllRequired: p.checks(propertyOptional), Unbounded: p.checks(numberBounded),
		MaxTokens: p.limit(tooManyTokens), Reasoning: p.reasoner.Shows,
	}
}

// TakesID reports whether the provider takes a call id.
func (p *Profile) TakesID(id string) bool {
	if p.checks(idNotIssued) {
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
	r := reviewer{profile: &Profile{refusals: make([][]*provider.Refusal, len(faults))}, refs: map[string][]string{}}
	r.walk(doc.Root(), "#", 0)
	return r.cycleFrom("#", map[string]bool{}, 0) != ""
}

// TakesField reports whether the provider takes a member that its API does not
// define, on a message with this role or, with no role, on the request.
func (p *Profile) TakesField(role, name string) bool {
	flaw := wire.Flaw{Kind: wire.UnknownField, Area: pick(role == "", wire.InSettings, wire.InHistory), Within: role, Name: name}
	m := shapeError{Flaw: &flaw, fault: unknownField}
	if IsWord(flaw.Area, name) {
		m.fault = ignoredField
	}
	seen := m.violation()
	class, _ := p.judge(&seen)
	return class != wire.Refused
}

// IsWord reports whether some API has a field of this name in its tool loop.
func IsWord(area wire.Area, name string) bool {
	return len(vocabulary()[api.Word{Kind: wire.UnknownField, Area: area, Name: name}]) > 0
}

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
