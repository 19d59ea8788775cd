package stub

import (
	"context"
	"net/http"
	"time"

	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A client that is stuck looks just like many clients with the same prompt,
// until it is made to wait: a stuck client sends nothing meanwhile. So past
// suspectRepeats each request is held for a moment, and it is cut off only if
// several holds in a row see no one else.
const (
	suspectRepeats = 16
	holdFor        = 200 * time.Millisecond
	lonelyHolds    = 4
	// finalRepeats is how often a last turn may be asked for again.
	finalRepeats = 5
	// answerRepeats is suspectRepeats for a script that is one plain answer,
	// which a test suite may fairly ask for many times.
	answerRepeats = 500
)

// A gate holds the requests for one turn.
type gate struct {
	// company is closed when a request arrives while another is held.
	company chan struct{}
	crowded bool
	lonely  int
}

// countRepeats returns how many more times a turn was served than the
// conversations around it explain. The caller holds the lock.
func countRepeats(entry *ledger.Entry, prior *ledger.Match) int {
	c := cueOf(entry)
	switch {
	case c == asideCue:
		return 0
	case entry.Awaits:
		return entry.Served - entry.Continued - 1
	case prior != nil:
		return entry.Served - prior.Served
	case entry.Turn.Finish == wire.FinishRefusal || len(entry.Turn.Parts) == 0 || entry.Turn.Count(wire.KindCall) > 0:
		return entry.Served - entry.Continued - 1
	}
	return entry.Served - answerRepeats
}

// cutOff reports a client that keeps asking for one turn, and says whether it
// has been refused.
func (s *Stub) cutOff(ctx context.Context, v *visit, entry *ledger.Entry, repeats int) bool {
	if repeats < finalRepeats {
		return false
	}
	finding := rules.RepeatedRequest.Finding(0, "step %d was answered, and then sent again and again with nothing added", entry.Step)
	if len(s.policy.Append(nil, finding)) == 0 {
		return false
	}
	if repeats >= suspectRepeats && s.alone(ctx, entry) {
		s.mu.Lock()
		// This finding stands for the step that never came.
		entry.Continued = max(entry.Continued, 1)
		s.mu.Unlock()
		v.reject(http.StatusBadRequest, finding)
		return true
	}
	if repeats == finalRepeats && !entry.Awaits && (v.Case.Prior != nil || entry.Turn.Finish == wire.FinishRefusal) {
		v.report(finding)
	}
	return false
}

// alone holds a request, and reports whether its client is stuck.
func (s *Stub) alone(ctx context.Context, entry *ledger.Entry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.gates[entry]
	if g == nil {
		if g = (&gate{}); s.gates == nil {
			s.gates = map[*ledger.Entry]*gate{}
		}
		s.gates[entry] = g
	}
	if g.company != nil && !g.crowded {
		g.crowded = true
		close(g.company)
	}
	if g.crowded || g.lonely >= lonelyHolds {
		return !g.crowded
	}
	company, continued := make(chan struct{}), entry.Continued
	g.company = company
	s.mu.Unlock()
	select {
	case <-company:
	case <-time.After(holdFor):
	case <-ctx.Done():
	case <-s.closed:
	}
	s.mu.Lock()
	g.company, g.crowded = nil, g.crowded || entry.Continued != continued
	g.lonely++
	return !g.crowded && g.lonely >= lonelyHolds
}
