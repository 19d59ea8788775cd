package harness_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

// Correct parts must pass on real tools and turns, not only on probes.
func TestCorpusParts(t *testing.T) {
	root := os.Getenv("STEPTWO_CORPUS")
	if root == "" {
		t.Skip("STEPTWO_CORPUS is not set")
	}
	var paths []string
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "formats"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(path, "go-vcr") {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(t, paths)
	for _, in := range []wire.API{wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic, wire.Gemini} {
		t.Run(string(in), func(t *testing.T) {
			harness.Parts(t, reference.Loop{
				API: in, Stream: true, Dispatch: reference.Dispatch,
				Emit:      func(tools []wire.Tool) ([]byte, error) { return reference.Emit(in, tools) },
				Parse:     func(body io.Reader) (*wire.Turn, error) { return reference.Parse(in, body) },
				Serialise: func(results []wire.Result) ([]byte, error) { return reference.Serialise(in, results) },
			}, harness.Recorded(paths...))
		})
	}
}
