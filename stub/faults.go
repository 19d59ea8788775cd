package stub

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// Faults makes sound requests fail at random, as they do in production. A
// fault takes no turn from the script: the retry gets the turn that was due.
type Faults struct {
	// Rate is the share of requests that fail, from 0 to 1.
	Rate float64
	// Seed decides which. A conversation meets the same faults each time that
	// it is run, whatever other conversations run beside it.
	Seed uint64
	// Kinds are those to choose from; empty means all.
	Kinds []Fault
}

// A Fault is a way in which a request fails.
type Fault string

// The kinds of fault.
const (
	FaultRateLimit  Fault = "429"
	FaultServer     Fault = "500"
	FaultOverloaded Fault = "529" // 503 on APIs other than Anthropic's
	FaultDrop       Fault = "drop"
)

var allFaults = []Fault{FaultRateLimit, FaultServer, FaultOverloaded, FaultDrop}

func (f Faults) validate() error {
	for _, kind := range f.Kinds {
		if !slices.Contains(allFaults, kind) {
			return fmt.Errorf("unknown fault %q: choose from %s", kind, phrase.Join(allFaults, ", "))
		}
	}
	if f.Rate >= 0 && f.Rate <= 1 {
		return nil
	}
	return errors.New("the rate of faults must be from 0 to 1")
}

// maxAttempts bounds the points of conversations whose attempts are counted.
const maxAttempts = 1 << 14

// luck is what random faults have done. The stub's lock guards it.
type luck struct {
	// attempts counts the requests at each point of a conversation.
	attempts map[uint64]uint64
	// unanswered holds the points whose last attempt met a fault.
	unanswered map[uint64]struct{}
	// lastStep is the step of the latest request, if that met a fault.
	lastStep int
}

// drawFault returns the fault that a request meets, or "".
func (s *Stub) drawFault(v *visit, c *cue) Fault {
	faults := s.config.Faults
	if faults.Rate == 0 {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	l, point := &s.luck, v.History.Context
	if l.attempts == nil || len(l.attempts) >= maxAttempts {
		l.attempts = map[uint64]uint64{}
	}
	l.attempts[point]++
	dice := mint(ledger.Mix(ledger.Mix(faults.Seed, point), l.attempts[point]))
	if c.turn.Fails() || float64(dice.next()>>11)/(1<<53) >= faults.Rate {
		delete(l.unanswered, point)
		l.lastStep = 0
		return ""
	}
	if l.unanswered == nil {
		l.unanswered = map[uint64]struct{}{}
	}
	if !v.Aside && len(l.unanswered) < maxAttempts {
		l.unanswered[point], l.lastStep = struct{}{}, v.Exchange.Step
	}
	if c.take != nil {
		c.take.claims--
	}
	kinds := faults.Kinds
	if len(kinds) == 0 {
		kinds = allFaults
	}
	return kinds[dice.next()%uint64(len(kinds))]
}

// inflict answers with a fault in place of a turn. The ledger is not told, so
// the retry is no repeat. It returns nil if it set an error instead.
func (s *Stub) inflict(v *visit, fault Fault, played performance) *response {
	failure := &wire.Error{Status: http.StatusServiceUnavailable, Message: "steptwo: a random fault", RetryAfter: time.Millisecond}
	var resp *response
	switch {
	case fault == FaultDrop:
		resp = s.encode(v, played)
		resp.body, resp.ending = resp.body[:len(resp.body)/2], dropped
		failure.Status, failure.Message = resp.status, failure.Message+": the connection was dropped"
	case fault == FaultRateLimit:
		failure.Status = http.StatusTooManyRequests
	case fault == FaultServer:
		failure.Status = http.StatusInternalServerError
	case v.Profile.Traits.Overloaded != 0:
		failure.Status = v.Profile.Traits.Overloaded
	}
	v.Turn, v.Error, v.Broken = nil, failure, true
	return resp
}

// judgeFaults excuses a loop that a fault stopped, unless it hid the failure.
func (j *judgement) judgeFaults() (stopped bool) {
	if j.luck.lastStep > 0 && j.returned != nil && *j.returned == nil {
		j.report(rules.SilentFailure.Finding(j.luck.lastStep+1, "turn %d met a random fault; the loop stopped there and reported no error", j.luck.lastStep))
	}
	return len(j.luck.unanswered) > 0
}
