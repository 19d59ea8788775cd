package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/rules"
)

func init() { register(newRulesCommand) }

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
