package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
)

func init() {
	register(newRulesCommand)
	register(newScenariosCommand)
	register(newVersionCommand)
}

type ruleLine struct {
	ID      string      `json:"id"`
	Summary string      `json:"summary"`
	Why     string      `json:"why"`
	Fix     string      `json:"fix"`
	Cause   rules.Cause `json:"cause"`
}

func newRulesCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use:     "rules [ID]",
		Short:   "List the rules, or explain one",
		Example: "  steptwo rules\n  steptwo rules unanswered-call",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			listed := rules.All()
			if len(args) == 1 {
				rule, err := rules.Lookup(args[0])
				if err != nil {
					return err
				} else if !format.json {
					return rule.Explain(cmd.OutOrStdout())
				}
				listed = []*rules.Rule{rule}
			}
			lines := make([]ruleLine, len(listed))
			for i, rule := range listed {
				lines[i] = ruleLine{rule.ID, rule.Summary, rule.Why, rule.Fix, rule.Cause}
			}
			if format.json {
				return printLines(cmd, lines...)
			}
			table := newTable(cmd)
			fmt.Fprintln(table, "RULE\tTHE LOOP…")
			for _, line := range lines {
				fmt.Fprintf(table, "%s\t%s\n", line.ID, line.Summary)
			}
			return table.Flush()
		},
	}
	format.add(cmd)
	return cmd
}

func newTable(cmd *cobra.Command) *tabwriter.Writer {
	return tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
}

type scenarioLine struct {
	Name  string `json:"name"`
	Suite string `json:"suite"`
	Why   string `json:"why"`
	// OptIn marks a scenario that its suite leaves out.
	OptIn bool `json:"opt_in,omitempty"`
}

func newScenariosCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use:     "scenarios [NAME]",
		Short:   "List the built-in scenarios, or print one as YAML",
		Example: "  steptwo scenarios\n  steptwo scenarios interleaved > mine.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listScenarios(cmd, format, "")
			}
			scenario, err := scenarios.Named(args[0])
			if err != nil {
				return err
			} else if format.json {
				return listScenarios(cmd, format, scenario.Name)
			}
			text, err := scenarios.Marshal(scenario)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
	format.add(cmd)
	return cmd
}

// listScenarios lists the catalogue, or only the scenario with this name.
func listScenarios(cmd *cobra.Command, format listFormat, only string) error {
	var lines []scenarioLine
	for _, suite := range []string{scenarios.Core, scenarios.Faults, scenarios.Hosts} {
		members, err := scenarios.Catalogue(suite)
		if err != nil {
			return err
		}
		for _, s := range members {
			if only == "" || only == s.Name {
				lines = append(lines, scenarioLine{s.Name, suite, s.Why, s.OptIn})
			}
		}
	}
	if format.json {
		return printLines(cmd, lines...)
	}
	table := newTable(cmd)
	for i, line := range lines {
		if i == 0 || lines[i-1].Suite != line.Suite {
			fmt.Fprintln(table, line.Suite)
		}
		if line.OptIn {
			line.Why += " Played only by name."
		}
		fmt.Fprintf(table, "  %s\t%s\n", line.Name, line.Why)
	}
	return table.Flush()
}

// version is set by the linker in release archives.
var version string

func newVersionCommand() *cobra.Command {
	var format listFormat
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  steptwo version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if info, ok := debug.ReadBuildInfo(); ok && version == "" {
				version = info.Main.Version
			}
			if format.json {
				return printLines(cmd, map[string]string{"version": version, "go": runtime.Version(), "evidence": rules.EvidenceDate})
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "steptwo %s (%s, provider rules as of %s)\n", version, runtime.Version(), rules.EvidenceDate)
			return err
		},
	}
	format.add(cmd)
	return cmd
}
