package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/scenarios"
)

func init() { register(newScenariosCommand) }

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
	for _, suite := range []string{scenarios.Core, scenarios.Faults, scenarios.Hosts, scenarios.History} {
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
