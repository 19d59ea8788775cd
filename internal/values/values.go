// Package values names the texts that differ between a recording and its replay.
package values

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The values that need no naming: the working folder with its links resolved and
// as a shell has it, the home folder, and the temporary folders of go test and pytest.
const (
	Cwd     = "cwd"
	Pwd     = "pwd"
	Home    = "home"
	TempDir = "tempdir"
	TmpPath = "tmp_path"
)

// Least is the length below which a value would be found everywhere.
const Least = 4

var validName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// Check says why a value cannot follow a replay, if it cannot. An empty one stays as it was recorded.
func Check(name, text string) error {
	switch {
	case !validName.MatchString(name):
		return fmt.Errorf("%.100q cannot name a value: use letters, digits, _ and -", name)
	case text != "" && len(text) < Least:
		return fmt.Errorf("the value %s has fewer than %d characters, so it would be found inside other text", name, Least)
	case !utf8.ValidString(text):
		return fmt.Errorf("the value %s is not UTF-8", name)
	}
	return nil
}

// Merged returns a new set, with names in lower case. Of two with one name, the later stands.
func Merged(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		for _, name := range slices.Sorted(maps.Keys(set)) {
			all[strings.ToLower(name)] = set[name]
		}
	}
	return all
}

// Lacking returns the names that a user gave in one set, and that the other lacks.
func Lacking(in, from map[string]string) (names []string) {
	in, from = Merged(in), Merged(from)
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if _, has := in[name]; !has && !slices.Contains([]string{Cwd, Pwd, Home, TempDir, TmpPath}, name) {
			names = append(names, name)
		}
	}
	return names
}
