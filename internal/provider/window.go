package provider

import (
	"cmp"
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// An Overflow is what a provider does with a request that is over the context
// window. The first that fits wins.
type Overflow struct {
	// API and Models narrow it, if they are set.
	API    wire.API
	Models *Family
	// WithOutput is set where the request's token limit counts towards the window.
	WithOutput bool
	// Message is a template: {max} is the window, {in} the input, {out} the token limit, {n}
	// what is counted and {over} the excess. Without one, the provider silently drops the oldest input.
	Message, Param, Code, Type string
	// InStream is set where a streamed request gets status 200, and then the error.
	InStream bool
	// Unless is a setting, as NAME=JSON, with which the provider makes room by itself.
	Unless   string
	Evidence string
}

// A Window is the usual size of some models' context windows, in tokens. It is
// never enforced: it only gives a scenario's percent a meaning.
type Window struct {
	Models *Family
	Tokens int
}

// usualWindow is that of a model that no provider lists.
const usualWindow = 128_000

// WindowOf returns the usual window of a model, named in lower case, on any host.
func WindowOf(model string) int {
	for _, p := range providers {
		if i := slices.IndexFunc(p.Windows, func(w Window) bool { return w.Models.Has(model) }); i >= 0 {
			return p.Windows[i].Tokens
		}
	}
	return usualWindow
}

// OverflowsOn returns, in order, those that apply to an API and a model in lower
// case. A provider with none is taken to answer as the API's owner does.
func (p *Provider) OverflowsOn(traits *api.Traits, model string) (overflows []*Overflow) {
	for i := range p.Overflows {
		if overflow := &p.Overflows[i]; cmp.Or(overflow.API, traits.API) == traits.API && overflow.Models.Has(model) {
			overflows = append(overflows, overflow)
		}
	}
	if overflows == nil && p.Name != traits.Owner {
		return Named(traits.Owner).OverflowsOn(traits, model)
	}
	return overflows
}
