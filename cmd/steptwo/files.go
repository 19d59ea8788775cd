package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// walk calls visit for each wanted file under a folder, in lexical order, and
// for each folder that cannot be read. It leaves out hidden entries and
// installed packages, and follows links to files only.
func walk(folder string, wanted func(name string) bool, visit func(path string, err error)) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		visit(folder, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		switch {
		case strings.HasPrefix(name, ".") || name == "node_modules" || name == "site-packages" || name == projectFileName:
		case entry.IsDir():
			walk(path, wanted, visit)
		case !wanted(name):
		case entry.Type().IsRegular():
			visit(path, nil)
		case entry.Type() == fs.ModeSymlink:
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				visit(path, err)
			}
		}
	}
}

// filesUnder lists what walk finds, or returns its first error.
func filesUnder(folder string, wanted func(name string) bool) (paths []string, first error) {
	walk(folder, wanted, func(path string, err error) {
		if paths = append(paths, path); first == nil {
			first = err
		}
	})
	return paths, first
}

// isDataName reports whether a file in a folder may be a cassette or a request.
// Source code and prose often quote one, and *.failed is a rejected recording.
func isDataName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return slices.Contains([]string{".yaml", ".yml", ".json", ".har", ".httprr"}, extension)
}
