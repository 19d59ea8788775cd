package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveOnce starts the command, sends each body to it, and stops it as a signal would.
func serveOnce(t *testing.T, flags []string, bodies ...string) (status int, stdout, stderr string) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reader, writer := io.Pipe()
	var logged strings.Builder
	root := newRoot()
	root.SetContext(ctx)
	root.SetArgs(append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...))
	root.SetOut(writer)
	root.SetErr(&logged)
	exited := make(chan int, 1)
	go func() {
		exited <- execute(root)
		writer.Close()
	}()
	out := bufio.NewReader(reader)
	if line, err := out.ReadString('\n'); err == nil {
		require.Regexp(t, `^listening on http://127\.0\.0\.1:[1-9]\d*\n$`, line)
		for _, body := range bodies {
			resp, err := http.Post(strings.Fields(line)[2]+"/v1/chat/completions", "application/json", strings.NewReader(body))
			require.NoError(t, err)
			resp.Body.Close()
		}
	}
	interrupt()
	rest, _ := io.ReadAll(out)
	return <-exited, string(rest), logged.String()
}

func TestServeExitsByItsVerdict(t *testing.T) {
	const hello = `{"model":"gpt-4o","messages":[{"role":"user","content":"Hello"}]}`
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "greeting.yaml"), []byte("turns: [{text: Hi}]"), 0o600))
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	for name, c := range map[string]struct {
		flags, bodies  []string
		status         int
		stdout, stderr string
	}{
		"sound":      {[]string{"--format", "json"}, []string{hello}, exitPassed, `{"scenario":"server","outcome":"pass","findings":[]`, "200 openai-chat"},
		"malformed":  {nil, []string{hello, "{"}, exitFailed, "malformed-request", "malformed-request"},
		"vacuous":    {nil, nil, exitFailed, "no-request", ""},
		"folder":     {[]string{"--scenario", folder}, []string{hello}, exitPassed, "", "of greeting"},
		"not played": {[]string{"--scenario", "parallel", "--tool", "look"}, []string{hello}, exitFailed, "script-mismatch", ""},
		"faults":     {[]string{"--fault-rate", "1", "--fault-kind", "429"}, []string{hello}, exitPassed, "", "429 openai-chat"},
		"taken port": {[]string{"--addr", taken.Addr().String()}, nil, exitUnable, "", "choose another --addr"},
		"no such":    {[]string{"--scenario", "nonesuch"}, nil, exitUnable, "", "nonesuch"},
		"bad rate":   {[]string{"--fault-rate", "10"}, nil, exitUnable, "", "from 0 to 1"},
	} {
		t.Run(name, func(t *testing.T) {
			status, stdout, stderr := serveOnce(t, c.flags, c.bodies...)
			assert.Equal(t, c.status, status, stdout+stderr)
			assert.Contains(t, stdout, c.stdout)
			assert.Contains(t, stderr, c.stderr)
		})
	}
}
