package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Profile is what one provider does for one API and model.
type Profile struct {
	Provider wire.Provider
	Traits   *api.Traits
	Envelope api.Envelope
	Style    api.Style
	// Window is the model's usual context window.
	Window int
	Cache  *provider.Cache

	overflows []*provider.Overflow
	reasoner  provider.Reasoner
	ids       provider.IDForm
	// refusals holds those that apply, by fault.
	refusals [][]*provider.Refusal
	// rules holds those that can find something, in the order of their phases.
	rules []*Rule
}

type profileKey struct {
	provider wire.Provider
	api      wire.API
	model    string
}

// Clients choose the model's name, so the cache is bounded.
const (
	maxProfiles  = 1024
	maxModelName = 256
)

var profiles = struct {
	sync.RWMutex
	byKey map[profileKey]*Profile
}{byKey: map[profileKey]*Profile{}}

// ProfileOf returns the profile for a provider, API and model. A provider that
// is not known to serve the API refuses nothing.
func ProfileOf(host wire.Provider, traits *api.Traits, model string) *Profile {
	key := profileKey{host, traits.API, model[:min(len(model), maxModelName)]}
	profiles.RLock()
	profile := profiles.byKey[key]
	profiles.RUnlock()
	if profile != nil {
		return profile
	}
	key.model = strings.Clone(key.model)
	profile = newProfile(provider.Named(host), traits, strings.ToLower(key.model))
	profiles.Lock()
	defer profiles.Unlock()
	if len(profiles.byKey) >= maxProfiles {
		clear(profiles.byKey)
	}
	profiles.byKey[key] = profile
	return profile
}

func newProfile(host *provider.Provider, traits *api.Traits, model string) *Profile {
	p := &Profile{
		Provider: host.Name, Traits: traits, refusals: make([][]*provider.Refusal, len(faults)),
		reasoner: host.Reasoner(traits, model), ids: host.CallIDs(traits, model), Style: host.Style(traits, model),
		Window: provider.WindowOf(model), Cache: host.Cache(model), overflows: host.OverflowsOn(traits, model),
	}
	if served := host.API(traits.API); served != nil {
		p.Envelope = served.Envelope
	}
	for _, refusal := range host.Refusals(traits.API, model) {
		index := faults[refusal.On].index
		p.refusals[index] = append(p.refusals[index], refusal)
	}
	for _, rule := range All() {
		if rule.check != nil && slices.ContainsFunc(rule.faults, p.checks) {
			p.rules = append(p.rules, rule)
		}
	}
	slices.SortStableFunc(p.rules, func(a, b *Rule) int { return cmp.Compare(a.phase, b.phase) })
	return p
}

// checks reports whether a fault can be a finding here.
func (p *Profile) checks(f *fault) bool { return f.class != "" || len(p.refusals[f.index]) > 0 }

// limit returns the greatest size that passes every refusal on an excess.
func (p *Profile) limit(f *fault) int {
	limit := math.MaxInt
	for _, s := range p.refusals[f.index] {
		limit = min(limit, s.Limit)
	}
	return limit
}

// allows returns the punctuation that the provider takes in a kind of name.
func (p *Profile) allows(f *fault) (punctuation string, checked bool) {
	if refusals := p.refusals[f.index]; len(refusals) > 0 {
		return refusals[0].Allows, true
	}
	return "", false
}

// judge returns the class of a violation, which is empty if it is no mistake,
// and the provider's entry for it, which may be nil.
func (p *Profile) judge(seen *violation) (wire.Class, *provider.Refusal) {
	for f := seen.fault; f != nil; f = f.like {
		for _, s := range p.refusals[f.index] {
			if !fits(s, seen) {
				continue
			}
			if s.Class == provider.Tolerated {
				return "", s
			}
			return cmp.Or(s.Class, wire.Refused), s
		}
	}
	return seen.fault.class, nil
}

func fits(s *provider.Refusal, seen *violation) bool {
	return (s.Names == "" || provider.Listed(s.Names, seen.name)) && (s.In == "" || provider.Listed(s.In, seen.in)) &&
		(s.Got == "" || provider.Listed(s.Got, seen.got)) && (s.Limit == 0 || seen.size > s.Limit) && (s.Least == 0 || seen.size < s.Least)
}

// Thinking says what reasoning the provider would send for this request.
func (p *Profile) Thinking(req *wire.Request) provider.Thinking {
	asked := req.Reasoning
	off := asked.Mode == wire.ReasoningOff || asked.Effort == "none"
	on := asked.Mode != "" || asked.Effort != "" && !p.Traits.EffortIsNotThinking || asked.Summary || asked.Budget != 0
	shows := p.reasoner.Shows
	if off && p.reasoner.AlwaysSigns {
		return provider.Thinking{OnCall: true, Demanded: true}
	}
	if off || !on && !p.reasoner.Unasked {
		return provider.Thinking{}
	}
	shows.Text = shows.Text && (!p.reasoner.Hidden || asked.Summary)
	shows.Demanded = p.reasoner.AlwaysSigns || p.checks(callWithoutThinking)
	shows.Signed = shows.Signed || shows.Item && (asked.Encrypted || api.Unstored(req))
	return shows
}

// CallIDs describes the call ids that the provider issues.
func (p *Profile) CallIDs() provider.IDForm { return p.ids }
