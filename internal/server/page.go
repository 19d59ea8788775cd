package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
)

// shownID is how much of a run's id the page has. Its links get passed on, and
// the whole id is the key to the run.
const shownID = 8

// shownScripts is how many scenarios and cassettes the page names.
const shownScripts = 20

func (s *Server) page(w http.ResponseWriter, _ *http.Request) (any, *refusal) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Content-Security-Policy", report.LivePolicy())
	_ = report.LivePage(w, "page.json")
	return nil, nil
}

func (s *Server) pageData(w http.ResponseWriter, r *http.Request) (any, *refusal) {
	// A run becomes idle with no event that would change the version.
	st, idleSince := s.state.Load(), time.Now().Add(-s.config.Timeout)
	version := fmt.Sprintf(`"%x-%d-%t"`, s.version.Load(), st.runs.idle(idleSince), st.sharedIsIdle(idleSince))
	w.Header().Set("ETag", version)
	if r.Header.Get("If-None-Match") == version {
		w.WriteHeader(http.StatusNotModified)
		return nil, nil
	}
	w.Header().Set("Content-Type", "application/json")
	_ = report.LiveData(w, s.live(idleSince))
	return nil, nil
}

func (s *Server) live(idleSince time.Time) report.Live {
	st := s.state.Load()
	live := report.Live{Runs: st.liveRuns(idleSince), Started: s.started, Reset: st.reset}
	s.mu.Lock()
	defer s.mu.Unlock()
	scripts, recordings := s.library.contents()
	for _, scenario := range scripts[:min(len(scripts), shownScripts)] {
		live.Scripts = append(live.Scripts, scenario.Name)
	}
	for _, cassette := range recordings[:min(len(recordings), shownScripts-len(live.Scripts))] {
		live.Scripts = append(live.Scripts, cassette.Name)
	}
	live.More, live.Problems = len(scripts)+len(recordings)-len(live.Scripts), s.library.problems
	return live
}

// liveRuns lists the shared stub once it is in use, the runs that are gone, and those that are held.
func (st *state) liveRuns(idleSince time.Time) (runs []report.LiveRun) {
	if verdict := st.shared.Verdict(rules.Ending{}); verdict.Requests > 0 {
		runs = append(runs, liveRun(report.Result{Name: sharedName, ID: sharedName, Verdict: verdict}, st.shared, true, st.sharedIsIdle(idleSince)))
	}
	held, past := st.runs.snapshot()
	for _, result := range past.results() {
		runs = append(runs, report.LiveRun{Result: result, Gone: true})
	}
	for _, h := range held {
		runs = append(runs, liveRun(h.result(), h.stub, h.open, h.used.Before(idleSince)))
	}
	return runs
}

func (st *state) sharedIsIdle(since time.Time) bool { return st.used.Load() < since.UnixNano() }

// liveRun adds a result's transcript. While its loop is at work, it sets aside
// the findings that the next request could put right.
func liveRun(result report.Result, played *engine.Engine, open, idle bool) report.LiveRun {
	result.Transcript, result.Keys = played.Transcript(), played.Keys()
	live := report.LiveRun{Result: result, Open: open, Idle: idle}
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
