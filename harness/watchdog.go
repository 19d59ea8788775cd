package harness

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// DefaultTimeout is how long a loop may do nothing while the model waits for
// it. The run is then stopped: its verdict is reported, its Context is
// cancelled and its requests fail. If the test has still not returned after half
// as long again, the process ends with the finding and every goroutine's stack.
const DefaultTimeout = time.Minute

const (
	// ticks is how many times in a timeout the watchdog looks.
	ticks = 4
	// maxRequests is far more than one test asks of a model.
	maxRequests = 10_000
	// maxRefused is how many requests in a row may be refused or cut off.
	maxRefused = 200
	// A loop that is too slow to reach maxRequests is stopped once it has
	// opened manyOpenings conversations and gone on for manyTimeouts.
	manyOpenings, manyTimeouts = 50, 3
	// maxIgnored is how many requests a goroutine may send to a stopped run.
	maxIgnored = 50
)

// A watchdog stops a run whose loop hangs or will not end.
type watchdog struct {
	// tripped is told of the verdict, and returns a timer to stop with the run, or nil.
	tripped func(stub.Verdict) *time.Timer
	// stopCaller ends the goroutine that calls it.
	stopCaller func()
	uncapped   bool

	// active is set if the loop has done something since the last tick.
	active atomic.Bool
	// waiting counts the loop's goroutines that wait for the stub.
	waiting                     atomic.Int32
	requests, openings, refused atomic.Int32
	ignored                     atomic.Int32
	// lastFailed is set while the latest reply is an error or a broken stream.
	lastFailed atomic.Bool
	dismissed  atomic.Bool
	// verdict is set when the run is stopped, and is then final.
	verdict atomic.Pointer[stub.Verdict]

	// mu keeps a report from coming after the test has ended.
	mu        sync.Mutex
	timer     *time.Timer
	age, idle int
}

func (d *watchdog) markActive() { d.active.Store(true) }

// expect notes a request whose reply the loop now waits for. It counts as
// activity, unless the one before got an error.
func (d *watchdog) expect() {
	if d.refused.Load() == 0 {
		d.markActive()
	}
	d.waiting.Add(1)
}

// watch starts the clock. A real provider may take any time, so a recording has none.
func (r *Run) watch() {
	if r.timeout > 0 && r.recording == nil {
		r.dog.mu.Lock()
		defer r.dog.mu.Unlock()
		r.dog.timer = time.AfterFunc(r.timeout/ticks, r.tick)
	}
}

func (r *Run) tick() {
	d := &r.dog
	d.mu.Lock()
	if d.dismissed.Load() || d.verdict.Load() != nil {
		d.mu.Unlock()
		return
	}
	if d.age, d.idle = d.age+1, d.idle+1; d.active.Swap(false) {
		d.idle = 0
	}
	idle, old := d.idle >= ticks, d.age >= manyTimeouts*ticks
	d.timer.Reset(r.timeout / ticks)
	d.mu.Unlock()
	switch {
	// A request may have come since the look above.
	case idle && r.awaited() && !d.active.Load():
		r.stop(r.hang())
	case !idle && old && d.openings.Load() >= manyOpenings:
		r.stopEndless()
	}
}

// awaited reports whether the loop owes the model something. If it does not,
// and the harness cannot see it return, the test may just have other work.
func (r *Run) awaited() bool {
	return r.supervised || r.dog.waiting.Load() > 0 || r.dog.lastFailed.Load() ||
		slices.ContainsFunc(r.Verdict().Findings, func(f wire.Finding) bool { return rules.Is(f, rules.Stalled, rules.RepeatedRequest) })
}

func (r *Run) hang() wire.Finding {
	finding := rules.Stalled.Finding(0, "the loop did nothing for %v, and did not return", r.timeout)
	finding.Fix = "end the loop on every path, errors included; if it is only slow, raise harness.Timeout"
	if r.dog.waiting.Load() > 0 {
		finding.Message = fmt.Sprintf("the loop waited %v for a reply that had stopped coming", r.timeout)
		finding.Fix = "give up on a request that makes no progress; if the loop waits longer than this, raise harness.Timeout"
	}
	return finding
}

// progress notes an exchange. One that got an error does not count as activity.
func (r *Run) progress(exchange stub.Exchange) {
	d := &r.dog
	d.lastFailed.Store(exchange.Broken || exchange.Error != nil)
	if exchange.Prior == nil {
		d.openings.Add(1)
	}
	if exchange.Error == nil || exchange.Broken {
		d.refused.Store(0)
		d.markActive()
	} else if d.refused.Add(1) == maxRefused {
		r.stop(rules.RepeatedRequest.Finding(0, "%d requests in a row got an error, and the loop went on", maxRefused))
	}
	if d.requests.Add(1) == maxRequests {
		r.stopEndless()
	}
}

func (r *Run) stopEndless() {
	allowed := false
	if r.engine.Tell(func(j *judge.Judge) { allowed = j.Policy.Allows(rules.EndlessLoop) }); allowed || r.dog.uncapped {
		return
	}
	finding := rules.EndlessLoop.Finding(0, "the loop has sent %d requests, %d of them with no earlier turn, and has not stopped", r.dog.requests.Load(), r.dog.openings.Load())
	finding.Fix = "stop at the model's answer; a test that means to send this many can allow the rule"
	r.blame(finding)
	r.stop(finding)
}

// stop ends a run early. why is reported unless the verdict already fails.
func (r *Run) stop(why wire.Finding) {
	verdict := r.engine.Verdict(rules.Ending{Stopped: &why})
	d := &r.dog
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dismissed.Load() || !d.verdict.CompareAndSwap(nil, &verdict) {
		return
	}
	if d.timer != nil {
		d.timer.Stop()
	}
	d.timer = d.tripped(verdict)
	r.cancel(d.refusal())
	r.engine.Close()
}

var errEnded = errors.New("steptwo: the test has ended")

// refusal returns why the run takes no more requests, or nil.
func (d *watchdog) refusal() error {
	if verdict := d.verdict.Load(); verdict != nil {
		return fmt.Errorf("steptwo stopped the run:\n%v", *verdict)
	}
	if d.dismissed.Load() {
		return errEnded
	}
	return nil
}

// stopIfRetrying ends the calling goroutine if it keeps sending to a stopped run.
// Otherwise the process would be ended, and the other tests with it.
func (d *watchdog) stopIfRetrying() {
	if d.verdict.Load() == nil || d.ignored.Add(1) < maxIgnored {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopCaller()
}

// dismiss ends the watch, and says whether the run had been stopped.
func (d *watchdog) dismiss() (stopped bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dismissed.Store(true)
	d.stopCaller = runtime.Goexit
	if d.timer != nil {
		d.timer.Stop()
	}
	return d.verdict.Load() != nil
}
