package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// A dossier is what is known of one provider's handling of one API.
type dossier struct {
	provider wire.Provider
	api      wire.API
	envelope api.Envelope
	// like names a dossier whose stances apply where this one has none.
	like    *dossier
	stances []stance
}

// A stance is what a provider does about a fault. The first that fits wins.
type stance struct {
	on *fault
	// models and names narrow the stance to some models, and to faults that
	// concern one of these space-separated names.
	models *family
	names  string
	// class is refused unless it is given.
	class wire.Class
	// status is 400 unless it is given. The texts are templates: see expand.
	status                     int
	message, param, code, kind string
	// limit is the bound, for a fault that is an excess.
	limit int
	// evidence says where this was seen.
	evidence string
}

// tolerated is the class of a stance under which a fault is no mistake.
const tolerated wire.Class = "tolerated"

// A family is a set of models.
type family struct {
	name string
	// has is given the model's name in lower case.
	has func(model string) bool
}

var dossiers []*dossier

func file(d dossier) *dossier {
	dossiers = append(dossiers, &d)
	return &d
}

// A Profile is what one provider does for one API and model.
type Profile struct {
	Provider wire.Provider
	Traits   *api.Traits
	Envelope api.Envelope

	thinker thinker
	// stances holds those that apply, by fault.
	stances [][]*stance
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
func ProfileOf(provider wire.Provider, traits *api.Traits, model string) *Profile {
	key := profileKey{provider, traits.API, model[:min(len(model), maxModelName)]}
	profiles.RLock()
	profile := profiles.byKey[key]
	profiles.RUnlock()
	if profile != nil {
		return profile
	}
	key.model = strings.Clone(key.model)
	profile = newProfile(provider, traits, strings.ToLower(key.model))
	profiles.Lock()
	defer profiles.Unlock()
	if len(profiles.byKey) >= maxProfiles {
		clear(profiles.byKey)
	}
	profiles.byKey[key] = profile
	return profile
}

func newProfile(provider wire.Provider, traits *api.Traits, model string) *Profile {
	p := &Profile{Provider: provider, Traits: traits, thinker: findThinker(provider, traits.API, model), stances: make([][]*stance, faultCount)}
	if i := slices.IndexFunc(dossiers, func(d *dossier) bool { return d.provider == provider && d.api == traits.API }); i >= 0 {
		p.Envelope = dossiers[i].envelope
		for d := dossiers[i]; d != nil; d = d.like {
			for j := range d.stances {
				if s := &d.stances[j]; s.models == nil || s.models.has(model) {
					p.stances[s.on.index] = append(p.stances[s.on.index], s)
				}
			}
		}
	}
	for _, rule := range All() {
		if rule.check != nil && slices.ContainsFunc(rule.faults, p.minds) {
			p.rules = append(p.rules, rule)
		}
	}
	slices.SortStableFunc(p.rules, func(a, b *Rule) int { return cmp.Compare(a.phase, b.phase) })
	return p
}

// minds reports whether a fault can be a finding here.
func (p *Profile) minds(f *fault) bool { return f.class != "" || len(p.stances[f.index]) > 0 }

// stance returns what the provider does about a fault that concerns a name, or nil.
func (p *Profile) stance(f *fault, name string) *stance {
	for _, s := range p.stances[f.index] {
		if s.names == "" || listed(s.names, name) {
			return s
		}
	}
	return nil
}

func listed(names, name string) bool {
	for candidate := range strings.FieldsSeq(names) {
		if candidate == name {
			return true
		}
	}
	return false
}
