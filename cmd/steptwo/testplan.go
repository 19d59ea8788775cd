package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/engine"
)

// A testPlan is what a marker asks for. Its options are the flags of run and
// record, so that they mean the same, and steptwo.yaml applies.
type testPlan struct {
	runner
	record recordFlags
	trials []trial
	// mode is other than Replay if its one trial is a cassette to be recorded.
	mode engine.Mode
	// files describes each cassette as it was read, by its trial's name.
	files map[string]os.FileInfo
}

// markerKeys are the flags that a marker may set.
var markerKeys = []string{
	"scenario", "suite", "cassette", "tool", "skip", "known-failure", "provider", "allow", "may", "final-tool", "strict", "min-cache", "context-window", "timeout",
	"stream", "chunk", "split", "recorded-pace", "value", "first-token", "tokens-per-second", "upstream", "redact", "redact-pattern", "redact-field", "synthetic",
}

func newTestPlan(options json.RawMessage) (*testPlan, error) {
	p := &testPlan{files: map[string]os.FileInfo{}}
	cmd := p.command()
	cmd.SetErr(io.Discard)
	p.record.add(cmd)
	if err := setOptions(cmd, options); err != nil {
		return nil, err
	}
	project, err := loadProject(newRoot(), "")
	if err != nil {
		return nil, err
	}
	cmd.SetContext(context.WithValue(context.Background(), projectKey{}, project))
	if err := project.apply(cmd); err != nil {
		return nil, err
	}
	// The test runner shares tests out, and the test takes its own prompts.
	p.shard, p.prompts = shard{}, ""
	base, err := p.prepare(cmd, nil)
	if err != nil {
		return nil, err
	}
	if len(p.play.cassettes) == 1 && cmd.Flags().Changed("cassette") && len(p.suites)+len(p.play.scenarios) == 0 {
		path := p.play.cassettes[0]
		info, missing := os.Stat(path)
		if p.mode, err = engine.ModeOf(path); err != nil {
			return nil, err
		} else if missing == nil && info.IsDir() {
			p.mode = engine.Replay
		} else if p.mode != engine.Replay {
			p.trials = []trial{{name: path, config: engine.Config{Rules: project.rulesFor(cmd, path, base.Rules), Values: base.Values}}}
			return p, nil
		} else if errors.Is(missing, os.ErrNotExist) {
			return nil, fmt.Errorf("there is no cassette at %s; with the provider's key set, record it by running this test with %s=missing", path, engine.RecordEnv)
		}
	}
	if p.trials, err = p.plan(cmd, base); err != nil {
		return nil, err
	}
	for _, t := range p.trials {
		if len(t.config.Cassettes) > 0 {
			p.files[t.name], _ = os.Stat(t.name)
		}
	}
	return p, nil
}

// stale reports whether a trial's cassette may have changed since it was read, as an earlier test's recording changes it.
func (p *testPlan) stale(name string) bool {
	if name == "" && len(p.trials) == 1 {
		name = p.trials[0].name
	}
	before, reads := p.files[name]
	if !reads {
		return p.mode != engine.Replay
	}
	now, err := os.Stat(name)
	return err != nil || !os.SameFile(before, now) || before.Size() != now.Size() || !before.ModTime().Equal(now.ModTime())
}

func (p *testPlan) names() (names []string) {
	for _, t := range p.trials {
		names = append(names, t.name)
	}
	return names
}

// setOptions takes keys in any language's spelling, and in the plural.
func setOptions(cmd *cobra.Command, options json.RawMessage) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(options, &given); err != nil {
		return errors.New("the options must be an object")
	}
	plain := func(key string) string {
		return strings.TrimSuffix(strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key)), "s")
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(markerKeys, func(flag string) bool { return plain(flag) == plain(key) })
		if i < 0 {
			return fmt.Errorf("%q is not an option: choose from %s", key, strings.ReplaceAll(strings.Join(markerKeys, ", "), "-", "_"))
		}
		for _, value := range typed(given[key]) {
			if err := cmd.Flags().Set(markerKeys[i], value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

// typed returns a value as a flag's would be typed. An object maps tools to their samples.
func typed(value json.RawMessage) (texts []string) {
	var tools map[string]json.RawMessage
	for _, item := range items(value) {
		if json.Unmarshal(item, &tools) != nil {
			texts = append(texts, unquoted(item))
		}
		for _, name := range slices.Sorted(maps.Keys(tools)) {
			if len(items(tools[name])) == 0 {
				texts = append(texts, name)
			}
			for _, sample := range items(tools[name]) {
				texts = append(texts, name+"="+unquoted(sample))
			}
		}
		tools = nil
	}
	return texts
}

// items returns a list's, or the value alone, or none for null.
func items(value json.RawMessage) (list []json.RawMessage) {
	if json.Unmarshal(value, &list) != nil {
		return []json.RawMessage{value}
	}
	return list
}

// unquoted returns a string's text, or any other value's JSON.
func unquoted(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(bytes.TrimSpace(value))
	}
	return text
}
