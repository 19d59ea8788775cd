package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/report"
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
	files []*os.File
}

// open starts the reports, so that a bad format or path fails before any work.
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
		if holdsOtherData(path) {
			return nil, fmt.Errorf("--%s would overwrite %s, which is not a report", fileFormats[i].flag, path)
		}
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // Create reports what is wrong.
		file, err := os.Create(path)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", fileFormats[i].flag, err)
		}
		r.files = append(r.files, file)
		outputs = append(outputs, report.Output{Format: fileFormats[i].format, To: file, Errors: cmd.ErrOrStderr()})
	}
	r.Writer = report.New(outputs...)
	return r, nil
}

// holdsOtherData guards against a forgotten file name, with which the flag
// takes the first cassette for its value.
func holdsOtherData(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	return !slices.ContainsFunc([]string{"<", `{"scenario":`, `{"file":`}, func(mark string) bool { return strings.HasPrefix(string(start), mark) })
}

// finish completes the reports, and returns what a command should: stopped if
// it is not nil, else the error that stands for the results' exit status.
func (r *reports) finish(stopped error) error {
	err := stopped
	if stopped == nil || r.Summary().Total() > 0 {
		err = errors.Join(err, r.Close())
	}
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return err
	}
	return [...]error{exitPassed: nil, exitFailed: errFailed, exitUnable: errUnable}[r.Summary().ExitStatus()]
}

// listFormat is the --format of commands that print text or JSON Lines.
type listFormat struct{ json bool }

func (f *listFormat) add(cmd *cobra.Command) { cmd.Flags().Var(f, "format", "text or json") }

func (f *listFormat) Type() string { return "FORMAT" }

func (f *listFormat) String() string {
	if f.json {
		return "json"
	}
	return "text"
}

func (f *listFormat) Set(name string) error {
	if f.json = strings.EqualFold(name, "json"); !f.json && !strings.EqualFold(name, "text") {
		return errors.New("want text or json")
	}
	return nil
}

// printLines writes each value as a line of JSON.
func printLines[T any](cmd *cobra.Command, values ...T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

func newTable(cmd *cobra.Command) *tabwriter.Writer {
	return tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
}

// shellWords writes words for a POSIX shell, and quotes only those that need it.
func shellWords(words ...string) string {
	plain := regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plain.MatchString(word) {
			quoted[i] = phrase.ShellQuote(word)
		}
	}
	return strings.Join(quoted, " ")
}
