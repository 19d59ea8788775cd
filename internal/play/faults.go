package play

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/scenarios"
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

// inflictFault may turn a reply into a random fault, after which the same turn is due again.
func (p *Player) inflictFault(r *judge.Request, reply *Reply, c choice) bool {
	faults := p.config.Faults
	if faults.Rate == 0 || reply.Failed {
		return false
	}
	dice := mint.Source(mint.Mix(mint.Mix(faults.Seed, r.Context), uint64(p.judge.Tree.Served(r.History)+1)))
	if float64(dice.Next()>>11)/(1<<53) >= faults.Rate {
		return false
	}
	kinds := faults.Kinds
	if len(kinds) == 0 {
		kinds = allFaults
	}
	failure := &wire.Error{Message: "steptwo: a random fault", RetryAfter: time.Millisecond}
	reply.Plan, reply.Source, reply.Verbatim = conversation.Plan{Script: reply.Script, Failed: true, Random: true}, c, nil
	switch kinds[dice.Next()%uint64(len(kinds))] {
	case FaultDrop:
		failure.Status, failure.Message = http.StatusOK, failure.Message+": the connection was dropped"
		reply.Delivery.Break, reply.Whole, r.Error = scenarios.BreakDrop, max(0, len(reply.Turn.Parts)-1), failure
		return true
	case FaultRateLimit:
		failure.Status = http.StatusTooManyRequests
	case FaultServer:
		failure.Status = http.StatusInternalServerError
	case FaultOverloaded:
		failure.Status = cmp.Or(r.Profile.Traits.Overloaded, http.StatusServiceUnavailable)
	}
	reply.Turn, r.Turn = &wire.Turn{Error: failure}, nil
	return true
}
