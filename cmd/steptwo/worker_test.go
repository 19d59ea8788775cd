package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// folderMarker fills the working folder with cassettes, and returns a marker that names it.
func folderMarker(t testing.TB, cassettes int) message {
	cassette, err := os.ReadFile("../../cassettes/examples/openai-chat/single.yaml")
	require.NoError(t, err)
	dir := t.TempDir()
	t.Chdir(dir)
	for i := range cassettes {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), cassette, 0o600))
	}
	return message{Do: "begin", Dir: dir, Options: []byte(`{"cassette":"."}`)}
}

func TestWorkerReadsAFolderAgainOnlyWhenACassetteChanges(t *testing.T) {
	m, w := folderMarker(t, 2), &worker{plans: map[string]*testPlan{}}
	defer w.abandon()
	begin := func(name string) (*testPlan, error) {
		m.Name = name
		_, err := w.do(&m)
		return w.plans[m.planKey()], err
	}
	first, err := begin("0.yaml")
	require.NoError(t, err)
	second, err := begin("1.yaml")
	require.NoError(t, err)
	assert.Same(t, first, second)

	require.NoError(t, os.WriteFile("1.yaml", []byte("version: 2\ninteractions: []\n"), 0o600))
	_, err = begin("1.yaml")
	assert.ErrorContains(t, err, "no interactions")
}

func BenchmarkWorkerFolder(b *testing.B) {
	for _, n := range []int{30, 300} {
		b.Run(fmt.Sprint("cassettes=", n), func(b *testing.B) {
			m := folderMarker(b, n)
			for b.Loop() {
				w := &worker{plans: map[string]*testPlan{}}
				for i := range n {
					m.Name = fmt.Sprint(i, ".yaml")
					_, err := w.do(&m)
					require.NoError(b, err)
				}
				w.abandon()
			}
		})
	}
}
