package stub

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxRetired bounds the replaced scripts, and the replaced recordings, that are
// kept for conversations that the ledger has forgotten.
const maxRetired = 256

// Replace changes what new conversations are played. Those under way go on
// with the turns that they began with, and the verdict keeps all that it has.
// After an error nothing has changed.
func (s *Stub) Replace(scripts []scenarios.Scenario, recordings []*cassettes.Cassette) error {
	if err := validate(scripts, recordings); err != nil {
		return err
	}
	s.playing.Lock()
	defer s.playing.Unlock()
	fresh := s.tapes.replaced(recordings)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replaceScripts(scripts)
	for _, t := range s.tapes.takes {
		if t.plays > 0 && !slices.Contains(recordings, t.cassette) {
			s.retiredTakes = append(s.retiredTakes, t)
		}
	}
	s.retiredTakes = latest(s.retiredTakes)
	s.tapes, s.config.Scenarios, s.config.Cassettes = fresh, scripts, recordings
	return nil
}

func validate(scripts []scenarios.Scenario, recordings []*cassettes.Cassette) error {
	for _, scenario := range scripts {
		if err := scenario.Validate(); err != nil {
			return err
		}
	}
	for _, cassette := range recordings {
		if len(cassette.Interactions) == 0 {
			return fmt.Errorf("%s: the cassette has no interactions", cassette.Name)
		}
	}
	return nil
}

func latest[T any](retired []T) []T {
	return slices.Delete(retired, 0, max(0, len(retired)-maxRetired))
}

func (s *Stub) replaceScripts(wanted []scenarios.Scenario) {
	old := map[string][]*script{}
	for _, known := range s.scripts {
		old[known.Name] = append(old[known.Name], known)
	}
	scripts, kept := make([]*script, len(wanted)), map[*script]bool{}
	for i, scenario := range wanted {
		scripts[i] = newScript(scenario)
		for _, known := range old[scenario.Name] {
			if !kept[known] && reflect.DeepEqual(known.Scenario, scenario) {
				scripts[i], kept[known] = known, true
				break
			}
			// An edit does not make a scenario unplayed.
			scripts[i].started = scripts[i].started || known.started
		}
	}
	for _, known := range s.scripts {
		if known.started && !kept[known] {
			s.retiredScripts = append(s.retiredScripts, known)
		}
	}
	s.scripts, s.retiredScripts = scripts, latest(s.retiredScripts)
}

// replaced returns the tapes of these cassettes. One that is already here keeps
// its takes, and so its place among equal recordings.
func (t *tapes) replaced(recordings []*cassettes.Cassette) tapes {
	known := map[*cassettes.Cassette][]*take{}
	for _, tk := range slices.Concat(t.takes, t.others) {
		known[tk.cassette] = append(known[tk.cassette], tk)
	}
	var fresh tapes
	for _, cassette := range recordings {
		if known[cassette] == nil {
			fresh.add(cassette)
		}
		for _, tk := range known[cassette] {
			fresh.file(tk)
		}
	}
	return fresh
}

// file lists a take where requests will look for it.
func (t *tapes) file(tk *take) {
	if t.byBody == nil {
		t.byBody, t.othersByBody = map[uint64][]*take{}, map[uint64][]*take{}
		t.providers, t.continued, t.index = map[wire.API]wire.Provider{}, map[string]bool{}, &wordIndex{}
	}
	key := xxhash.Sum64(tk.interaction.Request.Body)
	if tk.cue == nil {
		t.others, t.othersByBody[key] = append(t.others, tk), append(t.othersByBody[key], tk)
		return
	}
	if tk.parent == nil {
		t.roots = append(t.roots, tk)
		provider := tk.exchange.Provider
		// With several, only what they all might accept is safe to demand.
		if known := t.providers[tk.api]; known != "" && known != provider {
			provider = wire.ProviderGeneric
		}
		t.providers[tk.api] = provider
	}
	if req := tk.exchange.Request; req != nil && req.PreviousID != "" {
		t.continued[req.PreviousID] = true
	}
	t.takes, t.byBody[key] = append(t.takes, tk), append(t.byBody[key], tk)
}
