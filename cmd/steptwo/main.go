// Steptwo tests LLM agent loops: it plays a model's turn to a loop in any
// language, and judges the request that comes back. Run "steptwo help".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
)

// The exit statuses.
const (
	exitPassed = 0
	exitFailed = 1 // failing findings
	exitUnable = 2 // could not do the job
)

// A command returns one of these when it has already said what is wrong. Any
// other error is printed, and means exitUnable.
var (
	errFailed = errors.New("failing findings")
	errUnable = errors.New("could not do the job")
)

// subcommands are built on demand, so that each root has its own flags.
var subcommands []func() *cobra.Command

// register adds a subcommand. Each file calls it from init.
func register(build func() *cobra.Command) { subcommands = append(subcommands, build) }

func main() { os.Exit(execute(newRoot())) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "steptwo",
		Short: "Test LLM agent loops without a model",
		Long: `steptwo plays a model's turn to your agent loop and judges the request that comes back:
would the real provider accept it, and did the loop carry the turn forward whole?

Exit status: 0 passed, 1 failing findings, 2 could not do the job.`,
		Example: `  steptwo run --tool get_weather -- python agent.py
  steptwo check testdata/`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	config := root.PersistentFlags().String("config", "", "read default flags from this `FILE` (default: the nearest "+projectFileName+")")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Only commands that judge have a use for the file, or need it to be sound.
		if cmd.Flags().Lookup("allow") == nil {
			return nil
		}
		p, err := loadProject(root, *config)
		if err != nil {
			return err
		}
		cmd.SetContext(context.WithValue(cmd.Context(), projectKey{}, p))
		return p.apply(cmd)
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, build := range subcommands {
		root.AddCommand(build())
	}
	return root
}

type projectKey struct{}

// projectOf returns the project of a command that has the rule flags.
func projectOf(cmd *cobra.Command) *project { return cmd.Context().Value(projectKey{}).(*project) }

// needArgs demands at least one argument, and says what is missing.
func needArgs(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give " + what)
		}
		return nil
	}
}

// execute runs the command line and returns its exit status.
func execute(root *cobra.Command) int {
	err := root.Execute()
	switch {
	case err == nil:
		return exitPassed
	case errors.Is(err, errFailed):
		return exitFailed
	case !errors.Is(err, errUnable):
		complain(root, err)
	}
	return exitUnable
}

// complain prints an error on stderr, on one line, scrubbed and safe for a terminal.
func complain(cmd *cobra.Command, err error) {
	oneLine := strings.NewReplacer("\n\n", ". ", "\n\t", " ", "\n", "; ").Replace(strings.TrimSpace(secret.Scrub(err.Error())))
	fmt.Fprintln(cmd.ErrOrStderr(), "steptwo:", phrase.Printable(oneLine))
}

// interruptible returns a context that ends on Ctrl-C, SIGTERM or SIGHUP.
// Commands that have nothing to clean up leave these signals alone.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	// A closed pipe then gives an error, and does not cut the cleaning up short.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
