package play

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/values"
)

// A landmark is the first path of the project in a cassette's requests. A replay may start
// in another folder of the project than the recording did, and the loop's own spelling of
// that path shows it. A model knows only the paths that it was told, so this comes before any call.
type landmark struct {
	values map[string]string
	path   []byte
}

// restOfPath takes one more byte too, so that no longer path begins with it.
var restOfPath = regexp.MustCompile(`^(?:[^"\\\s]|\\[/\\u])*(?s:.)?`)

// landmarkOf returns nil if there is none.
func landmarkOf(c *cassettes.Cassette) *landmark {
	l := &landmark{values: values.Merged(c.Values)}
	then := l.values[values.Cwd]
	if now, _ := os.Getwd(); then == "" || then == now {
		return nil
	}
	for _, in := range c.Interactions {
		// Under a drive that nobody has, the folder and those above it differ in their first byte.
		body := in.Request.Body
		if start := phrase.Shared(string(body), string(l.move(body, "_:/"+then))); start < len(body) {
			end := start + phrase.Shared(string(body[start:min(len(body), start+len(then))]), then)
			l.path = body[start : end+len(restOfPath.Find(body[end:]))]
			return l
		}
	}
	return nil
}

func (l *landmark) move(text []byte, folder string) []byte {
	one := cassettes.Cassette{Values: l.values, Interactions: []cassettes.Interaction{{Request: cassettes.Request{Body: text}}}}
	return one.With(values.Merged(l.values, map[string]string{values.Cwd: folder})).Interactions[0].Request.Body
}

// folderIn returns the folder that a request shows to stand for the recorded one, or "".
// It is the working folder, one above it, or one below it that is named as the recorded one was.
func (l *landmark) folderIn(body []byte) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	var folders []string
	for names := strings.Split(filepath.ToSlash(l.values[values.Cwd]), "/"); len(names) > 1; names = names[1:] {
		below := filepath.Join(here, filepath.Join(names[1:]...))
		if _, err := os.Stat(below); err == nil {
			folders = append(folders, below)
		}
	}
	for above := here; above != filepath.Dir(above); above = filepath.Dir(above) {
		folders = append(folders, above)
	}
	for _, folder := range folders {
		if bytes.Contains(body, l.move(l.path, folder)) {
			return folder
		}
	}
	return ""
}
