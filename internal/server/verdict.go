package server

import (
	"slices"

	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// sharedName is the shared stub's name in reports.
const sharedName = "server"

// maxFailures bounds the failed runs that are remembered by name, and
// maxFindings the findings of a report.
const (
	maxFailures = 100
	maxFindings = 500
)

// A tally is what remains of the runs that are no longer held. Its lists only
// grow, so a copy stays true.
type tally struct {
	counts            report.Summary
	requests, evicted int
	failures          []report.Result
	// unnamed counts further failures, and samples holds one finding of each of their rules.
	unnamed int
	samples []wire.Finding
}

func (t *tally) add(result report.Result) {
	t.counts.Add(&result)
	t.requests += result.Verdict.Requests
	if fails(&result) {
		t.keep(result)
	}
}

func (t *tally) keep(failure report.Result) {
	if len(t.failures) < maxFailures {
		t.failures = append(t.failures, failure)
		return
	}
	t.unnamed++
	for _, finding := range failure.Verdict.Findings {
		if finding.Fails && !slices.ContainsFunc(t.samples, func(f wire.Finding) bool { return f.Rule == finding.Rule }) {
			t.samples = append(t.samples, finding)
		}
	}
}

func fails(result *report.Result) bool {
	status := result.Status()
	return status == report.Failed || status == report.Fixed
}

// results returns the named failures, and then one result for the other runs of each outcome.
func (t *tally) results() []report.Result {
	results := slices.Clone(t.failures)
	sum := func(id string, n int, verdict stub.Verdict) {
		if n > 0 {
			results = append(results, report.Result{Name: rules.Count(n, "other run"), ID: id, Count: n, Verdict: verdict, Known: id == "known"})
		}
	}
	sum("failed", t.unnamed, stub.Verdict{Outcome: stub.Fail, Findings: t.samples})
	sum("passed", t.counts.Passed, stub.Verdict{Outcome: stub.Pass})
	sum("known", t.counts.Known, stub.Verdict{Outcome: stub.Fail})
	sum("skipped", t.counts.Skipped, stub.Verdict{Outcome: stub.Skip, Reason: "no scenario applied to the loop"})
	return results
}

// sharedVerdict judges the shared stub. ok is false if it has no part in the
// overall verdict, because the tests used runs of their own.
func (st *state) sharedVerdict(hasRuns bool) (verdict stub.Verdict, ok bool) {
	verdict = st.shared.Verdict(rules.Ending{})
	unused := len(verdict.Findings) == 1 && verdict.Findings[0].Rule == rules.NoRequest.ID
	return verdict, !hasRuns || !unused
}

// Results returns the verdicts that make up the overall one: the shared
// stub's, then those of runs that are gone, then those of runs that are held.
func (s *Server) Results() []report.Result {
	results, _ := s.state.Load().judge(true)
	return results
}

// runCounts counts every run since the last reset.
type runCounts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Known   int `json:"known"`
	Held    int `json:"held"`
	Evicted int `json:"evicted"`
}

// overall is the verdict of the whole server.
type overall struct {
	Outcome  stub.Outcome `json:"outcome"`
	Reason   string       `json:"reason,omitempty"`
	Requests int          `json:"requests"`
	Findings []runFinding `json:"findings"`
	Omitted  int          `json:"omitted,omitempty"`
	Runs     runCounts    `json:"runs"`
	Problems []string     `json:"problems"`
}

type runFinding struct {
	wire.Finding
	Run string `json:"run,omitempty"`
}

func (st *state) judge(transcripts bool) (results []report.Result, all overall) {
	held, past := st.runs.snapshot()
	verdict, counted := st.sharedVerdict(len(held)+past.counts.Total() > 0)
	if counted {
		results = append(results, report.Result{Name: sharedName, Verdict: verdict})
		if transcripts {
			results[0].Transcript, results[0].Keys = st.shared.Transcript(), st.shared.Keys()
		}
	}
	results = append(results, past.results()...)
	all.Requests = verdict.Requests + past.requests
	counts := past.counts
	for _, h := range held {
		result := h.result()
		if transcripts {
			result.Transcript, result.Keys = h.stub.Transcript(), h.stub.Keys()
		}
		counts.Add(&result)
		all.Requests += result.Verdict.Requests
		results = append(results, result)
	}
	all.Runs = runCounts{counts.Passed, counts.Failed, counts.Skipped, counts.Known, len(held), past.evicted}
	all.conclude(results, counted)
	return results, all
}

// conclude agrees with the exit status that the same results give.
func (all *overall) conclude(results []report.Result, sharedFirst bool) {
	var summary report.Summary
	seen := map[string]bool{}
	for i := range results {
		result := &results[i]
		summary.Add(result)
		if result.Status() == report.Fixed {
			all.Reason = "run " + result.Name + " was meant to fail, but it passed"
		}
		if result.Known {
			continue
		}
		all.Omitted += result.Verdict.Omitted
		for _, finding := range result.Verdict.Findings {
			if len(all.Findings) >= maxFindings && (seen[finding.Rule] || !finding.Fails) {
				all.Omitted++
				continue
			}
			seen[finding.Rule] = seen[finding.Rule] || finding.Fails
			listed := runFinding{finding, result.Name}
			if i == 0 && sharedFirst {
				listed.Run = ""
			}
			all.Findings = append(all.Findings, listed)
		}
	}
	if all.Outcome = stub.Pass; summary.ExitStatus() != 0 {
		all.Outcome = stub.Fail
	}
	if summary.Skipped == summary.Total() {
		all.Reason = "every scenario was skipped, so nothing was tested: " + results[0].Verdict.Reason
	}
}
