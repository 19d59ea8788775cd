package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The key has no known shape, so only its header shows what it is.
func TestServeReportsHoldNoKeyOfAClient(t *testing.T) {
	const key = "plumtree7harbour4lantern"
	const printed = `{"model":"gpt-4o","messages":[{"role":"user","content":"Hi"},` +
		`{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{\"at\":\"` + key + `\"}"}},` +
		`{"id":"b","type":"function","function":{"name":"look","arguments":"{}"}}]},{"role":"tool","tool_call_id":"b","content":"I saw ` + key + `"}]}`
	for _, format := range []string{"text", "json", "github"} {
		t.Run(format, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			junit, page := filepath.Join(t.TempDir(), "junit.xml"), filepath.Join(t.TempDir(), "page.html")
			reader, writer := io.Pipe()
			var logged strings.Builder
			root := newRoot()
			root.SetContext(ctx)
			root.SetArgs([]string{"serve", "--addr", "127.0.0.1:0", "--format", format, "--junit", junit, "--html", page})
			root.SetOut(writer)
			root.SetErr(&logged)
			exited := make(chan int, 1)
			go func() {
				exited <- execute(root)
				writer.Close()
			}()
			out := bufio.NewReader(reader)
			line, err := out.ReadString('\n')
			require.NoError(t, err)
			req, err := http.NewRequest(http.MethodPost, strings.Fields(line)[2]+"/v1/chat/completions", strings.NewReader(printed))
			require.NoError(t, err)
			req.Header.Set("Authorization", "Bearer "+key)
			resp, err := http.DefaultClient.Do(req)
			require.NoError(t, err)
			resp.Body.Close()
			interrupt()
			stdout, _ := io.ReadAll(out)
			require.Equal(t, exitFailed, <-exited)

			outputs := map[string]string{"stdout": string(stdout), "stderr": logged.String()}
			for _, path := range []string{junit, page} {
				data, err := os.ReadFile(path)
				require.NoError(t, err)
				outputs[filepath.Base(path)] = string(data)
			}
			for name, text := range outputs {
				assert.True(t, strings.Contains(text, "unanswered-call"), "%s lacks the finding", name)
				assert.False(t, strings.Contains(text, key[:8]), "%s shows the key", name)
			}
		})
	}
}
