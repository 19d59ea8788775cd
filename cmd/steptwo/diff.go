package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/diff"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/internal/textfile"
)

func init() { register(newDiffCommand) }

func newDiffCommand() *cobra.Command {
	var (
		format listFormat
		git    bool
	)
	cmd := &cobra.Command{
		Use:   "diff [flags] OLD NEW",
		Short: "Compare two cassettes as conversations",
		Long: `Show what changed between two cassettes of any format: prompts, tools, settings, calls, results
and replies. Each change is shown once, however many requests repeat it. Ids, signatures, usage,
headers and timing are left out. The exit status is 0 if nothing changed, and 1 otherwise.

To have git diff use it:

  git config diff.steptwo.command 'steptwo diff --git --'
  echo 'testdata/cassettes/** diff=steptwo' >> .gitattributes`,
		Example: "  steptwo diff testdata/weather.yaml testdata/weather.yaml.failed",
		RunE: func(cmd *cobra.Command, args []string) error {
			if git {
				return diffForGit(cmd, args)
			}
			if len(args) != 2 || args[0] == stdinPath && args[1] == stdinPath {
				return errors.New("give two cassettes, as in `steptwo diff old.yaml new.yaml`")
			}
			old, now := side{args[0], args[0]}, side{args[1], args[1]}
			hunks, err := compareFiles(cmd.InOrStdin(), old, now)
			switch {
			case err != nil || len(hunks) == 0:
				return err
			case format.json:
				err = printLines(cmd, hunks...)
			default:
				err = printHunks(cmd.OutOrStdout(), old, now, hunks, "")
			}
			if err != nil {
				return err
			}
			return errFailed
		},
	}
	cmd.Flags().BoolVar(&git, "git", false, "take the arguments that git gives a diff driver, and exit with 0")
	format.add(cmd)
	return cmd
}

// A side is a file to compare, and what to call it.
type side struct{ path, name string }

// noFile is how git, on any system, names the side that a new or deleted file lacks.
const noFile = "/dev/null"

// diffForGit never fails over a file, since git would then show none of the rest.
func diffForGit(cmd *cobra.Command, args []string) error {
	// Git gives the path, then a file, a hash and a mode for each side. A rename adds the new path and a header.
	switch len(args) {
	case 1:
		fmt.Fprintln(cmd.OutOrStdout(), "* Unmerged path", phrase.Printable(args[0]))
		return nil
	case 7:
		args = append(args, args[0])
	case 8, 9:
	default:
		return errors.New("--git takes the arguments that git gives a diff driver; see `steptwo diff --help`")
	}
	old, now := side{args[1], "a/" + args[0]}, side{args[4], "b/" + args[7]}
	for _, s := range []*side{&old, &now} {
		switch s.path {
		case noFile:
			s.name = noFile
		case stdinPath:
			s.path = "./" + stdinPath
		}
	}
	hunks, err := compareFiles(nil, old, now)
	var remark string
	if err != nil {
		remark = "cannot be compared, so see `git diff --no-ext-diff`: " + secret.Scrub(err.Error())
	} else if len(hunks) == 0 {
		remark = "the conversations are the same"
	}
	return printHunks(cmd.OutOrStdout(), old, now, hunks, remark)
}

func compareFiles(stdin io.Reader, old, now side) ([]diff.Hunk, error) {
	var (
		sides    = [2]side{old, now}
		contents [2]*io.SectionReader
		values   [2]map[string]string
		outlines = [2]*diff.Outline{diff.NewOutline(), diff.NewOutline()}
		errs     [2]error
		group    sync.WaitGroup
	)
	for i, s := range sides {
		var done func()
		if contents[i], done, errs[i] = s.open(stdin); contents[i] != nil {
			defer done()
			values[i] = valuesOf(s.name, contents[i])
		}
	}
	// The old file is read as if it had been recorded where the new one was.
	moved := map[string]string{}
	maps.Copy(moved, values[0])
	maps.Copy(moved, values[1])
	for i, s := range sides {
		if contents[i] == nil {
			continue
		}
		group.Go(func() {
			errs[i] = scanQuotable(s.name, contents[i], func() error {
				outlines[i] = diff.NewOutline()
				return nil
			}, func(in cassettes.Interaction, _ []cassettes.Secret) error {
				one := cassettes.Cassette{Values: values[i], Interactions: []cassettes.Interaction{in}}
				outlines[i].Add(&one.With(moved).Interactions[0])
				return nil
			})
		})
	}
	group.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return diff.Compare(outlines[0], outlines[1]), nil
}

// open returns no content for the side that a new or deleted file lacks.
func (s side) open(stdin io.Reader) (content *io.SectionReader, done func(), err error) {
	if s.path == noFile {
		return nil, nil, nil
	}
	source, done := stdin, func() {}
	if s.path != stdinPath {
		file, err := os.Open(s.path)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", s.name, errors.Unwrap(err))
		}
		source, done = file, func() { _ = file.Close() }
	}
	if content, err = textfile.Rereadable(source, cassettes.MaxFileSize); err != nil {
		done()
		return nil, nil, err
	}
	return content, done, nil
}

// valuesOf reads only the start of a cassette. Its faults are left to the reading that follows.
func valuesOf(name string, content *io.SectionReader) map[string]string {
	if start, _ := cassettes.Scan(name, content, content.Size(), func(cassettes.Interaction) error { return io.EOF }); start != nil {
		return start.Values
	}
	return nil
}

func printHunks(w io.Writer, old, now side, hunks []diff.Hunk, remark string) error {
	// Git's pager shows colours, though it is no terminal.
	color := report.UseColor(w) || os.Getenv("GIT_PAGER_IN_USE") != "" && report.ColorWanted()
	out := bufio.NewWriter(w)
	line := func(style, text string) {
		if text = phrase.Printable(text); color && style != "" {
			text = "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		fmt.Fprintln(out, text)
	}
	line("1", "--- "+old.name)
	line("1", "+++ "+now.name)
	if remark != "" {
		line("", remark)
	}
	styles := map[byte]string{'-': "31", '+': "32"}
	for _, h := range hunks {
		place := fmt.Sprintf("conversation %d, step %d", h.Conversation, h.Step)
		if h.Conversation == 0 {
			place = "other requests"
		} else if h.Step == 0 {
			place = fmt.Sprintf("conversation %d", h.Conversation)
		}
		if h.Repeats > 0 {
			place += " and " + rules.Count(h.Repeats, "other place")
		}
		line("36", "@@ "+place+": "+h.Subject+" @@")
		for _, text := range h.Lines {
			line(styles[text[0]], strings.ReplaceAll(text, "\t", "    "))
		}
	}
	return out.Flush()
}
