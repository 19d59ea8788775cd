package textfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var noteFile = Kind{Name: "a note", Holds: func(r io.Reader) bool {
	data, _ := io.ReadAll(r)
	return strings.HasPrefix(string(data), "note")
}}

func put(path, text string) error {
	return Replace(path, noteFile, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// contents maps the name of each file in a folder to its text.
func contents(t *testing.T, folder string) map[string]string {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		files[entry.Name()] = string(data)
	}
	return files
}

func TestReplaceIsWholeAndOnlyOverItsOwnKind(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, put("a", ""))
	require.NoError(t, put("a", "note 1"))
	require.NoError(t, put("b", "source"))

	assert.ErrorContains(t, put("b", "note"), "b was not written: it is not a note")
	assert.ErrorContains(t, put(".", "note"), "not a regular file")
	assert.ErrorContains(t, put("c/", "note"), "not a regular file")
	stopped := errors.New("stopped")
	assert.ErrorIs(t, Replace("a", noteFile, func(w io.Writer) error {
		_, _ = io.WriteString(w, "note 2")
		return stopped
	}), stopped)
	assert.Equal(t, map[string]string{"a": "note 1", "b": "source"}, contents(t, "."))
}

func TestReplaceFollowsLinksToAFileYetToBeMade(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("real/inner", 0o777))
	if os.Symlink("real/inner", "folder") != nil {
		t.Skip("links cannot be made here")
	}
	require.NoError(t, errors.Join(os.Symlink("../file", "folder/second"), os.Symlink("folder/second", "first"), os.Symlink("loop", "loop")))
	require.NoError(t, put("first", "note"))
	assert.Equal(t, "note", contents(t, "real")["file"])
	assert.ErrorContains(t, put("loop", "note"), "loop was not written")
}

func TestOneOfManyCommitsWins(t *testing.T) {
	folder := t.TempDir()
	for range 20 {
		var drafts []*Draft
		for i := range 8 {
			target, err := Inspect(filepath.Join(folder, "a"), noteFile)
			require.NoError(t, err)
			drafts = append(drafts, target.Draft())
			_, err = io.WriteString(drafts[i], "note "+strconv.Itoa(i))
			require.NoError(t, err)
		}
		var writers sync.WaitGroup
		var wins, winner atomic.Int32
		for i, draft := range drafts {
			writers.Go(func() {
				defer draft.Discard()
				if draft.CommitIfUnchanged() == nil {
					wins.Add(1)
					winner.Store(int32(i))
				}
			})
		}
		writers.Wait()
		require.EqualValues(t, 1, wins.Load())
		require.Equal(t, map[string]string{"a": "note " + strconv.Itoa(int(winner.Load()))}, contents(t, folder))
	}
}
