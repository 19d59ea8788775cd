package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/used"
)

func init() { register(newUnusedCommand) }

func newUnusedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unused [PATH]... -- COMMAND [ARG]...",
		Short: "Run a test suite, and list the cassettes that no test used",
		Long: `Run COMMAND, and then list the cassettes under each PATH that it neither replayed nor recorded
through steptwo, in any language or process. The default PATH is the working folder.

The command's output goes to stderr, and the list to stdout. The exit status is 1 if the list is not empty.
Run the whole suite: the cassette of a test that is skipped counts as unused.`,
		Example: `  steptwo unused -- go test ./...
  steptwo unused tests/cassettes -- pytest`,
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 0 || dash == len(args) {
				return errors.New("give the command that runs the tests, as in `steptwo unused -- go test ./...`")
			}
			paths := args[:dash]
			if dash == 0 {
				paths = []string{"."}
			}
			return listUnused(cmd, paths, args[dash:])
		},
	}
}

func listUnused(cmd *cobra.Command, paths, argv []string) error {
	var files []folder.File
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return err
		}
		found, _ := folder.Source{Path: path, Kind: folder.Cassette}.Files()
		files = append(files, found...)
	}
	wasUsed, err := runAndTrack(cmd, argv)
	if err != nil {
		return err
	}
	all, unused := 0, 0
	for _, file := range files {
		if wasUsed(file.Path) {
			all++
			continue
		}
		data, err := file.Read()
		if err == nil {
			_, err = file.Parse(data)
		}
		if err == nil {
			all, unused = all+1, unused+1
			fmt.Fprintln(cmd.OutOrStdout(), phrase.Printable(file.Path))
		} else if !errors.Is(err, folder.ErrOtherKind) || !file.InFolder {
			complain(cmd, err)
		}
	}
	if all == 0 {
		return fmt.Errorf("there is no cassette in %s", shellWords(paths...))
	}
	if fmt.Fprintf(cmd.ErrOrStderr(), "%d of %s unused\n", unused, rules.Count(all, "cassette")); unused > 0 {
		return errFailed
	}
	return nil
}

func runAndTrack(cmd *cobra.Command, argv []string) (wasUsed func(string) bool, _ error) {
	// Its new name also keeps go test from answering out of its cache.
	list, err := os.CreateTemp("", "steptwo-used-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(list.Name())
	_ = list.Close()
	ctx, stop := interruptible(cmd)
	defer stop()
	exit := child.Attend(ctx, argv, append(os.Environ(), used.Env+"="+list.Name()), os.Stderr, term.IsTerminal(int(os.Stdin.Fd())))
	if _, unstarted := errors.AsType[*child.StartError](exit); unstarted {
		return nil, exit
	} else if exit != nil || interrupted(ctx) {
		return nil, errors.New("the command did not succeed, so some tests may not have run; nothing is listed")
	}
	return used.Read(list.Name())
}
