package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

// playFlags say what a stub plays, and how.
type playFlags struct {
	scenarios, cassettes []string
	tools                toolFlag
	recut                stub.Recut
	pace                 stub.Pace
	window               int
	values               valueFlag
}

func (f *playFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.scenarios, "scenario", nil, "play this built-in scenario, file or folder: `NAME|PATH` (repeatable)")
	flags.StringArrayVar(&f.cassettes, "cassette", nil, "replay this cassette, or those in a folder: `PATH` (repeatable)")
	f.addTools(cmd)
	f.values.add(cmd)
	flags.StringVar((*string)(&f.recut.Stream), "stream", "", "stream recorded turns in this `ORDER`: sequential or interleaved")
	flags.IntVar(&f.recut.Chunk, "chunk", 0, "stream recorded turns in deltas of `N` characters")
	flags.StringVar((*string)(&f.recut.Split), "split", "", "divide recorded turns' bytes between writes `AT` events, characters or bytes")
	flags.BoolVar(&f.pace.Recorded, "recorded-pace", false, "replay cassettes at the speed at which they were recorded")
	flags.DurationVar(&f.pace.FirstToken, "first-token", 0, "wait this long before each reply")
	flags.Float64Var(&f.pace.TokensPerSecond, "tokens-per-second", 0, "stream replies at this `RATE`")
	markPath(cmd, "scenario", read)
	markPath(cmd, "cassette", read)
}

// addTools adds the flags that hold whatever is played.
func (f *playFlags) addTools(cmd *cobra.Command) {
	cmd.Flags().Var(&f.tools, "tool", "a tool that scenarios may call, or a pattern such as get_*, with generated arguments or this sample: JSON, or a freeform tool's text (repeatable)")
	cmd.Flags().IntVar(&f.window, "context-window", 0, "refuse a request of more than `N` tokens, as its provider would")
}

// loadScenarios returns what one --scenario names, with the tools of --tool:
// a built-in scenario, a file, or all the files of a folder.
func (f *playFlags) loadScenarios(source string, log io.Writer) ([]scenarios.Scenario, error) {
	_, statErr := os.Stat(source)
	builtIn, err := scenarios.Named(source)
	switch {
	case filepath.Base(source) == source && err == nil:
		return []scenarios.Scenario{f.withTools(builtIn)}, nil
	case statErr != nil && filepath.Base(source) == source && filepath.Ext(source) == "":
		return nil, err
	}
	contents, err := load(folder.Source{Path: source, Kind: folder.Scenario}, log)
	var loaded []scenarios.Scenario
	for _, content := range contents {
		loaded = append(loaded, f.withTools(*content.Scenario))
	}
	return loaded, err
}

// load reads a file or folder, and tells the log what it passed over.
func load(source folder.Source, log io.Writer) ([]folder.Content, error) {
	contents, others, err := source.Load()
	if err == nil && len(others) > 0 {
		fmt.Fprintln(log, folder.PassedOver(others, string(source.Kind)))
	}
	return contents, err
}

// withTools gives a scenario the tools of --tool, in place of any that it names.
func (f *playFlags) withTools(scenario scenarios.Scenario) scenarios.Scenario {
	if len(f.tools) > 0 {
		scenario.Tools = f.tools
	}
	return scenario
}

// loadCassettes returns what one --cassette names: a file, or the cassettes in a folder.
func loadCassettes(source string, log io.Writer) ([]*cassettes.Cassette, error) {
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; record it with `steptwo record --out %s -- COMMAND`", source, shellWords(source))
	}
	contents, err := load(folder.Source{Path: source, Kind: folder.Cassette}, log)
	var loaded []*cassettes.Cassette
	for _, content := range contents {
		loaded = append(loaded, content.Cassette)
	}
	return loaded, err
}

// toolFlag collects --tool NAME[=SAMPLE]. A repeated name adds a sample.
type toolFlag []scenarios.Tool

func (t *toolFlag) Type() string { return "NAME[=SAMPLE]" }

func (t *toolFlag) String() string { return "" }

// GetSlice returns the values as they would be typed.
func (t *toolFlag) GetSlice() (values []string) {
	for _, tool := range *t {
		if len(tool.Samples) == 0 {
			values = append(values, tool.Name)
		}
		for _, sample := range tool.Samples {
			values = append(values, tool.Name+"="+sample)
		}
	}
	return values
}

func (t *toolFlag) Set(text string) error {
	name, sample, hasSample := strings.Cut(text, "=")
	name, sample = strings.TrimSpace(name), strings.TrimSpace(sample)
	if name == "" || strings.ContainsAny(name, ",{") {
		return errors.New("want NAME or NAME=JSON, with one --tool for each tool")
	}
	if hasSample && (scenarios.Scenario{Tools: []scenarios.Tool{{Name: name, Samples: []string{sample}}}, Turns: []scenarios.Turn{{Text: "-"}}}).Validate() != nil {
		return fmt.Errorf(`the arguments are not a JSON object, nor a freeform tool's text; quote them, as in '%s={"city":"Paris"}'`, name)
	}
	i := slices.IndexFunc(*t, func(tool scenarios.Tool) bool { return tool.Name == name })
	if i < 0 {
		i, *t = len(*t), append(*t, scenarios.Tool{Name: name})
	}
	if hasSample {
		(*t)[i].Samples = append((*t)[i].Samples, sample)
	}
	return nil
}
