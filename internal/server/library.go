package server

import (
	"cmp"
	"context"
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
	"github.com/steptwo/steptwo/scenarios"
)

// A kind is a kind of file.
type kind string

const (
	scenarioKind kind = "scenario"
	cassetteKind kind = "cassette"
)

// A library holds the files that the server was given. Clients choose among
// what it has read; no name from a client ever reaches the file system.
type library struct {
	// builtIn and recorded came with the configuration, not from files.
	builtIn  []scenarios.Scenario
	recorded []*cassettes.Cassette
	tools    []scenarios.Tool
	sources  []*source
}

// A source is a file or folder named on the command line.
type source struct {
	path   string
	kind   kind
	folder bool
	files  []*file
	// problem is why it could not be looked at, the last time.
	problem error
}

// A file is the last good version of a scenario or cassette.
type file struct {
	// name is the path within its folder, with slashes; path is for messages.
	name, path string
	info       fs.FileInfo
	// read is when it was read, and sum a hash of what it held then.
	read time.Time
	sum  uint64
	// Both are nil for a file of some other kind.
	scenario *scenarios.Scenario
	cassette *cassettes.Cassette
	// problem is why the present version is not the one that is played.
	problem error
}

func openLibrary(config Config) (*library, error) {
	l := &library{builtIn: config.Stub.Scenarios, recorded: config.Stub.Cassettes, tools: config.Tools}
	for i, path := range slices.Concat(config.ScenarioPaths, config.CassettePaths) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		src := &source{path: path, kind: cassetteKind, folder: info.IsDir()}
		if i < len(config.ScenarioPaths) {
			src.kind = scenarioKind
		}
		l.sources = append(l.sources, src)
	}
	l.refresh()
	if problems := l.problems(); len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	for _, src := range l.sources {
		if !slices.ContainsFunc(src.files, (*file).playable) {
			return nil, fmt.Errorf("%s holds no %s", src.path, src.kind)
		}
	}
	return l, nil
}

func (f *file) playable() bool { return f.scenario != nil || f.cassette != nil }

func (l *library) hasFolder() bool {
	return slices.ContainsFunc(l.sources, func(src *source) bool { return src.folder })
}

// contents returns all that there is to play. A file that two sources hold counts once.
func (l *library) contents() ([]scenarios.Scenario, []*cassettes.Cassette) {
	scripts, recordings := slices.Clone(l.builtIn), slices.Clone(l.recorded)
	for f := range l.playable {
		if f.scenario != nil {
			scripts = append(scripts, *f.scenario)
		} else {
			recordings = append(recordings, f.cassette)
		}
	}
	return scripts, recordings
}

func (l *library) playable(yield func(*file) bool) {
	seen := map[string]bool{}
	for _, src := range l.sources {
		for _, f := range src.files {
			if f.playable() && !seen[f.path] && !yield(f) {
				return
			}
			seen[f.path] = seen[f.path] || f.playable()
		}
	}
}

func (l *library) problems() (problems []string) {
	for _, src := range l.sources {
		if src.problem != nil {
			problems = append(problems, src.problem.Error())
		}
		for _, f := range src.files {
			if f.problem != nil {
				problems = append(problems, f.problem.Error())
			}
		}
	}
	return problems
}

// find returns the file with this path in its folder, with or without the
// extension, or else the scenario of this name. It returns nil if there is none.
func (l *library) find(wanted kind, name string) (*file, error) {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	var byPath, byName []*file
	for f := range l.playable {
		switch {
		case f.scenario != nil != (wanted == scenarioKind):
		case name == f.name || name == strings.TrimSuffix(f.name, path.Ext(f.name)) || name == filepath.ToSlash(f.path):
			byPath = append(byPath, f)
		case f.scenario != nil && name == f.scenario.Name:
			byName = append(byName, f)
		}
	}
	if len(byPath) == 0 {
		byPath = byName
	}
	switch len(byPath) {
	case 0:
		return nil, nil
	case 1:
		return byPath[0], nil
	}
	return nil, fmt.Errorf("the %s %q could be %s or %s: give its whole path", wanted, name, byPath[0].path, byPath[1].path)
}

// refresh reads what has changed, and returns a line for each change to what is played.
func (l *library) refresh() (news []string) {
	for _, src := range l.sources {
		known := map[string]*file{}
		for _, f := range src.files {
			known[f.name] = f
		}
		var files []*file
		src.problem = src.scan(func(name string, info fs.FileInfo, err error, read func() ([]byte, error)) {
			f := cmp.Or(known[name], &file{name: name, path: src.pathOf(name)})
			delete(known, name)
			if files = append(files, f); err != nil {
				f.info, f.sum, f.problem = nil, 0, fmt.Errorf("%s: %w", f.path, err)
			} else if f.stale(info) && l.load(f, src, info, read) {
				news = append(news, "read "+f.path)
			}
		})
		for _, f := range src.files {
			if known[f.name] == nil {
				continue
			} else if src.problem != nil {
				files = append(files, f)
			} else if f.playable() {
				news = append(news, "removed "+f.path)
			}
		}
		src.files = files
	}
	return news
}

// stale reports whether a file may have changed. A write just after it was
// read can leave its size and time as they were.
func (f *file) stale(info fs.FileInfo) bool {
	const coarsestClock = 2 * time.Second
	if f.info != nil && !info.Mode().IsRegular() {
		// A pipe can be read only once.
		return false
	}
	if f.info == nil || !os.SameFile(f.info, info) {
		return true
	}
	changed := f.info.Size() != info.Size() || !f.info.ModTime().Equal(info.ModTime())
	return changed || f.read.Sub(info.ModTime()).Abs() < coarsestClock
}

// load reads a file, and reports whether there is something new to play.
func (l *library) load(f *file, src *source, info fs.FileInfo, read func() ([]byte, error)) (changed bool) {
	if info.Size() > cassettes.MaxFileSize {
		f.problem = fmt.Errorf("%s: larger than the limit of %d MB", f.path, cassettes.MaxFileSize>>20)
		return false
	}
	f.info, f.read = info, time.Now()
	data, err := read()
	if err != nil {
		f.info, f.sum, f.problem = nil, 0, err
		return false
	}
	sum := xxhash.Sum64(data)
	if sum == f.sum {
		return false
	}
	f.sum, f.problem = sum, l.parse(f, src, data)
	return f.problem == nil && f.playable()
}

// parse passes over a file of the other kind, so that one folder can hold both.
func (l *library) parse(f *file, src *source, data []byte) error {
	mayBeOther := src.folder && !f.playable()
	if src.kind == cassetteKind {
		cassette, err := cassettes.Parse(f.path, data)
		switch {
		case mayBeOther && errors.Is(err, cassettes.ErrNotCassette):
			return nil
		case err == nil && len(cassette.Interactions) == 0:
			return fmt.Errorf("%s: the cassette has no interactions", f.path)
		case err == nil:
			f.cassette = cassette
		}
		return err
	}
	scenario, err := scenarios.Parse(f.path, data)
	if err != nil {
		if _, notCassette := cassettes.Parse(f.path, data); mayBeOther && notCassette == nil {
			return nil
		}
		return err
	}
	if len(l.tools) > 0 {
		scenario.Tools = l.tools
	}
	f.scenario = &scenario
	return nil
}

func (src *source) pathOf(name string) string {
	if !src.folder {
		return filepath.Clean(src.path)
	}
	return filepath.Join(src.path, filepath.FromSlash(name))
}

// scan visits each of the source's files. No link leads it out of a folder.
func (src *source) scan(visit func(name string, info fs.FileInfo, err error, read func() ([]byte, error))) error {
	if !src.folder {
		info, err := os.Stat(src.path)
		visit(filepath.Base(src.path), info, err, func() ([]byte, error) { return os.ReadFile(src.path) })
		return nil
	}
	root, err := os.OpenRoot(src.path)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case ignored(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case ignored(entry.Name()) || entry.IsDir() || !src.wants(name):
			return nil
		}
		if info, err := root.Stat(name); err != nil || info.Mode().IsRegular() {
			visit(name, info, err, func() ([]byte, error) { return root.ReadFile(name) })
		}
		return nil
	})
}

func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"node_modules", "site-packages", "steptwo.yaml"}, name)
}

func (src *source) wants(name string) bool {
	name, extensions := strings.ToLower(name), []string{".yaml", ".yml", ".json"}
	if src.kind == cassetteKind {
		name, extensions = strings.TrimSuffix(name, ".gz"), append(extensions, ".har", ".httprr")
	}
	return slices.Contains(extensions, path.Ext(name))
}

// watch reloads the files from time to time, which keeps the file system off
// the path of a request. A large folder is looked at less often.
func (s *Server) watch(ctx context.Context) {
	const interval = 300 * time.Millisecond
	for pause := interval; len(s.library.sources) > 0; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		s.mu.Lock()
		s.reload()
		s.mu.Unlock()
		pause = min(max(interval, 50*time.Since(began)), 10*interval)
	}
}

// reload gives the shared stub what has changed. The caller holds the lock.
func (s *Server) reload() {
	before := s.library.problems()
	news := s.library.refresh()
	if len(news) > 0 {
		if err := s.state.Load().shared.Replace(s.library.contents()); err != nil {
			news = []string{"cannot reload: " + err.Error()}
		}
	}
	for _, problem := range s.library.problems() {
		if !slices.Contains(before, problem) {
			news = append(news, problem+"; the last good version, if any, is still played")
		}
	}
	for _, line := range news {
		s.log.printf("%s", line)
	}
}

// lookUp finds a file for a new run, as it is on disk now. Its content is copied out.
func (s *Server) lookUp(wanted kind, name string, hasFallback bool) (found file, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, _ := s.library.find(wanted, name)
	if f == nil && !hasFallback || f != nil && f.edited() {
		s.reload()
	}
	if f, err = s.library.find(wanted, name); f != nil {
		found = *f
	}
	return found, err
}

func (f *file) edited() bool {
	info, err := os.Stat(f.path)
	return err != nil || f.stale(info)
}
