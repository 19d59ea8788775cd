package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

const projectFileName = folder.ProjectFile

// The uses of a flag that names a path. In a project file such a path is
// relative to the file, and one that is written must not leave its folder.
const (
	pathUse = "steptwo-path"
	read    = "read"
	written = "written"
)

func markPath(cmd *cobra.Command, flag, use string) {
	_ = cmd.Flags().SetAnnotation(flag, pathUse, []string{use})
}

var (
	// sharedKeys may stand at the top of a project file, for every command.
	sharedKeys = []string{"provider", "allow", "strict", "may", "final-tool", "min-cache", "value"}
	// A project file comes with someone else's code, so it may not say where
	// keys are sent, what is overwritten, or who may connect.
	commandLineOnly = []string{"upstream", "out", "addr", "token", "allow-origin", "allow-host", "write-baseline", "extend", "config", "help"}
	// playKeys together say what is played, so that one flag overrides them all.
	playKeys = []string{"scenario", "cassette", "suite"}
)

// A project is what a project file says. The zero value says nothing.
type project struct {
	path string
	// settings holds the shared flags under "", and each command's under its name.
	settings map[string][]setting
	paths    []pathRules
	// err is the first mistake in the file.
	err error
}

// A setting is a key of the file with its values, which are scalars.
type setting struct {
	name   string
	values []*yaml.Node
}

// pathRules apply to the files that match a glob.
type pathRules struct {
	glob     string
	settings []setting
}

// findUpward returns the nearest file of this name in the working folder or
// above it, or "".
func findUpward(name string) string {
	folder, err := os.Getwd()
	for up := "."; err == nil; folder, up = filepath.Dir(folder), filepath.Join(up, "..") {
		if _, err := os.Stat(filepath.Join(up, name)); err == nil {
			return filepath.Join(up, name)
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	return ""
}

// loadProject reads the file at path, or else the nearest one.
func loadProject(root *cobra.Command, path string) (*project, error) {
	p := &project{path: path, settings: map[string][]setting{}}
	if path == "" {
		if p.path = findUpward(projectFileName); p.path == "" {
			return p, nil
		}
	}
	data, err := os.ReadFile(p.path)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if data, err = textfile.Decode(data); err == nil {
		err = yaml.Unmarshal(data, &document)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", p.path, err, textfile.Hint(data, textfile.ErrorLine(err)))
	}
	if len(document.Content) > 0 {
		p.readTop(root, document.Content[0])
	}
	return p, p.err
}

func (p *project) fail(at *yaml.Node, format string, args ...any) {
	p.err = cmp.Or(p.err, fmt.Errorf("%s:%d: %s", p.path, at.Line, fmt.Sprintf(format, args...)))
}

func (p *project) readTop(root *cobra.Command, top *yaml.Node) {
	keys, flagsOf := append([]string{"paths"}, sharedKeys...), map[string][]string{}
	for _, cmd := range root.Commands() {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !slices.Contains(commandLineOnly, flag.Name) {
				flagsOf[cmd.Name()] = append(flagsOf[cmd.Name()], flag.Name)
			}
		})
		if flagsOf[cmd.Name()] != nil {
			keys = append(keys, cmd.Name())
		}
	}
	p.members(top, keys, func(key string, value *yaml.Node) {
		switch {
		case key == "paths":
			p.members(value, nil, func(glob string, value *yaml.Node) {
				if !doublestar.ValidatePattern(glob) {
					p.fail(value, "%q is not a valid glob", glob)
				}
				glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
				p.paths = append(p.paths, pathRules{glob, p.section(value, []string{"allow", "may", "provider"})})
			})
		case flagsOf[key] != nil:
			p.settings[key] = p.section(value, flagsOf[key])
		default:
			p.settings[""] = append(p.settings[""], p.setting(key, value))
		}
	})
}

func (p *project) section(node *yaml.Node, keys []string) (settings []setting) {
	p.members(node, keys, func(key string, value *yaml.Node) { settings = append(settings, p.setting(key, value)) })
	return settings
}

// members visits a mapping. Unless keys is nil, it takes only those, in any
// letter case and with _ for -.
func (p *project) members(node *yaml.Node, keys []string, visit func(key string, value *yaml.Node)) {
	if node.Kind != yaml.MappingNode {
		if node.ShortTag() != "!!null" {
			p.fail(node, "want keys with values here")
		}
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		if keys != nil {
			key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
		}
		switch {
		case seen[key]:
			p.fail(pair[0], "%q is given twice", key)
		case keys == nil || slices.Contains(keys, key):
			visit(key, cmp.Or(pair[1].Alias, pair[1]))
		case key == "command" || slices.Contains(commandLineOnly, key):
			p.fail(pair[0], "%q can be given only on the command line", key)
		default:
			p.fail(pair[0], "unknown key %q: choose from %s", pair[0].Value, strings.Join(keys, ", "))
		}
		seen[key] = true
	}
}

func (p *project) setting(name string, node *yaml.Node) setting {
	s := setting{name, []*yaml.Node{node}}
	if node.Kind == yaml.SequenceNode || node.ShortTag() == "!!null" {
		s.values = node.Content
	}
	for _, value := range s.values {
		var err error
		switch {
		case value.Kind != yaml.ScalarNode:
			err = errors.New("want a value, or a list of values, as on the command line")
		case name == "allow":
			_, err = rules.Lookup(value.Value)
		case name == "may":
			_, err = rules.NewPolicy(nil, []string{value.Value})
		case name == "format":
			_, err = report.ParseFormat(value.Value)
		case name == "provider":
			_, err = provider.Parse(value.Value)
		}
		if err != nil {
			p.fail(value, "%s: %v", name, err)
		}
	}
	return s
}

// apply gives the file's values to the flags that the command line left alone.
func (p *project) apply(cmd *cobra.Command) error {
	flags := cmd.Flags()
	playGiven := slices.ContainsFunc(playKeys, flags.Changed)
	var inherited []setting
	if cmd.Name() == "explore" {
		inherited = slices.DeleteFunc(slices.Clone(p.settings["run"]), func(s setting) bool { return !slices.Contains(loopKeys, s.name) })
	}
	for _, s := range slices.Concat(p.settings[""], inherited, p.settings[cmd.Name()]) {
		flag := flags.Lookup(s.name)
		if flag == nil || flag.Changed || playGiven && slices.Contains(playKeys, s.name) {
			continue
		}
		if _, isList := flag.Value.(pflag.SliceValue); len(s.values) > 1 && !isList && !strings.HasSuffix(s.name, "tool") && s.name != "value" {
			p.fail(s.values[1], "%s takes one value", s.name)
		}
		for _, value := range s.values {
			if err := flag.Value.Set(p.resolve(flag, value)); err != nil {
				p.fail(value, "%s: %v", s.name, err)
			}
		}
	}
	return p.err
}

// resolve returns a value as it would be typed in the working folder.
func (p *project) resolve(flag *pflag.Flag, value *yaml.Node) string {
	use := flag.Annotations[pathUse]
	if use == nil {
		return value.Value
	}
	if flag.Name == "scenario" {
		if _, err := scenarios.Named(value.Value); err == nil {
			return value.Value
		}
	}
	if use[0] == written && !filepath.IsLocal(value.Value) {
		p.fail(value, "%s: the path must stay inside this file's folder", flag.Name)
	}
	if filepath.IsAbs(value.Value) {
		return value.Value
	}
	return filepath.Join(p.folder(), value.Value)
}

func (p *project) folder() string { return filepath.Dir(p.path) }

// rulesFor adds to by what the file says about one path. A provider from the
// command line stands.
func (p *project) rulesFor(cmd *cobra.Command, path string, by judge.Rules) judge.Rules {
	if len(p.paths) == 0 {
		return by
	}
	path = relativeTo(p.folder(), path)
	for _, entry := range p.paths {
		if !doublestar.MatchUnvalidated(entry.glob, path) && !doublestar.MatchUnvalidated(entry.glob+"/**", path) {
			continue
		}
		for _, s := range entry.settings {
			for _, value := range s.values {
				if s.name == "allow" {
					by.Allow = append(slices.Clip(by.Allow), value.Value)
				} else if s.name == "may" {
					by.May = append(slices.Clip(by.May), value.Value)
				} else if !cmd.Flags().Changed("provider") {
					by.Provider = wire.Provider(value.Value)
				}
			}
		}
	}
	return by
}

// relativeTo names a path as seen from a folder, the same on every system.
func relativeTo(folder, path string) string {
	from, _ := filepath.Abs(folder)
	to, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
