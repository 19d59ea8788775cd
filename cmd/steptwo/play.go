package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

// playFlags say what a stub plays, and how.
type playFlags struct {
	scenarios, cassettes []string
	tools                toolFlag
	recut                stub.Recut
	pace                 stub.Pace
}

func (f *playFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.scenarios, "scenario", nil, "play this built-in scenario, file or folder: `NAME|PATH` (repeatable)")
	flags.StringArrayVar(&f.cassettes, "cassette", nil, "replay this cassette, or those in a folder: `PATH` (repeatable)")
	flags.Var(&f.tools, "tool", "a tool that scenarios may call, with generated or these arguments (repeatable)")
	flags.StringVar((*string)(&f.recut.Stream), "stream", "", "stream recorded turns in this `ORDER`: sequential or interleaved")
	flags.IntVar(&f.recut.Chunk, "chunk", 0, "stream recorded turns in deltas of `N` characters")
	flags.StringVar((*string)(&f.recut.Split), "split", "", "divide recorded turns' bytes between writes `AT` events, characters or bytes")
	flags.BoolVar(&f.pace.Recorded, "recorded-pace", false, "replay cassettes at the speed at which they were recorded")
	flags.DurationVar(&f.pace.FirstToken, "first-token", 0, "wait this long before each reply")
	flags.Float64Var(&f.pace.TokensPerSecond, "tokens-per-second", 0, "stream replies at this `RATE`")
	markPath(cmd, "scenario", read)
	markPath(cmd, "cassette", read)
}

// loadScenarios returns what one --scenario names, with the tools of --tool:
// a built-in scenario, a file, or all the files of a folder.
func (f *playFlags) loadScenarios(source string) ([]scenarios.Scenario, error) {
	info, statErr := os.Stat(source)
	builtIn, err := scenarios.Named(source)
	switch {
	case filepath.Base(source) == source && err == nil:
		return []scenarios.Scenario{f.withTools(builtIn)}, nil
	case statErr != nil && filepath.Base(source) == source && filepath.Ext(source) == "":
		return nil, err
	case statErr != nil:
		return nil, statErr
	}
	paths := []string{source}
	if info.IsDir() {
		if paths, err = filesUnder(source, isScenarioName); err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s: the folder has no scenario file (.yaml, .yml or .json)", source)
		}
	}
	loaded := make([]scenarios.Scenario, len(paths))
	for i, path := range paths {
		scenario, err := scenarios.Load(path)
		if err != nil {
			if _, notCassette := cassettes.Load(path); notCassette == nil {
				err = fmt.Errorf("%s is a cassette: replay it with --cassette", path)
			}
			return nil, err
		}
		loaded[i] = f.withTools(scenario)
	}
	return loaded, nil
}

func isScenarioName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// withTools gives a scenario the tools of --tool, in place of any that it names.
func (f *playFlags) withTools(scenario scenarios.Scenario) scenarios.Scenario {
	if len(f.tools) > 0 {
		scenario.Tools = f.tools
	}
	return scenario
}

// loadCassettes returns what one --cassette names: a file, or the cassettes in a folder.
func loadCassettes(source string) ([]*cassettes.Cassette, error) {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		cassette, err := cassettes.Load(source)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s does not exist; record it with `steptwo record --out %s -- COMMAND`", source, shellWords(source))
		} else if errors.Is(err, cassettes.ErrNotCassette) {
			if _, notScenario := scenarios.Load(source); notScenario == nil {
				err = fmt.Errorf("%s is a scenario: play it with --scenario", source)
			}
		}
		return []*cassettes.Cassette{cassette}, err
	}
	paths, err := filesUnder(source, isDataName)
	if err != nil {
		return nil, err
	}
	var loaded []*cassettes.Cassette
	for _, path := range paths {
		if cassette, err := cassettes.Load(path); err == nil {
			loaded = append(loaded, cassette)
		} else if !errors.Is(err, cassettes.ErrNotCassette) {
			return nil, err
		}
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("%s: the folder has no cassette", source)
	}
	return loaded, nil
}

// toolFlag collects --tool NAME[=JSON]. A repeated name adds a sample.
type toolFlag []scenarios.Tool

func (t *toolFlag) Type() string { return "NAME[=JSON]" }

func (t *toolFlag) String() string { return "" }

func (t *toolFlag) Set(text string) error {
	name, sample, hasSample := strings.Cut(text, "=")
	name, sample = strings.TrimSpace(name), strings.TrimSpace(sample)
	if name == "" || strings.ContainsAny(name, ",{") {
		return errors.New("want NAME or NAME=JSON, with one --tool for each tool")
	}
	if value := jsontext.Value(sample); hasSample && (!value.IsValid() || value.Kind() != '{') {
		return fmt.Errorf(`the arguments are not a JSON object; quote them, as in '%s={"city":"Paris"}'`, name)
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
