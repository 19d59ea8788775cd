package stub

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A choice is the turn to play.
type choice struct {
	// cue is nil if there is none, for the reason in obstacle.
	cue      *cue
	obstacle wire.Finding
	// position counts the cue's calls already played, one at a time, to a
	// client that forbids parallel calls.
	position int
	// settled is set when a recording shows what the provider made of this
	// very request, which outranks what the rules expect.
	settled bool
}

// choose finds the successor of the turn that the request goes on from, or the
// first turn of the script that suits it.
func (s *Stub) choose(v *visit) choice {
	prior := v.Case.Prior
	if prior == nil || cueOf(prior.Entry) == asideCue {
		return s.open(v)
	}
	last := cueOf(prior.Entry)
	switch {
	case prior.Position > 0:
		return choice{cue: last, position: prior.Position}
	case last.take != nil:
		return s.chooseTake(v, last.take)
	case v.isAside():
		return choice{cue: asideCue}
	case v.Exchange.Step > scenarios.MaxEndlessSteps+len(last.script.Turns)+last.callsBefore:
		return choice{obstacle: rules.EndlessLoop.Finding(0, "the model has made calls for %d steps, and the loop has not stopped", prior.Step)}
	case last.next == nil:
		return choice{cue: last.script.after}
	}
	return choice{cue: s.skipSpent(v, last.next)}
}

// isAside reports whether a request quotes a conversation to ask something
// about it, such as a summary: it has lost the tools and gained a question.
func (v *visit) isAside() bool {
	prior := v.Case.Prior
	noTools := len(v.Request.Tools) == 0 || v.Request.Choice.Mode == wire.ChoiceNone
	if !noTools || prior.Asked.Tools == 0 || v.History.UserTexts <= prior.Asked.UserTexts {
		return false
	}
	// A loop may also withhold its tools to demand the final answer.
	next := cueOf(prior.Entry).next
	return next == nil || next.calls > 0
}

// skipSpent passes over failures that this conversation has already been dealt.
func (s *Stub) skipSpent(v *visit, c *cue) *cue {
	if !c.turn.Fails() {
		return c
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for c.turn.Fails() && c.next != c {
		spent := false
		for entry := range s.ledger.At(v.History.Context) {
			spent = spent || entry.Source == c
		}
		if !spent {
			break
		}
		c = c.next
	}
	return c
}

// open starts a conversation. A request that suits no script is an aside.
func (s *Stub) open(v *visit) choice {
	var best []*script
	bestFit := 0
	for _, candidate := range s.scripts {
		if fit := candidate.fit(v.Request); fit > bestFit {
			best, bestFit = append(best[:0], candidate), fit
		} else if fit == bestFit && fit > 0 {
			best = append(best, candidate)
		}
	}
	// A scenario that names its conversation comes before any recording.
	const named = 3
	if len(s.tapes.takes) > 0 && bestFit < named {
		if recorded := s.chooseTake(v, nil); len(best) == 0 || recorded.cue != nil && recorded.cue.take != nil {
			return recorded
		}
	}
	if len(best) == 0 {
		return choice{cue: asideCue}
	}
	if len(best) > 1 {
		names := make([]string, len(best))
		for i, candidate := range best {
			names[i] = candidate.Name
		}
		ambiguous := rules.ScriptMismatch.Finding(0, "the request suits %d scenarios equally: %s", len(best), strings.Join(names, ", "))
		ambiguous.Fix, ambiguous.Cause = "give each a `when` that tells their conversations apart", ""
		return choice{obstacle: ambiguous}
	}
	if reason := cmp.Or(best[0].inapplicable(v), s.unprobed(best[0], v.Request)); reason != "" {
		s.mu.Lock()
		best[0].skipped = reason
		s.mu.Unlock()
		return choice{cue: asideCue}
	}
	return choice{cue: s.skipSpent(v, best[0].first)}
}

// inapplicable returns why a script cannot be played to this loop, or "".
func (s *script) inapplicable(v *visit) string {
	if reason := s.unmet(v); reason != "" {
		return reason
	}
	for c := range s.cues {
		if !slices.ContainsFunc(c.content, func(p scenarios.Part) bool { return p.Call != nil && p.Call.Generate != "" }) {
			continue
		}
		if _, err := c.makeCalls(v.Request, 0); errors.Is(err, errNoRoom) {
			return err.Error()
		}
	}
	return ""
}

// advance notes that a cue has been played. The caller holds the lock.
func (s *Stub) advance(c *cue) {
	if c.script != nil {
		c.script.started = true
	}
	if c.take != nil {
		c.take.plays++
	}
}
