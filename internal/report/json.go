package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

type scenarioLine struct {
	Scenario string             `json:"scenario"`
	Outcome  stub.Outcome       `json:"outcome"`
	Findings []wire.Finding     `json:"findings"`
	Omitted  int                `json:"omitted,omitempty"`
	Reason   string             `json:"reason,omitempty"`
	Unlock   string             `json:"unlock,omitempty"`
	Known    bool               `json:"known,omitempty"`
	Error    string             `json:"error,omitempty"`
	Requests int                `json:"requests"`
	Seconds  float64            `json:"seconds"`
	Output   string             `json:"output,omitempty"`
	Cache    []wire.CacheReport `json:"cache,omitempty"`
}

type exchangeLine struct {
	File     string            `json:"file"`
	Index    int               `json:"index"`
	API      wire.API          `json:"api"`
	Status   int               `json:"status"`
	Calls    int               `json:"calls"`
	Findings []recordedFinding `json:"findings"`
	Fails    bool              `json:"fails"`
	Line     int               `json:"line,omitempty"`
	Provider wire.Provider     `json:"provider,omitempty"`
	Known    bool              `json:"known,omitempty"`
	// Tokens is this exchange's use of the cache. Cache is on the last of a conversation.
	Tokens wire.Usage        `json:"tokens,omitzero"`
	Cache  *wire.CacheReport `json:"cache,omitempty"`
}

// A recordedFinding leaves it to its line to say what fails, since that alone
// depends on the recorded status.
type recordedFinding struct {
	wire.Finding
	Fails bool `json:"fails,omitzero"`
}

// A jsonRenderer writes a line for each scenario, or each generation exchange of a file.
type jsonRenderer struct {
	out    *bufio.Writer
	errors io.Writer
	err    error
}

func (j *jsonRenderer) add(r *Result) {
	if r.File == "" {
		j.write(scenarioLineOf(r))
		return
	}
	if r.Err != nil {
		fmt.Fprintln(j.errors, printableLines(r.errorLine(), "  "))
	}
	if r.Status() == Fixed {
		fmt.Fprintf(j.errors, "%s: %s\n", phrase.Printable(r.File), fixedMessage)
	}
	last := map[int]int{}
	for i := range r.Transcript {
		last[r.Transcript[i].Conversation] = i
	}
	reports := map[int]*wire.CacheReport{}
	for i, report := range r.Verdict.Cache {
		if at, ok := last[report.Conversation]; ok {
			reports[at] = &r.Verdict.Cache[i]
		}
	}
	for i := range r.Transcript {
		exchange := &r.Transcript[i]
		line := exchangeLine{
			File: r.File, Index: exchange.Index, API: apiOf(exchange), Status: exchange.Status,
			Findings: []recordedFinding{}, Fails: exchange.Failed(), Line: exchange.Line, Provider: exchange.Provider, Known: r.Known,
			Tokens: exchange.Cache, Cache: reports[i],
		}
		for _, finding := range exchange.Findings {
			line.Findings = append(line.Findings, recordedFinding{Finding: finding})
		}
		if line.API == "" {
			// A credential in a call to another endpoint has no line to go in.
			for _, finding := range exchange.Findings {
				fmt.Fprintf(j.errors, "%s: %s\n", phrase.Printable(r.place(exchange.Line)), finding)
			}
			continue
		}
		if exchange.Turn != nil {
			line.Calls = exchange.Turn.Count(wire.KindCall)
		}
		j.write(&line)
	}
}

func scenarioLineOf(r *Result) *scenarioLine {
	line := &scenarioLine{
		Scenario: r.Name, Outcome: stub.Fail, Findings: neverNil(r.Verdict.Findings), Omitted: r.Verdict.Omitted,
		Reason: r.Verdict.Reason, Unlock: r.Verdict.Unlock, Known: r.Known, Requests: r.Verdict.Requests, Cache: r.Verdict.Cache, Seconds: float64(r.Duration.Milliseconds()) / 1000,
	}
	switch r.Status() {
	case Passed:
		line.Outcome = stub.Pass
	case Skipped:
		line.Outcome = stub.Skip
	case Fixed:
		line.Reason = fixedMessage
	case Errored:
		line.Error = r.Err.Error()
		fallthrough
	case Failed, KnownFailure:
		line.Output = tail(r.Output, outputLines)
	}
	return line
}

func (j *jsonRenderer) write(line any) {
	encoder := json.NewEncoder(j.out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil {
		j.err = err
	}
}

func (j *jsonRenderer) finish(Summary) error { return j.err }

func neverNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
