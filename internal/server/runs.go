package server

import (
	"container/list"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
)

const (
	// runState is the memory that all runs may take apart from transcripts: their
	// scenarios and cassettes, and the turns that they have played.
	runState = 64 << 20
	// runOverhead is what an empty run takes.
	runOverhead = 4 << 10
)

// A run is one test's own stub.
type run struct {
	id, name string
	// known marks a run that is meant to fail.
	known bool
	stub  *engine.Engine
	model http.Handler
	// prompts are what the scenario's user says.
	prompts []string
	created time.Time
	// fixed is the memory that its scenario and cassette take.
	fixed int

	// The registry's lock guards the rest.
	used time.Time
	// ending points at the loop's error, once a client has said how it ended.
	ending *error
	// place is in the registry's open or finished, and holder in its holders.
	place, holder     *list.Element
	transcript, state int
	gone, finished    bool
}

// A registry holds runs in bounded memory. When that runs short, transcripts
// go first, then finished runs, then runs that have long been idle.
type registry struct {
	maxRuns, maxTranscripts int
	// grace is how long a run that is not finished is safe after its last use.
	grace time.Duration

	mu   sync.Mutex
	byID map[string]*run
	// Each list has the least recently used run first. holders have a transcript.
	open, finished, holders list.List
	transcripts, state      int
	past                    tally
}

func newRegistry(config Config) *registry {
	return &registry{maxRuns: config.MaxRuns, maxTranscripts: config.Stub.Memory, grace: config.Timeout, byID: map[string]*run{}}
}

func gone(id string) *refusal {
	return refusalf(http.StatusGone, "there is no run %q: it was deleted, reset, or evicted to make room (see --max-runs), or it never existed", id)
}

// add takes in a run, unless that would cost another its conversation.
func (g *registry) add(r *run) *refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.fixed > runState {
		return refusalf(http.StatusRequestEntityTooLarge, "the run would take over %d MB; serve its cassette with --cassette", runState>>20)
	}
	for len(g.byID) >= g.maxRuns || g.state+r.fixed > runState {
		if !g.evict(g.grace) {
			return refusalf(http.StatusServiceUnavailable, "there is no room beside %d runs that are in use: finish or delete each run when its test ends, or raise --max-runs", len(g.byID))
		}
	}
	g.byID[r.id], r.place, r.used, r.state = r, g.open.PushBack(r), time.Now(), r.fixed
	g.state += r.state
	return nil
}

// evict retires the run that will be missed least, and reports whether there was one.
func (g *registry) evict(grace time.Duration) bool {
	victim := g.finished.Front()
	if oldest := g.open.Front(); victim == nil && oldest != nil && time.Since(oldest.Value.(*run).used) >= grace {
		victim = oldest
	}
	if victim != nil {
		g.retire(victim.Value.(*run))
		g.past.evicted++
	}
	return victim != nil
}

// retire forgets all of a run but what the overall verdict needs.
func (g *registry) retire(r *run) report.Result {
	result := r.result(r.ending)
	g.past.add(result)
	g.dropTranscript(r)
	g.unlist(r)
	delete(g.byID, r.id)
	g.state -= r.state
	r.gone = true
	r.stub.Close()
	return result
}

func (g *registry) unlist(r *run) {
	g.open.Remove(r.place)
	g.finished.Remove(r.place)
}

func (g *registry) dropTranscript(r *run) {
	if r.holder != nil {
		g.holders.Remove(r.holder)
		r.stub.ClearTranscript()
		g.transcripts -= r.transcript
		r.holder, r.transcript = nil, 0
	}
}

func (r *run) result(ending *error) report.Result {
	var end rules.Ending
	if ending != nil {
		end = rules.Ending{Returned: true, Err: *ending}
	}
	verdict := r.stub.Verdict(end)
	return report.Result{Name: r.name, ID: r.id[:shownID], Verdict: verdict, Known: r.known && judge.Tested(verdict)}
}

// use returns the run that a model's request is for, or nil.
func (g *registry) use(id string) *run {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.byID[id]
	if r != nil {
		g.unlist(r)
		r.place, r.used, r.finished = g.open.PushBack(r), time.Now(), false
	}
	return r
}

// grew accounts for a run's latest exchange.
func (g *registry) grew(r *run, exchange *stub.Exchange) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.gone {
		// The request was under way when its run was judged.
		if exchange.Failed() && !r.known {
			g.past.keep(report.Result{Name: r.name, ID: r.id[:shownID], Verdict: stub.Verdict{Outcome: stub.Fail, Findings: exchange.Findings}})
		}
		return
	}
	transcript, state := r.stub.Size()
	state += r.fixed
	g.transcripts, g.state = g.transcripts+transcript-r.transcript, g.state+state-r.state
	r.transcript, r.state = transcript, state
	if r.holder == nil {
		r.holder = g.holders.PushBack(r)
	}
	g.holders.MoveToBack(r.holder)
	for g.transcripts > g.maxTranscripts && g.holders.Len() > 1 {
		g.dropTranscript(g.holders.Front().Value.(*run))
	}
	for g.state > runState && g.evict(g.grace) || g.state > 2*runState && g.evict(0) {
		continue
	}
}

// A heldRun is a run as it was at one moment.
type heldRun struct {
	*run
	ending *error
	used   time.Time
	// open is set if its loop may still be at work.
	open bool
}

// held needs the registry's lock.
func (r *run) held() heldRun { return heldRun{r, r.ending, r.used, !r.finished && r.ending == nil} }

func (h heldRun) result() report.Result { return h.run.result(h.ending) }

func (g *registry) get(id string) (_ heldRun, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r := g.byID[id]; r != nil {
		return r.held(), true
	}
	return heldRun{}, false
}

// finish notes that a run's loop has ended, and how if ending is not nil.
func (g *registry) finish(id string, ending *error) (_ heldRun, ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.byID[id]
	if r == nil {
		return heldRun{}, false
	}
	if ending != nil {
		r.ending = ending
	}
	g.unlist(r)
	r.place, r.finished = g.finished.PushBack(r), true
	return r.held(), true
}

func (g *registry) remove(id string) (_ *run, final report.Result) {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.byID[id]
	if r == nil {
		return nil, final
	}
	return r, g.retire(r)
}

// idle counts the runs that are not finished, and have not been used since some time.
func (g *registry) idle(since time.Time) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for e := g.open.Front(); e != nil && e.Value.(*run).used.Before(since); e = e.Next() {
		n++
	}
	return n
}

// list returns the runs that are held, oldest first.
func (g *registry) list() []heldRun {
	held, _ := g.snapshot()
	return held
}

// snapshot returns the runs that are held and the tally of the others, so that
// no run is in both or neither.
func (g *registry) snapshot() ([]heldRun, tally) {
	g.mu.Lock()
	held := make([]heldRun, 0, len(g.byID))
	for _, r := range g.byID {
		held = append(held, r.held())
	}
	past := g.past
	g.mu.Unlock()
	slices.SortFunc(held, func(a, b heldRun) int { return a.created.Compare(b.created) })
	return held, past
}
