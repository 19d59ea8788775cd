// Package provider holds what is known of each host of a model API, as data:
// its addresses, variables, keys, models, habits and refusals. Each provider is
// one file, which registers it. Other code asks; it never names a provider.
package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Provider is a host of one or more APIs.
type Provider struct {
	Name wire.Provider
	// Hosts are its hosts' names, in which one * may stand for any text. Port is a
	// port that identifies it on any host.
	Hosts []string
	Port  string
	Signs Signs
	// Services lists its addresses, the main one first.
	Services []Service
	// Keys is a regular expression for the credentials that it issues.
	Keys string

	// APIs lists those that it serves, the usual one first. With none, it
	// cannot be named as a provider: it is listed only so that its variables are redirected.
	APIs []API
	// Model is a current model, where that is not the one of the API's owner.
	// Mark is a text that all its models have in their names, such as "kimi".
	Model, Mark string
	// Lacks holds models that it is known not to serve under its own rules.
	Lacks *Family
	// Deployments is set where a request names a deployment, not a model.
	Deployments bool
	// Endpoint is the address of its usual API, and TokenField its name for the
	// token limit, where those are not the owner's.
	Endpoint, TokenField string
	// Enforces holds only what its documents state.
	Enforces []Enforcement
	// Windows are those of the models that it makes. Both lists are searched in order.
	Windows   []Window
	Overflows []Overflow
	// Caches are searched in order. Resells is set if, for a model that they do
	// not name, it has the cache of that model's maker.
	Caches  []Cache
	Resells bool
}

// An API is how one provider serves one API.
type API struct {
	Name wire.API
	// Secondary marks one that it offers beside its own, for other makers' SDKs.
	Secondary bool
	// Model replaces the provider's on this API.
	Model    string
	Envelope api.Envelope
	// Refusals are searched in order, and then those of the provider that it is Like.
	Refusals []Refusal
	Like     wire.Provider
	// Reasoners and CallIDs are searched in order. Without any, it is as at the
	// API's owner, and as the API's traits say.
	Reasoners []Reasoner
	CallIDs   []IDForm
	// Styles are searched in order. Without one, replies have the API's usual form.
	Styles []Style
}

// An Enforcement is what a provider's documents promise of a model's arguments.
type Enforcement struct {
	// Strict says whether it is about strict tools or the others; Either holds for both.
	Strict, Either bool
	// None is set where nothing is enforced. Otherwise the lists of keywords,
	// separated by spaces, hold what is enforced and what is documented as refused.
	None                  bool
	Enforced, Unsupported string
	Evidence              string
}

var providers []*Provider

func register(p Provider) *Provider {
	for i := range p.Services {
		p.Services[i].Provider = &p
	}
	// By name, with generic last.
	rank := func(p *Provider) string { return strings.Replace(string(p.Name), string(wire.ProviderGeneric), "~", 1) }
	providers = append(providers, &p)
	slices.SortFunc(providers, func(a, b *Provider) int { return cmp.Compare(rank(a), rank(b)) })
	return &p
}

// All returns every provider. The caller must not change them.
func All() []*Provider { return providers }

// Named returns a provider, or one of which nothing is known.
func Named(name wire.Provider) *Provider {
	if i := slices.IndexFunc(providers, func(p *Provider) bool { return p.Name == name }); i >= 0 {
		return providers[i]
	}
	return &Provider{Name: name}
}

// Names lists the providers that a user can name.
func Names() (names []wire.Provider) {
	for _, p := range providers {
		if len(p.APIs) > 0 {
			names = append(names, p.Name)
		}
	}
	return names
}

// Parse returns the provider with this name, in any letter case.
func Parse(name string) (wire.Provider, error) {
	if p := Named(wire.Provider(strings.ToLower(strings.TrimSpace(name)))); len(p.APIs) > 0 {
		return p.Name, nil
	}
	return "", fmt.Errorf("unknown provider %q: choose from %s", name, phrase.Join(Names(), ", "))
}

// API returns how the provider serves an API, or nil if it is not known to.
func (p *Provider) API(name wire.API) *API {
	if i := slices.IndexFunc(p.APIs, func(a API) bool { return a.Name == name }); i >= 0 {
		return &p.APIs[i]
	}
	return nil
}

// Prefers reports whether an API is among those by which the provider is usually called.
func (p *Provider) Prefers(name wire.API) bool {
	served := p.API(name)
	return served != nil && !served.Secondary
}

// ModelOn returns a current model that the provider serves on an API.
func (p *Provider) ModelOn(name wire.API) string {
	if served := p.API(name); served != nil && served.Model != "" {
		return served.Model
	}
	if len(p.APIs) > 0 && !p.Prefers(name) {
		name = p.APIs[0].Name
	}
	return cmp.Or(p.Model, all.For(name).Traits().Model)
}
