package report

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
	"time"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skips int         `xml:"skipped,attr"`
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  *junitNote `xml:"system-out"`
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// A junitRenderer holds its cases, since their counts must come before them.
type junitRenderer struct {
	out   *bufio.Writer
	cases []junitCase
	time  time.Duration
	// counts are of cases, though one may stand for many runs.
	counts Summary
}

// xmlText removes the two printable characters that XML cannot hold.
var xmlText = strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD")

func (j *junitRenderer) add(r *Result) {
	j.time += r.Duration
	j.counts.add(r.Status(), 1)
	test := junitCase{Name: printable(r.title()), Class: "steptwo.run", File: printable(r.File), Time: seconds(r.Duration)}
	if r.File != "" {
		test.Class = "steptwo.check"
	}
	var failure junitNote
	failing, notes := []string{}, r.cacheNotes()
	for finding, line := range r.findings() {
		heading, body := describe(finding, r.Known)
		text := printable(r.place(line)) + ": " + heading + "\n" + body
		if !finding.Fails {
			notes = append(notes, text)
			continue
		}
		if failing = append(failing, text); len(failing) == 1 {
			failure.Type, failure.Message, test.Line = finding.Rule, finding.Rule+": "+printable(firstLine(finding.Message)), line
		}
	}
	failure.Text = xmlText.Replace(strings.Join(failing, "\n\n"))
	switch r.Status() {
	case Failed:
		test.Failure = &failure
	case Fixed:
		test.Failure = &junitNote{Message: fixedMessage}
	case Errored:
		test.Error = &junitNote{Message: printable(r.errorText()), Text: failure.Text}
	case Skipped:
		test.Skipped = &junitNote{Message: printable(r.Verdict.Reason)}
	case KnownFailure:
		test.Skipped = &junitNote{Message: strings.TrimSuffix("known failure: "+failure.Message, ": "), Text: failure.Text}
	}
	if output := tail(r.Output, outputLines); output != "" && cmp.Or(test.Failure, test.Error) != nil {
		notes = append(notes, output)
	}
	if len(notes) > 0 {
		test.Output = &junitNote{Text: xmlText.Replace(strings.Join(notes, "\n\n"))}
	}
	j.cases = append(j.cases, test)
}

func (j *junitRenderer) finish(summary Summary) error {
	counts := junitCounts{"steptwo", j.counts.Total(), j.counts.Failed, j.counts.Errors, seconds(j.time)}
	if summary.vacuous() {
		// A dashboard would otherwise show green for a job that exits with 1.
		counts.Tests, counts.Failures = counts.Tests+1, 1
		j.cases = append(j.cases, junitCase{Name: "anything tested", Class: "steptwo", Time: seconds(0), Failure: &junitNote{Message: summary.String()}})
	}
	fmt.Fprint(j.out, xml.Header)
	encoder := xml.NewEncoder(j.out)
	encoder.Indent("", "  ")
	err := encoder.Encode(junitSuites{junitCounts: counts, Suite: junitSuite{counts, j.counts.Skipped + j.counts.Known, j.cases}})
	fmt.Fprintln(j.out)
	return err
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
