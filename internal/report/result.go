package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Result is what became of one scenario, one checked file or one of a
// server's runs.
type Result struct {
	Name string
	// ID tells apart a server's runs, whose names may be the same.
	ID string
	// File is the path of a checked file, and otherwise empty. A file needs no
	// Name or Verdict: its findings are those of its Transcript's exchanges.
	File       string
	Verdict    stub.Verdict
	Transcript stub.Transcript
	// Output is what a child process wrote.
	Output   string
	Duration time.Duration
	// Err says why the job could not be done.
	Err error
	// Known marks a result that is expected to fail.
	Known bool
	// Keys are the credentials that its requests carried. No report shows them.
	Keys []string
	// Count, if set, is the number of a server's past runs that this result stands for.
	Count int

	// secrets is set by Scrubbed.
	secrets func() *secret.Scrubber
}

// A Status is a result's outcome, once its Err and Known are counted in.
type Status string

// The statuses.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Skipped Status = "skip"
	// Errored means that the job could not be done.
	Errored Status = "error"
	// KnownFailure is a failure that was expected, and does not fail the report.
	KnownFailure Status = "known"
	// Fixed is a known failure that passed. It fails the report, so that the
	// mark is removed before the bug can come back unseen.
	Fixed Status = "fixed"
)

const fixedMessage = "marked as a known failure, but it passes: remove the mark"

// Status sums the result up.
func (r *Result) Status() Status {
	failed := r.Verdict.Outcome == stub.Fail
	for i := 0; r.File != "" && !failed && i < len(r.Transcript); i++ {
		failed = r.Transcript[i].Failed()
	}
	switch {
	case r.Err != nil:
		return Errored
	case failed && r.Known:
		return KnownFailure
	case failed:
		return Failed
	case r.Verdict.Outcome == stub.Skip:
		return Skipped
	case r.Known:
		return Fixed
	}
	return Passed
}

func (r *Result) title() string { return cmp.Or(r.File, r.Name) }

// errorText is Err without the file's name, which reports give themselves.
func (r *Result) errorText() string {
	if r.File == "" {
		return r.Err.Error()
	}
	return strings.TrimPrefix(r.Err.Error(), r.File+": ")
}

// errorLine is Err, beginning with the result's name once.
func (r *Result) errorLine() string {
	if text := r.Err.Error(); r.File != "" && strings.HasPrefix(text, r.File+":") {
		return text
	}
	return r.title() + ": " + r.Err.Error()
}

// findings yields each finding with its line in the file, or 0.
func (r *Result) findings() iter.Seq2[wire.Finding, int] {
	return func(yield func(wire.Finding, int) bool) {
		if r.File == "" {
			for _, finding := range r.Verdict.Findings {
				if !yield(finding, 0) {
					return
				}
			}
			return
		}
		for i := range r.Transcript {
			for _, finding := range r.Transcript[i].Findings {
				if !yield(finding, r.Transcript[i].Line) {
					return
				}
			}
		}
	}
}

// cacheNotes gives the figures of the first few conversations that have any, and
// the reason for those without, if a share was demanded.
func (r *Result) cacheNotes() (notes []string) {
	const most = 4
	for _, report := range r.Verdict.Cache {
		if note := report.String(); (report.Unmeasured == "" || report.Least > 0) && !slices.Contains(notes, note) && len(notes) <= most {
			notes = append(notes, note)
		}
	}
	if len(notes) > most {
		notes[most] = "and others"
	}
	return notes
}

// place names a line of the result's file, or else the result.
func (r *Result) place(line int) string {
	if line > 0 {
		return r.title() + ":" + strconv.Itoa(line)
	}
	return r.title()
}

// apiOf is empty for an exchange that did not ask for a model's turn.
func apiOf(exchange *stub.Exchange) wire.API {
	if exchange.Request != nil {
		return exchange.Request.API
	}
	return exchange.API
}

// A Summary counts results.
type Summary struct {
	// Failed includes known failures that passed.
	Passed, Failed, Skipped, Known, Errors int
	// Files counts the results that are files, and Exchanges the requests for
	// a model's turn in them.
	Files, Exchanges int
	// Advice and Recorded count findings that do not fail: advice, and refusals
	// that a cassette itself recorded.
	Advice, Recorded int
}

func (s *Summary) add(status Status, n int) {
	switch status {
	case Passed:
		s.Passed += n
	case Failed, Fixed:
		s.Failed += n
	case Skipped:
		s.Skipped += n
	case KnownFailure:
		s.Known += n
	case Errored:
		s.Errors += n
	}
}

// Add counts a result.
func (s *Summary) Add(r *Result) {
	s.add(r.Status(), max(1, r.Count))
	if r.File != "" {
		s.Files++
		kept := 0
		for i := range r.Transcript {
			if apiOf(&r.Transcript[i]) != "" {
				kept++
			}
		}
		// A long file's transcript leaves out exchanges that have no findings.
		s.Exchanges += max(kept, r.Verdict.Requests)
	}
	for finding := range r.findings() {
		switch {
		case finding.Fails:
		case finding.Class == wire.Advice:
			s.Advice++
		default:
			s.Recorded++
		}
	}
}

// Total is the number of results.
func (s Summary) Total() int { return s.Passed + s.Failed + s.Skipped + s.Known + s.Errors }

func (s Summary) vacuous() bool { return s.Total() == s.Skipped }

// ExitStatus is 2 if a job could not be done, 1 if a result failed or none
// was judged, and otherwise 0.
func (s Summary) ExitStatus() int {
	switch {
	case s.Errors > 0:
		return 2
	case s.Failed > 0 || s.vacuous():
		return 1
	}
	return 0
}

// String gives the counts in one line.
func (s Summary) String() string {
	subject := rules.Count(s.Total(), "scenario")
	if s.Files > 0 {
		subject = rules.Count(s.Total(), "file") + ", " + rules.Count(s.Exchanges, "exchange")
	}
	var counts []string
	count := func(n int, text string) {
		if n > 0 {
			counts = append(counts, text)
		}
	}
	count(s.Failed, fmt.Sprint(s.Failed, " failed"))
	count(s.Errors, rules.Count(s.Errors, "error"))
	count(s.Passed, fmt.Sprint(s.Passed, " passed"))
	count(s.Known, rules.Count(s.Known, "known failure"))
	count(s.Skipped, fmt.Sprint(s.Skipped, " skipped"))
	count(s.Advice, fmt.Sprint(s.Advice, " advice"))
	count(s.Recorded, rules.Count(s.Recorded, "recorded refusal"))
	if s.vacuous() {
		counts = append(counts, "nothing was tested")
	}
	return subject + ": " + strings.Join(counts, ", ")
}
