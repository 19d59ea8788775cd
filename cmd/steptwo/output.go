package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/textfile"
)

// fileFormats each have a flag that writes a report to a file.
var fileFormats = [...]struct {
	flag   string
	format report.Format
}{{"json-file", report.JSON}, {"junit", report.JUnit}, {"html", report.HTML}}

// outputFlags say which reports are written, and where.
type outputFlags struct {
	format string
	files  [len(fileFormats)]string
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "text", "report on stdout in this `FORMAT`: text, json, junit, github or html")
	for i, file := range fileFormats {
		cmd.Flags().StringVar(&f.files[i], file.flag, "", fmt.Sprintf("also write a report in the %s format to `FILE`", file.format))
		markPath(cmd, file.flag, written)
	}
}

// reports is a report.Writer that owns its files.
type reports struct {
	*report.Writer
	files []*textfile.Draft
}

// open starts the reports, so that a bad format or path fails before any work.
// Earlier reports stay as they are until finish.
func (f *outputFlags) open(cmd *cobra.Command) (*reports, error) {
	format, err := report.ParseFormat(f.format)
	if err != nil {
		return nil, err
	}
	r := &reports{}
	stdout := cmd.OutOrStdout()
	outputs := []report.Output{{Format: format, To: stdout, Color: report.UseColor(stdout), Errors: cmd.ErrOrStderr()}}
	for i, path := range f.files {
		if path == "" {
			continue
		}
		if first := slices.Index(f.files[:], path); first < i {
			return nil, fmt.Errorf("--%s and --%s both name %s", fileFormats[first].flag, fileFormats[i].flag, path)
		}
		target, err := textfile.Inspect(path, reportFile)
		if err == nil {
			err = target.Probe()
		}
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", fileFormats[i].flag, err)
		}
		file := target.Draft()
		r.files = append(r.files, file)
		outputs = append(outputs, report.Output{Format: fileFormats[i].format, To: file, Errors: cmd.ErrOrStderr()})
	}
	r.Writer = report.New(outputs...)
	return r, nil
}

// reportFile is a report by steptwo, in any of fileFormats.
var reportFile = textfile.Kind{Name: "a report by steptwo", Holds: func(r io.Reader) bool {
	const (
		inJSON  = `\{"scenario":".*","outcome":|\{"file":".*","index":`
		inJUnit = `<\?xml .*\s*<testsuites name="steptwo"`
		inHTML  = `<!doctype html>(?s:.*)require-trusted-types-for(?s:.*)<title>steptwo</title>`
	)
	start, _ := io.ReadAll(io.LimitReader(textfile.NewReader(r), 8<<10))
	return regexp.MustCompile(`\A\s*(?:` + inJSON + `|` + inJUnit + `|` + inHTML + `|\z)`).Match(start)
}}

// finish completes the reports, and returns what a command should: stopped if
// it is not nil, else the error that stands for the results' exit status.
func (r *reports) finish(stopped error) error {
	err, whole := stopped, false
	if stopped == nil || r.Summary().Total() > 0 {
		unwritten := r.Close()
		err, whole = errors.Join(err, unwritten), unwritten == nil
	}
	for _, file := range r.files {
		if whole {
			err = errors.Join(err, file.Commit())
		}
		file.Discard()
	}
	if err != nil {
		return err
	}
	return [...]error{exitPassed: nil, exitFailed: errFailed, exitUnable: errUnable}[r.Summary().ExitStatus()]
}
