package server

import (
	"fmt"
	"net/http"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
)

// shownID is how much of a run's id the page has. Its links get passed on, and
// the whole id is the key to the run.
const shownID = 8

func (s *Server) page(w http.ResponseWriter, _ *http.Request) (any, *refusal) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Content-Security-Policy", report.LivePolicy())
	_ = report.LivePage(w, "page.json")
	return nil, nil
}

func (s *Server) pageData(w http.ResponseWriter, r *http.Request) (any, *refusal) {
	version := fmt.Sprintf(`"%x"`, s.version.Load())
	w.Header().Set("ETag", version)
	if r.Header.Get("If-None-Match") == version {
		w.WriteHeader(http.StatusNotModified)
		return nil, nil
	}
	w.Header().Set("Content-Type", "application/json")
	_ = report.LiveData(w, s.live())
	return nil, nil
}

func (s *Server) live() report.Live {
	st := s.state.Load()
	live := report.Live{Runs: st.liveRuns(), Started: s.started, Reset: st.reset}
	s.mu.Lock()
	defer s.mu.Unlock()
	scripts, recordings := s.library.contents()
	for _, scenario := range scripts {
		live.Scripts = append(live.Scripts, scenario.Name)
	}
	for _, cassette := range recordings {
		live.Scripts = append(live.Scripts, cassette.Name)
	}
	live.Problems = s.library.problems
	return live
}

// liveRuns lists the shared stub once it is in use, the runs that are gone, and those that are held.
func (st *state) liveRuns() (runs []report.LiveRun) {
	if verdict := st.shared.Verdict(rules.Ending{}); verdict.Requests > 0 {
		runs = append(runs, liveRun(report.Result{Name: sharedName, ID: sharedName, Verdict: verdict}, st.shared, true))
	}
	held, past := st.runs.snapshot()
	for _, failure := range past.failures {
		runs = append(runs, report.LiveRun{Result: failure, Gone: true})
	}
	sum := func(id string, n int, result report.Result) {
		if result.ID, result.Name = id, rules.Count(n, "earlier run"); n > 0 {
			runs = append(runs, report.LiveRun{Result: result, Gone: true, Count: n})
		}
	}
	sum("failed", past.unnamed, report.Result{Verdict: stub.Verdict{Outcome: stub.Fail, Findings: past.samples}})
	sum("passed", past.counts.Passed, report.Result{Verdict: stub.Verdict{Outcome: stub.Pass}})
	sum("known", past.counts.Known, report.Result{Verdict: stub.Verdict{Outcome: stub.Fail}, Known: true})
	sum("skipped", past.counts.Skipped, report.Result{Verdict: stub.Verdict{Outcome: stub.Skip, Reason: "no scenario applied to the loop"}})
	for _, h := range held {
		// Asked in this order, a run that finishes meanwhile is at worst shown as running.
		open := st.runs.isOpen(h)
		runs = append(runs, liveRun(h.result(), h.stub, open))
	}
	return runs
}

// isOpen reports whether a run's loop may still be at work.
func (g *registry) isOpen(h heldRun) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !h.finished && h.ending == nil
}

// liveRun adds a result's transcript. While its loop is at work, it sets aside
// the findings that the next request could put right.
func liveRun(result report.Result, played *engine.Engine, open bool) report.LiveRun {
	result.Transcript, result.Keys = played.Transcript(), played.Keys()
	live := report.LiveRun{Result: result, Open: open}
	if open {
		live.Verdict.Findings = nil
		played.Tell(func(j *judge.Judge) {
			for _, finding := range result.Verdict.Findings {
				if j.Final(finding) || !finding.Fails {
					live.Verdict.Findings = append(live.Verdict.Findings, finding)
				} else {
					live.Pending = append(live.Pending, finding)
				}
			}
		})
	}
	return live
}
