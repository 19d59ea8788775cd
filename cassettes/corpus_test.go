package cassettes

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func corpusFiles(t testing.TB, folder string) (paths []string) {
	root := os.Getenv("STEPTWO_CORPUS")
	if root == "" {
		t.Skip("STEPTWO_CORPUS is not set")
	}
	require.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && filepath.Ext(path) != ".tsv" {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(t, paths)
	return paths
}

// readable reports whether a body is JSON, JSON Lines or an event stream.
func readable(body []byte) bool {
	body = bytes.TrimSpace(body)
	line, _, _ := bytes.Cut(body, []byte("\n"))
	return len(body) == 0 || json.Valid(body) || json.Valid(line) ||
		bytes.Contains(body, []byte("data:")) || bytes.Contains(body, []byte(":message-type"))
}

func TestCorpusFormats(t *testing.T) {
	paths := corpusFiles(t, "formats")
	folder := filepath.Join(os.Getenv("STEPTWO_CORPUS"), "formats")
	index, err := os.ReadFile(filepath.Join(folder, "index.tsv"))
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(index)), "\n")[1:]
	require.Len(t, rows, len(paths))
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		c, err := Load(filepath.Join(folder, cells[0]))
		if !assert.NoError(t, err) {
			continue
		}
		exchanges, _ := strconv.Atoi(cells[2])
		assert.GreaterOrEqual(t, len(c.Interactions), exchanges, c.Name)
		for _, in := range c.Interactions {
			assert.False(t, in.Response.Broken, "%s:%d", c.Name, in.Line)
			if in.Request.Method == "POST" {
				assert.True(t, readable(in.Request.Body), "%s:%d request %.40q", c.Name, in.Line, in.Request.Body)
				assert.True(t, readable(in.Response.Body), "%s:%d response %.40q", c.Name, in.Line, in.Response.Body)
			}
		}
	}
}

func TestCorpusTraffic(t *testing.T) {
	for _, path := range corpusFiles(t, "traffic") {
		c, err := Load(path)
		require.NoError(t, err)
		require.NotEmpty(t, c.Interactions, path)
		for i, in := range c.Interactions {
			assert.True(t, readable(in.Request.Body), "%s #%d request %.40q", path, i, in.Request.Body)
			assert.True(t, in.Response.Status != 200 || readable(in.Response.Body), "%s #%d response %.40q", path, i, in.Response.Body)
		}
	}
}

func BenchmarkCorpusHAR(b *testing.B) {
	paths := corpusFiles(b, "traffic")
	for b.Loop() {
		for _, path := range paths {
			_, err := Load(path)
			require.NoError(b, err)
		}
	}
}

func corpusCassettes(t testing.TB) (all []*Cassette) {
	for _, path := range append(corpusFiles(t, "formats"), corpusFiles(t, "traffic")...) {
		c, err := Load(path)
		require.NoError(t, err)
		all = append(all, c)
	}
	return all
}

func TestCorpusHasNoSecrets(t *testing.T) {
	for _, c := range corpusCassettes(t) {
		assert.Empty(t, c.Secrets(), c.Name)
	}
}

func TestCorpusSurvivesSaving(t *testing.T) {
	changed, total := 0, 0
	for _, c := range corpusCassettes(t) {
		saved, err := Parse(c.Name, written(t, c))
		require.NoError(t, err)
		require.Len(t, saved.Interactions, len(c.Interactions))
		for i, in := range c.Interactions {
			out := saved.Interactions[i]
			for _, pair := range [][2][]byte{{in.Request.Body, out.Request.Body}, {in.Response.Body, out.Response.Body}} {
				if total++; bytes.Equal(pair[0], pair[1]) {
					continue
				}
				changed++
				at := 0
				for at < min(len(pair[0]), len(pair[1])) && pair[0][at] == pair[1][at] {
					at++
				}
				t.Logf("%.50q", pair[0][max(at-20, 0):])
				assert.Regexp(t, "REDACTED|000000000000", string(pair[1]), c.Name)
				assert.Equal(t, json.Valid(pair[0]), json.Valid(pair[1]), c.Name)
			}
		}
	}
	t.Logf("scrubbing changed %d of %d bodies", changed, total)
	assert.Less(t, changed, total/100)
}

func BenchmarkCorpusSecrets(b *testing.B) {
	all := corpusCassettes(b)
	for b.Loop() {
		for _, c := range all {
			c.Secrets()
		}
	}
}

func TestCorpusPlainYAML(t *testing.T) {
	taken := 0
	for _, path := range corpusFiles(t, "formats") {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		if agreesWithLibrary(t, data) {
			taken++
		}
	}
	t.Logf("%d files took the quick way", taken)
	assert.Positive(t, taken)
}
