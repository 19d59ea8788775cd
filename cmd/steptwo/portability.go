package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

func init() { register(newPortability) }

type portabilityFlags struct {
	providers []string
	from      string
	format    listFormat
}

func newPortability() *cobra.Command {
	var f portabilityFlags
	cmd := &cobra.Command{
		Use:   "portability [flags] PATH...",
		Short: "Show how each tool would fare with each provider",
		Long: `Read the tools in definitions, requests, transcripts and cassettes, and show which
providers would refuse each one, and which of its keywords they take without enforcing.
For cassettes it also counts the model's calls that broke the schema.

The exit status is 1 if a provider in the table would refuse a tool.`,
		Example: `  steptwo portability tools.json
  steptwo portability --provider anthropic,gemini testdata/`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.providers, "provider", nil, "show this `PROVIDER` (repeatable; default: the owner of each API)")
	flags.StringVar(&f.from, "from", "", "read the input as this `API` (default: tell from the content)")
	f.format.add(cmd)
	return cmd
}

func (f *portabilityFlags) run(cmd *cobra.Command, paths []string) error {
	var survey convert.Survey
	for _, path := range paths {
		if err := f.read(cmd, &survey, path); err != nil {
			return err
		}
	}
	var providers []wire.Provider
	for _, name := range f.providers {
		providers = append(providers, wire.Provider(name))
	}
	rows, err := survey.Table(providers...)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return errors.New("found no function tools")
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if f.format.json {
		for _, row := range rows {
			_ = json.NewEncoder(out).Encode(row) // Flush reports a failure to write
		}
	} else {
		writeTable(out, rows)
		writeReasons(out, rows)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, row := range rows {
		if slices.ContainsFunc(row.Providers, func(r convert.Reception) bool { return len(r.Refused) > 0 }) {
			return errFailed
		}
	}
	return nil
}

func (f *portabilityFlags) read(cmd *cobra.Command, survey *convert.Survey, path string) error {
	add := func(path string) error {
		in, name, err := openInput(cmd, path)
		if err != nil {
			return err
		}
		defer in.Close()
		return survey.Add(in, name, wire.API(f.from))
	}
	files, isFolder := folder.Source{Path: path, Kind: folder.Cassette}.Files()
	if !isFolder || path == "-" {
		return add(path)
	}
	for _, file := range files {
		if file.Err != nil {
			return file.Err
		}
		// A folder may hold other data too.
		if err := add(file.Path); err != nil && !errors.Is(err, convert.ErrUnknownInput) {
			return err
		}
	}
	return nil
}

func rowName(row *convert.Portability) string {
	name := phrase.Printable(cmp.Or(row.Tool, "(all together)"))
	if row.Strict {
		name += " (strict)"
	}
	return name
}

func writeTable(w io.Writer, rows []convert.Portability) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	called := slices.ContainsFunc(rows, func(row convert.Portability) bool { return row.Calls > 0 })
	cells := []string{"tool"}
	for _, r := range rows[0].Providers {
		cells = append(cells, string(r.Provider))
	}
	if called {
		cells = append(cells, "invalid calls")
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
	for _, row := range rows {
		cells = []string{rowName(&row)}
		for _, r := range row.Providers {
			cells = append(cells, summaryOf(&r))
		}
		if called {
			cells = append(cells, fmt.Sprintf("%d of %d", row.Invalid, row.Calls))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
}

func summaryOf(r *convert.Reception) string {
	switch {
	case len(r.Refused) > 0:
		return "REFUSED"
	case len(r.Doubtful) > 0:
		return "doubtful"
	case len(r.Unenforced) > 0:
		return "validate"
	case len(r.Unknown) > 0:
		return "unknown"
	}
	return "ok"
}

// writeReasons explains each cell that is not ok, naming together the providers that agree.
func writeReasons(w io.Writer, rows []convert.Portability) {
	for _, row := range rows {
		var reasons []string
		providers := map[string][]string{}
		add := func(r *convert.Reception, label string, texts ...string) {
			for _, text := range texts {
				if reason := label + ": " + text; text != "" {
					if providers[reason] == nil {
						reasons = append(reasons, reason)
					}
					providers[reason] = append(providers[reason], string(r.Provider))
				}
			}
		}
		for _, r := range row.Providers {
			add(&r, "refused", r.Refused...)
			add(&r, "doubtful", r.Doubtful...)
			add(&r, "not enforced", strings.Join(r.Unenforced, ", "))
			add(&r, "no evidence on", strings.Join(r.Unknown, ", "))
		}
		if len(reasons) > 0 || row.Invalid > 0 {
			fmt.Fprintf(w, "\n%s\n", rowName(&row))
		}
		for _, reason := range reasons {
			fmt.Fprintf(w, "  %s: %s\n", strings.Join(providers[reason], ", "), phrase.Printable(reason))
		}
		if row.Invalid > 0 {
			fmt.Fprintf(w, "  first invalid call: %s\n", phrase.Printable(row.FirstInvalid))
		}
	}
}
