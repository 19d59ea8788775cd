package stub

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// unprobed returns why a script cannot be played to tools that take no orders, or "".
func (s *Stub) unprobed(script *script, req *wire.Request) string {
	for c := range script.cues {
		if !slices.ContainsFunc(c.content, func(p scenarios.Part) bool { return p.Call != nil && p.Call.Probe.Essential() }) {
			continue
		}
		// A call that cannot be made is reported when its turn is played.
		calls, _ := c.makeCalls(req, 0)
		for _, part := range c.content {
			if part.Call == nil || len(calls) == 0 {
				continue
			}
			if probe := part.Call.Probe; probe.Essential() && (s.config.Probes == nil || !s.config.Probes(calls[0].Name)) {
				return fmt.Sprintf("it needs a probe tool (probe: %s), which only a Go test can give the loop, and %s is not one", probe, calls[0].Name)
			}
			calls = calls[1:]
		}
	}
	return ""
}

// noteProbe records what the script asks of the call just added to a turn.
func (v *visit) noteProbe(turn *wire.Turn, probe scenarios.Probe) {
	if probe == "" {
		return
	}
	if v.Probes == nil {
		v.Probes = map[int]scenarios.Probe{}
	}
	v.Probes[turn.Count(wire.KindCall)-1] = probe
}

// Answers returns Prior's calls, and the result that the request gives for
// each, or nil where it gives none.
func (e *Exchange) Answers() (calls, results []*wire.Part) {
	if e.Prior == nil {
		return nil, nil
	}
	return answersTo(e.Prior.Parts, e.results)
}

// Echoes returns the request's own copy of each of Prior's calls, or nil where
// it has none, as when the provider keeps the history.
func (e *Exchange) Echoes() []*wire.Part {
	if e.Prior == nil {
		return nil
	}
	calls := slices.DeleteFunc(slices.Clone(e.echo), func(part *wire.Part) bool { return part.Kind != wire.KindCall })
	_, echoes := answersTo(e.Prior.Parts, calls)
	return echoes
}

// Skipped says, for each scenario that did not apply to the loop, why not. The
// verdict is [Skip] only if nothing else was played.
func (s *Stub) Skipped() (reasons []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, script := range s.scripts {
		if script.skipped != "" && !script.started {
			reasons = append(reasons, fmt.Sprintf("scenario %s does not apply: %s", script.Name, script.skipped))
		}
	}
	return reasons
}
