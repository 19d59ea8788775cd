package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
)

func init() { register(newRunCommand) }

type runner struct {
	play    playFlags
	rule    ruleFlags
	output  outputFlags
	shard   shard
	suites  []string
	known   []string
	skip    []string
	prompts string
	timeout time.Duration
	jobs    int
	argv    []string
	learnt  learnt
}

func newRunCommand() *cobra.Command { return new(runner).command() }

func (r *runner) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG]...",
		Short: "Run an agent against scenarios or cassettes, and judge its requests",
		Long: `Run COMMAND once for each scenario and cassette, each time against a fresh stub. With
neither, run the suite. The command finds the stub in STEPTWO_URL and in every SDK's base-URL
variable, and gets dummy keys in place of yours.

Calls run your real tools, so only tools named with --tool are called. Name none to see the list.
An agent that takes MCP servers needs none: give it "steptwo mcp" or STEPTWO_MCP_URL.

With --prompts rerun, each prompt is in STEPTWO_PROMPT and in place of {prompt}. STEPTWO_TURN
counts them from 1, and STEPTWO_STATE is a folder in which to save the conversation.

The scenario files of one folder are played together, for a loop with sub-agents.`,
		Example: `  steptwo run --tool get_weather -- python agent.py
  steptwo run --scenario parallel --tool 'read_file={"path":"README.md"}' -- node agent.mjs
  steptwo run --cassette testdata/weather.yaml --stream interleaved -- ./agent`,
		Args: needArgs("the command to run, as in `steptwo run --tool NAME -- python agent.py`"),
		RunE: r.run,
	}
	flags := cmd.Flags()
	r.play.add(cmd)
	flags.StringSliceVar(&r.suites, "suite", nil, "run this `SUITE`: core, faults, hosts, history or all (repeatable; default core, if nothing else is named)")
	flags.StringSliceVar(&r.known, "known-failure", nil, "expect this scenario or cassette to fail, and fail if it passes: `NAME` (repeatable)")
	flags.StringSliceVar(&r.skip, "skip", nil, "leave out the scenarios and cassettes with this `NAME`, in which * stands for any text (repeatable)")
	flags.IntVar(&r.jobs, "jobs", 1, "run `N` commands at once, if your tools are safe in parallel")
	r.shard.add(cmd)
	r.addCommon(cmd)
	return cmd
}

// addCommon adds the flags that say how the command is run and judged.
func (r *runner) addCommon(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.DurationVar(&r.timeout, "timeout", time.Minute, "end the command if one start of it takes this long")
	flags.StringVar(&r.prompts, "prompts", "", "give the command the user's prompts in this `WAY`: stdin, one on each line, or rerun, one for each start")
	r.rule.add(cmd)
	r.output.add(cmd)
}

// prepare checks those flags, and returns what every trial's engine is given.
func (r *runner) prepare(cmd *cobra.Command, args []string) (base engine.Config, err error) {
	if r.argv, r.prompts = args, strings.ToLower(r.prompts); !slices.Contains([]string{"", onStdin, byRerun}, r.prompts) {
		return base, fmt.Errorf("--prompts is %q: choose stdin or rerun", r.prompts)
	} else if r.timeout <= 0 {
		return base, errors.New("--timeout must be above zero")
	}
	// A project file's tools serve many commands.
	base = engine.Config{Recut: r.play.recut, Pace: r.play.pace, ContextWindow: r.play.window, Values: r.play.values, SpareTools: !cmd.Flags().Changed("tool") && len(r.play.tools) > 0}
	base.Rules, err = r.rule.rules()
	return base, err
}

// A trial is one run of the command.
type trial struct {
	name   string
	config engine.Config
	known  bool
	// inSuite is set for a scenario that was not asked for by name.
	inSuite bool
}

func (r *runner) run(cmd *cobra.Command, args []string) error {
	base, err := r.prepare(cmd, args)
	if err != nil {
		return err
	} else if r.jobs < 1 {
		return errors.New("--jobs must be above zero")
	}
	trials, err := r.plan(cmd, base)
	if err != nil {
		return err
	}
	out, err := r.output.open(cmd)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	deliver := func(_ trial, result report.Result) error {
		if result.Err != nil {
			return result.Err
		}
		return out.Add(result)
	}
	if ready, err := r.findTools(ctx, cmd, out, trials); !ready {
		return out.finish(err)
	}
	// A slow trial holds back the reports after it, but not their work.
	work := pool[trial, report.Result]{workers: r.jobs, budget: 16 * int64(r.jobs), weigh: func(trial) int64 { return 1 }, do: r.tryIfPlayable}
	if err = work.each(ctx, trials, deliver); err != nil && out.Summary().Total() > 0 {
		// A report that stops early must not read as a pass.
		_ = out.Add(report.Result{Name: trials[min(out.Summary().Total(), len(trials)-1)].name, Err: err})
	}
	return out.finish(err)
}

// plan reads all that will be played, so that a bad file fails before any run.
func (r *runner) plan(cmd *cobra.Command, base engine.Config) (trials []trial, _ error) {
	add := func(name string, scripts []scenarios.Scenario, recordings ...*cassettes.Cassette) {
		config := base
		config.Scenarios, config.Cassettes = scripts, recordings
		trials = append(trials, trial{name: name, config: config})
	}
	if len(r.suites) == 0 && len(r.play.scenarios)+len(r.play.cassettes) == 0 {
		r.suites = []string{scenarios.Core}
	}
	for _, name := range r.suites {
		suite, err := scenarios.Suite(name)
		if err != nil {
			return nil, err
		}
		for _, scenario := range suite {
			if !slices.ContainsFunc(trials, func(t trial) bool { return t.name == scenario.Name }) {
				add(scenario.Name, []scenarios.Scenario{r.play.withTools(scenario)})
				trials[len(trials)-1].inSuite = true
			}
		}
	}
	for _, source := range r.play.scenarios {
		scripts, err := r.play.loadScenarios(source, cmd.ErrOrStderr())
		if err != nil {
			return nil, err
		}
		if len(scripts) == 1 {
			source = scripts[0].Name
		}
		add(filepath.Clean(source), scripts)
	}
	for _, source := range r.play.cassettes {
		recordings, err := loadCassettes(source, cmd.ErrOrStderr())
		if err != nil {
			return nil, err
		}
		for _, recording := range recordings {
			add(recording.Name, nil, recording)
			trials[len(trials)-1].config.Rules = projectOf(cmd).rulesFor(cmd, recording.Name, base.Rules)
		}
	}
	if err := checkUsed(cmd, trials); err != nil {
		return nil, err
	}
	if err := r.markKnown(trials, cmd.Flags().Changed("known-failure")); err != nil {
		return nil, err
	}
	for _, name := range r.skip {
		before := len(trials)
		if trials = slices.DeleteFunc(trials, func(t trial) bool { return t.is(name) }); len(trials) == 0 {
			return nil, fmt.Errorf("--skip %s leaves nothing to run", name)
		} else if len(trials) == before && cmd.Flags().Changed("skip") {
			return nil, fmt.Errorf("--skip %s names no scenario or cassette of this run", name)
		}
	}
	if own := share(r.shard, trials); len(own) > 0 {
		return own, nil
	}
	return nil, fmt.Errorf("shard %s has nothing to run, of %s in all", &r.shard, rules.Count(len(trials), "scenario"))
}

// checkUsed refuses a flag that nothing in the run would use.
func checkUsed(cmd *cobra.Command, trials []trial) error {
	scripted := slices.ContainsFunc(trials, func(t trial) bool { return len(t.config.Scenarios) > 0 })
	recorded := slices.ContainsFunc(trials, func(t trial) bool { return len(t.config.Cassettes) > 0 })
	if cmd.Flags().Changed("tool") && !scripted {
		return errors.New("--tool is for scenarios, and this run has none; a cassette makes the calls that it recorded")
	}
	if cmd.Flags().Changed("prompts") && recorded {
		return errors.New("--prompts is for scenarios; to replay a cassette, give the command the prompts that it was recorded with")
	}
	for _, flag := range []string{"stream", "chunk", "split", "recorded-pace", "value"} {
		if cmd.Flags().Changed(flag) && !recorded {
			return fmt.Errorf("--%s is for cassettes, and this run has none; a scenario's turns say how they are streamed", flag)
		}
	}
	return nil
}

// markKnown marks the known failures. A project file's list serves many runs,
// so only a name from the command line must be in this one.
func (r *runner) markKnown(trials []trial, mustMatch bool) error {
	for _, name := range r.known {
		matched := false
		for i := range trials {
			if trials[i].is(name) {
				trials[i].known, matched = true, true
			}
		}
		if mustMatch && !matched {
			return fmt.Errorf("--known-failure %s names no scenario or cassette of this run", name)
		}
	}
	return nil
}

// is reports whether a name or a pattern means this trial.
func (t trial) is(name string) bool {
	return phrase.Matches(name, filepath.Base(t.name)) || strings.EqualFold(filepath.Clean(t.name), filepath.Clean(name))
}
