package stub

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// essential reports whether a scenario loses its point on a tool that does not
// obey a probe, and so is skipped. A slow or large call is still worth playing.
func essential(probe scenarios.Probe) bool {
	return probe != "" && probe != scenarios.ProbeSlow && probe != scenarios.ProbeLarge
}

// unprobed returns why a script cannot be played to tools that take no orders, or "".
func (s *Stub) unprobed(script *script, req *wire.Request) string {
	for c := range script.cues {
		if !slices.ContainsFunc(c.content, func(p scenarios.Part) bool { return p.Call != nil && essential(p.Call.Probe) }) {
			continue
		}
		// A call that cannot be made is reported when its turn is played.
		calls, _ := c.makeCalls(req, 0)
		for _, part := range c.content {
			if part.Call == nil || len(calls) == 0 {
				continue
			}
			if probe := part.Call.Probe; essential(probe) && (s.config.Probes == nil || !s.config.Probes(calls[0].Name)) {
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
