package main

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/phrase"
)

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
