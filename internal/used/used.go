// Package used keeps the list of cassettes that a test suite has used, for
// `steptwo unused`. The suite may be many processes, so the list is a file.
package used

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Env names the file. Without it, nothing is kept.
const Env = "STEPTWO_USED"

// Later returns a function that adds a cassette to the list. Its path is taken
// from the working folder as that is now.
func Later(cassette string) (note func()) {
	list := os.Getenv(Env)
	if list == "" {
		return func() {}
	}
	path, _ := filepath.Abs(cassette)
	return func() {
		// A line that is lost shows as an unused cassette, and must not fail a test.
		if file, err := os.OpenFile(list, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = file.WriteString(strconv.Quote(path) + "\n")
			_ = file.Close()
		}
	}
}

// Note adds a cassette to the list.
func Note(cassette string) { Later(cassette)() }

// Read returns a test of whether a list has a cassette, under any path that leads to it.
func Read(list string) (has func(cassette string) bool, _ error) {
	text, err := os.ReadFile(list)
	paths := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		if path, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			paths[resolved(path)] = true
		}
	}
	return func(cassette string) bool { return paths[resolved(cassette)] }, err
}

func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
