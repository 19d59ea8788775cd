package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/scenarios"
)

// A library holds the files that the server was given. Clients choose among
// what it has read; no name from a client ever reaches the file system.
type library struct {
	// builtIn and recorded came with the configuration, not from files.
	builtIn  []scenarios.Scenario
	recorded []*cassettes.Cassette
	tools    []scenarios.Tool
	sources  []*source

	// The rest is derived from the sources, by index. played has each file once,
	// though two sources may hold it.
	played         []*file
	byPath, byName map[key][]*file
	// problems says why files cannot be read, and passedOver names, for each
	// folder, the files that no source plays.
	problems, passedOver []string
}

// A key is a name by which a client may ask for a file.
type key struct {
	kind folder.Kind
	name string
}

// A source is a file or folder named on the command line.
type source struct {
	folder.Source
	isFolder bool
	files    []*file
}

// A file is the last good version of a scenario or cassette.
type file struct {
	folder.File
	// read is when it was read, and sum a hash of what it held then.
	read time.Time
	sum  uint64
	// Content is empty for a file of some other kind.
	folder.Content
	// problem is why the present version is not the one that is played.
	problem error
}

func openLibrary(config Config) (*library, error) {
	l := &library{builtIn: config.Stub.Scenarios, recorded: config.Stub.Cassettes, tools: config.Tools}
	for i, path := range slices.Concat(config.ScenarioPaths, config.CassettePaths) {
		src := &source{Source: folder.Source{Path: filepath.Clean(path), Kind: folder.Cassette, Confined: true}}
		if i < len(config.ScenarioPaths) {
			src.Kind = folder.Scenario
		}
		l.sources = append(l.sources, src)
	}
	l.refresh()
	if len(l.problems) > 0 {
		return nil, errors.New(strings.Join(l.problems, "\n"))
	}
	for _, src := range l.sources {
		if !slices.ContainsFunc(src.files, (*file).playable) {
			return nil, src.Empty(src.others(nil))
		}
	}
	return l, nil
}

func (f *file) playable() bool { return f.Content != folder.Content{} }

// others returns the paths of the source's files of other kinds, except those that are played.
func (src *source) others(played map[string]bool) (paths []string) {
	for _, f := range src.files {
		if !f.playable() && f.problem == nil && !played[f.Path] {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// index brings the derived fields up to date.
func (l *library) index() {
	l.played, l.problems, l.passedOver = nil, nil, nil
	l.byPath, l.byName = make(map[key][]*file, len(l.byPath)), map[key][]*file{}
	played := map[string]bool{}
	for _, src := range l.sources {
		for _, f := range src.files {
			if f.problem != nil {
				// A parser's error quotes the file.
				l.problems = append(l.problems, secret.Scrub(f.problem.Error()))
			}
			if f.playable() && !played[f.Path] {
				played[f.Path] = true
				l.add(f)
			}
		}
	}
	for _, src := range l.sources {
		if others := src.others(played); len(others) > 0 {
			l.passedOver = append(l.passedOver, folder.PassedOver(others, string(src.Kind)))
		}
	}
}

func (l *library) add(f *file) {
	l.played = append(l.played, f)
	for _, name := range slices.Compact([]string{strings.TrimSuffix(f.Name, path.Ext(f.Name)), f.Name, filepath.ToSlash(f.Path)}) {
		l.byPath[key{f.Kind, name}] = append(l.byPath[key{f.Kind, name}], f)
	}
	if f.Scenario != nil {
		l.byName[key{f.Kind, f.Scenario.Name}] = append(l.byName[key{f.Kind, f.Scenario.Name}], f)
	}
}

func (l *library) hasFolder() bool {
	return slices.ContainsFunc(l.sources, func(src *source) bool { return src.isFolder })
}

// contents returns all that there is to play.
func (l *library) contents() ([]scenarios.Scenario, []*cassettes.Cassette) {
	scripts, recordings := slices.Clone(l.builtIn), slices.Clone(l.recorded)
	for _, f := range l.played {
		if f.Scenario != nil {
			scripts = append(scripts, *f.Scenario)
		} else {
			recordings = append(recordings, f.Cassette)
		}
	}
	return scripts, recordings
}

// find returns the file with this path in its folder, with or without the
// extension, or else the scenario of this name. It returns nil if there is none.
func (l *library) find(wanted folder.Kind, name string) (*file, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	found := l.byPath[key{wanted, name}]
	if found == nil {
		found = l.byName[key{wanted, name}]
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("the %s %q could be %s or %s: give its whole path", wanted, name, found[0].Path, found[1].Path)
}

// refresh reads what has changed, and returns a line for each change to what is played.
func (l *library) refresh() (news []string) {
	touched := false
	for _, src := range l.sources {
		known := make(map[string]*file, len(src.files))
		for _, f := range src.files {
			known[f.Name] = f
		}
		listed, isFolder := src.Files()
		files := make([]*file, 0, len(listed))
		for _, now := range listed {
			f := known[now.Name]
			if delete(known, now.Name); f == nil {
				f = &file{}
			}
			if files = append(files, f); now.Err == nil && !f.stale(now.Info) {
				continue
			}
			if touched = true; l.load(f, now) {
				news = append(news, "read "+f.Path)
			}
		}
		for _, f := range src.files {
			if known[f.Name] == nil || !f.playable() {
				continue
			} else if slices.ContainsFunc(listed, f.hiddenBy) {
				files = append(files, f)
			} else {
				news = append(news, "removed "+f.Path)
			}
		}
		src.files, src.isFolder, touched = files, src.isFolder || isFolder, touched || len(known) > 0
	}
	if touched {
		l.index()
	}
	return news
}

// hiddenBy reports whether the file is in a folder that cannot be listed just now.
func (f *file) hiddenBy(other folder.File) bool {
	return other.Err != nil && (other.Path == f.Source.Path || strings.HasPrefix(f.Name, other.Name+"/"))
}

// stale reports whether a file may have changed. A write just after it was
// read can leave its size and time as they were.
func (f *file) stale(info fs.FileInfo) bool {
	const coarsestClock = 2 * time.Second
	if f.Info != nil && !info.Mode().IsRegular() {
		// A pipe can be read only once.
		return false
	}
	if f.Info == nil || !os.SameFile(f.Info, info) {
		return true
	}
	changed := f.Info.Size() != info.Size() || !f.Info.ModTime().Equal(info.ModTime())
	return changed || f.read.Sub(info.ModTime()).Abs() < coarsestClock
}

// load reads a file as it is now, and reports whether there is something new to play.
func (l *library) load(f *file, now folder.File) (changed bool) {
	f.File, f.read = now, time.Now()
	data, err := now.Read()
	if err != nil {
		f.Info, f.sum, f.problem = nil, 0, err
		return false
	}
	sum := xxhash.Sum64(data)
	if sum == f.sum {
		return false
	}
	content, err := now.Parse(data)
	if f.sum, f.problem = sum, err; err != nil {
		// One folder may hold both kinds, but a file that was played may not change its kind.
		if now.InFolder && !f.playable() && errors.Is(err, folder.ErrOtherKind) {
			f.problem = nil
		}
		return false
	}
	if content.Scenario != nil && len(l.tools) > 0 {
		content.Scenario.Tools = l.tools
	}
	f.Content = content
	return true
}
