package server

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodeSuite(t *testing.T) {
	if os.Getenv("STEPTWO_NODE") != "1" {
		t.Skip("set STEPTWO_NODE=1 to run the tests that need Node")
	}
	f := start(t, Config{Exposed: true})
	node := exec.CommandContext(t.Context(), "node", "--test", "testdata/node/control.test.mjs")
	node.Env = append(os.Environ(), "STEPTWO_URL="+f.url, "STEPTWO_TOKEN="+f.Token())
	output, err := node.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, 51, f.control("GET report", "").counts().Passed)
}
