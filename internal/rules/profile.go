package rules

import (
	"cmp"
	"math"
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
	like *dossier
	// deployments is set where a request names a deployment, not a model.
	deployments bool
	stances     []stance
}

// A stance is what a provider does about a fault. The first that fits wins.
type stance struct {
	on *fault
	// models narrows the stance to some models. The space-separated lists narrow
	// it to faults that concern certain names, places and JSON types.
	models         *family
	names, in, got string
	// class is refused unless it is given.
	class wire.Class
	// status is 400 unless it is given. The texts are templates: see expand.
	status                     int
	message, param, code, kind string
	// limit is the greatest size that passes, for a fault that is an excess.
	limit int
	// allows holds what a name may have besides ASCII letters and digits.
	allows string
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
	ids     IDForm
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
	p := &Profile{
		Provider: provider, Traits: traits, stances: make([][]*stance, faultCount),
		thinker: findThinker(provider, traits.API, model), ids: findIDForm(provider, traits, model),
	}
	if i := slices.IndexFunc(dossiers, func(d *dossier) bool { return d.provider == provider && d.api == traits.API }); i >= 0 {
		p.Envelope = dossiers[i].envelope
		if dossiers[i].deployments {
			model = ""
		}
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

// limit returns the greatest size that passes every stance on an excess.
func (p *Profile) limit(f *fault) int {
	limit := math.MaxInt
	for _, s := range p.stances[f.index] {
		limit = min(limit, s.limit)
	}
	return limit
}

// allows returns the punctuation that the provider takes in a kind of name.
func (p *Profile) allows(f *fault) (punctuation string, minded bool) {
	if stances := p.stances[f.index]; len(stances) > 0 {
		return stances[0].allows, true
	}
	return "", false
}

// judge returns the class of a sighting, which is empty if it is no mistake,
// and the provider's stance on it, which may be nil.
func (p *Profile) judge(seen *sighting) (wire.Class, *stance) {
	for f := seen.fault; f != nil; f = f.like {
		for _, s := range p.stances[f.index] {
			if !s.fits(seen) {
				continue
			}
			if s.class == tolerated {
				return "", s
			}
			return cmp.Or(s.class, wire.Refused), s
		}
	}
	return seen.fault.class, nil
}

func (s *stance) fits(seen *sighting) bool {
	return (s.names == "" || listed(s.names, seen.name)) && (s.in == "" || listed(s.in, seen.in)) &&
		(s.got == "" || listed(s.got, seen.got)) && (s.limit == 0 || seen.size > s.limit)
}

func listed(names, name string) bool {
	for names != "" {
		var first string
		if first, names, _ = strings.Cut(names, " "); first == name {
			return true
		}
	}
	return false
}
