package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/steptwo/steptwo/internal/explore"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

func init() { register(newExplore) }

type explorer struct {
	runner
	explore.Config
	folder string
}

func newExplore() *cobra.Command {
	var e explorer
	cmd := &cobra.Command{
		Use:   "explore [flags] -- COMMAND [ARG]...",
		Short: "Play random conversations to an agent, and shrink each failure to a scenario",
		Long: `The suites try one thing at a time. Explore combines them: numbers of calls and rounds, the order of
parts, kinds of argument, cuts of the stream, faults, further prompts and a full window. It plays only
what the provider could send, and calls only the tools named with --tool, or the probes.

Each distinct failure is shrunk, confirmed, and saved as a scenario with the command that replays it.
Ctrl-C keeps what was found.`,
		Example: `  steptwo explore --tool get_weather -- python agent.py
  steptwo explore --seed 7 --runs 500 --prompts stdin --out testdata/found -- ./agent`,
		Args: needArgs("the command to run, as in `steptwo explore --tool NAME -- python agent.py`"),
		RunE: e.explore,
	}
	flags := cmd.Flags()
	flags.Uint64Var(&e.Seed, "seed", 1, "the `NUMBER` that decides the conversations")
	flags.IntVar(&e.Runs, "runs", explore.DefaultRuns, "play `N` conversations")
	flags.IntVar(&e.Shrinks, "shrinks", 60, "play at most `N` more to shrink each failure")
	flags.StringVar(&e.folder, "out", "steptwo-found", "save each failure's scenario in this `FOLDER`")
	flags.StringSliceVar(&e.Skip, "skip", nil, "use no turn of the built-in scenarios with this `NAME`, in which * stands for any text (repeatable)")
	e.addCommon(cmd)
	e.play.addTools(cmd)
	return cmd
}

func (e *explorer) explore(cmd *cobra.Command, args []string) error {
	base, err := e.prepare(cmd, args)
	if err != nil {
		return err
	} else if e.Runs < 1 || e.Shrinks < 0 {
		return errors.New("--runs must be above zero, and --shrinks cannot be negative")
	} else if info, err := os.Stat(e.folder); err == nil && !info.IsDir() {
		return fmt.Errorf("--out: %s is not a folder", e.folder)
	}
	out, err := e.output.open(cmd)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	trialOf := func(s scenarios.Scenario) trial {
		config := base
		config.Scenarios = []scenarios.Scenario{e.play.withTools(s)}
		return trial{name: s.Name, config: config}
	}
	if ready, err := e.findTools(ctx, cmd, out, []trial{trialOf(scenarios.Chained())}); !ready {
		return out.finish(err)
	}
	log, began := newStatusLine(cmd.ErrOrStderr(), e.Runs), time.Now()
	e.Progress = log.show
	e.Play = func(s scenarios.Scenario) (explore.Trial, error) {
		result, reach := e.tryAndMeasure(ctx, trialOf(s))
		return explore.Trial{Verdict: result.Verdict, Reach: reach, Detail: result}, result.Err
	}
	e.Found = func(find explore.Find) error {
		replay := e.replayCommand(cmd, find.Path(e.folder))
		path, err := find.Save(e.folder, replay)
		log.clear()
		fmt.Fprintf(cmd.ErrOrStderr(), "found %s\n%s  %s\n", path, find.Caveat(), secret.Scrub(replay))
		result := find.Detail.(report.Result)
		result.Name = find.Scenario.Name
		return errors.Join(err, out.Add(result))
	}
	runs, err := explore.Explore(e.Config)
	log.clear()
	switch summary := fmt.Sprintf("%s with seed %d", rules.Count(runs, "conversation"), e.Seed); {
	case err == nil && out.Summary().Total() == 0:
		err = out.Add(report.Result{Name: summary, Duration: time.Since(began), Verdict: stub.Verdict{Outcome: stub.Pass}})
	case err == nil:
		fmt.Fprintln(cmd.ErrOrStderr(), "explored", summary)
	case errors.Is(err, context.Cause(ctx)):
		err = fmt.Errorf("%w after %s; what was found is kept", err, summary)
	}
	return out.finish(err)
}

// loopKeys are the flags of run that describe the loop, and so hold for explore too.
var loopKeys = []string{"tool", "final-tool", "prompts", "context-window", "timeout", "provider", "allow", "may", "strict", "min-cache"}

// replayCommand returns the command that plays a scenario with this one's flags.
func (e *explorer) replayCommand(cmd *cobra.Command, path string) string {
	words := []string{"steptwo", "run", "--scenario", path}
	for _, name := range loopKeys {
		flag := cmd.Flags().Lookup(name)
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if value != flag.DefValue {
				words = append(words, "--"+name+"="+value)
			}
		}
	}
	return shellWords(slices.Concat(words, []string{"--"}, e.argv)...)
}

// A statusLine is one line on a terminal, and elsewhere a line now and then.
type statusLine struct {
	to       io.Writer
	runs     int
	terminal bool
	shown    time.Time
}

func newStatusLine(to io.Writer, runs int) *statusLine {
	file, ok := to.(*os.File)
	return &statusLine{to: to, runs: runs, terminal: ok && term.IsTerminal(int(file.Fd())), shown: time.Now()}
}

func (p *statusLine) show(run, shrinks int) {
	line := fmt.Sprintf("conversation %d of %d", run, p.runs)
	if shrinks > 0 {
		line += fmt.Sprintf(" failed; shrinking, try %d", shrinks)
	}
	if p.clear(); p.terminal {
		fmt.Fprint(p.to, line)
	} else if time.Since(p.shown) > 10*time.Second {
		p.shown = time.Now()
		fmt.Fprintln(p.to, line)
	}
}

func (p *statusLine) clear() {
	if p.terminal {
		fmt.Fprint(p.to, "\r\x1b[K")
	}
}
