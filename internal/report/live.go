package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// LivePolicy returns the Content-Security-Policy header for [LivePage].
func LivePolicy() string { return policy("'self'") + "; frame-ancestors 'none'" }

// LivePage writes the page with no results in it, so it needs no token to be
// served. Each second it fetches dataURL, relative to itself, which must answer
// with [LiveData]. It sends its cookies and, from a fragment "#token=…" or
// its form, a bearer token. It honours an ETag.
func LivePage(w io.Writer, dataURL string) error {
	out := bufio.NewWriter(w)
	writeHead(out, "'self'")
	fmt.Fprintf(out, "<div id=\"live\" hidden data-url=\"%s\"></div>\n", html.EscapeString(dataURL))
	writeFoot(out)
	return out.Flush()
}

// liveSteps bounds the steps of a run that each poll carries, beside those with findings.
const liveSteps = 200

// Only a run that is under way has these statuses, and only on the live page.
const (
	waiting Status = "waiting"
	running Status = "running"
	idle    Status = "idle"
)

// Live is a server as it stands.
type Live struct {
	Runs []LiveRun `json:"-"`
	// Started and Reset tell a page that what it was showing is gone.
	Started time.Time `json:"started"`
	Reset   time.Time `json:"reset,omitzero"`
	// Scripts names the first few of what the bare URL plays, and More counts the rest.
	Scripts []string `json:"scripts,omitempty"`
	More    int      `json:"more,omitempty"`
	// Problems says why files cannot be read.
	Problems []string `json:"problems,omitempty"`
}

// A LiveRun is a result that may still change.
type LiveRun struct {
	Result
	// Open is set until the loop is known to have ended. Pending then holds what
	// would be found if it ended now, and the verdict only what stands regardless.
	Open    bool
	Pending []wire.Finding
	// Idle is set when an open run has had no request for a while.
	Idle bool
	// Gone is set when only the verdict is left.
	Gone bool
}

func (r *LiveRun) status() Status {
	status := r.Status()
	certain := slices.ContainsFunc(r.Verdict.Findings, func(f wire.Finding) bool { return f.Fails })
	switch {
	case !r.Open || certain || status == Passed || status == Skipped:
		return status
	case r.Verdict.Requests == 0:
		return waiting
	case r.Idle:
		return idle
	}
	return running
}

func (r *LiveRun) detail() *detail {
	scrubbed := r.Scrubbed()
	d := detailOf(&scrubbed, liveSteps)
	if d.Gone = r.Gone; r.status() == running || r.status() == idle {
		d.Note = ""
	}
	if len(r.Pending) > 0 {
		d.Pending = engine.ScrubFindings(r.Pending, scrubbed.secrets().Scrub)
	}
	return d
}

// LiveData writes the JSON that [LivePage] shows. Its form is private to the page.
func LiveData(w io.Writer, live Live) error {
	index, details, counts := pageIndex{Rows: []pageRow{}}, []*detail{}, map[Status]int{}
	for i := range live.Runs {
		r := &live.Runs[i]
		row := rowOf(&r.Result)
		row.Status, row.Runs = r.status(), r.Count
		counts[row.Status] += max(1, r.Count)
		index.Rows, details = append(index.Rows, row), append(details, r.detail())
	}
	index.Summary = liveSummary(counts)
	return json.NewEncoder(w).Encode(struct {
		pageIndex
		Live
		Details []*detail `json:"details"`
	}{index, live, details})
}

func liveSummary(counts map[Status]int) string {
	var parts []string
	total := 0
	count := func(n int, text string) {
		if total += n; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", text))
		}
	}
	count(counts[Failed]+counts[Fixed]+counts[Errored], "failed")
	count(counts[running], "running")
	count(counts[idle], "idle")
	count(counts[waiting], "waiting")
	count(counts[Passed], "passed")
	count(counts[KnownFailure], "known to fail")
	count(counts[Skipped], "skipped")
	if total == 0 {
		return "waiting"
	}
	return rules.Count(total, "run") + ": " + strings.Join(parts, ", ")
}
