package corpus

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, steptwo, provider string) (base string) {
	server := exec.CommandContext(t.Context(), steptwo, "serve", "--addr", "127.0.0.1:0", "--provider", provider)
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimPrefix(strings.TrimSpace(line), "listening on ")
}

// post returns the status, and the reply's texts without their JSON escapes.
func post(t *testing.T, url string, body []byte) (status int, texts string) {
	resp, err := http.Post(url, "application/json", bytes.NewReader(body))
	require.NoError(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(reply)); ; {
		token, err := decoder.Token()
		if err != nil {
			return resp.StatusCode, texts
		}
		if text, ok := token.(string); ok {
			texts += text + "\n"
		}
	}
}

// These requests are composed from public evidence, so they are in the repository.
func TestTheServerRefusesAsEachProviderDoes(t *testing.T) {
	steptwo := filepath.Join(t.TempDir(), "steptwo.exe")
	output, err := exec.Command("go", "build", "-o", steptwo, "../../cmd/steptwo").CombinedOutput()
	require.NoError(t, err, "%s", output)
	cases, err := os.ReadFile("../rules/testdata/refusals.jsonl")
	require.NoError(t, err)

	servers, count := map[string]string{}, 0
	for line := range bytes.Lines(cases) {
		var c struct {
			ID, Provider, Path string
			Request, Repaired  json.RawMessage
			Status             int
			Message            string `json:"message_contains"`
		}
		require.NoError(t, json.Unmarshal(line, &c))
		if servers[c.Provider] == "" {
			servers[c.Provider] = serve(t, steptwo, c.Provider)
		}
		status, texts := post(t, servers[c.Provider]+c.Path, c.Request)
		assert.Equal(t, c.Status, status, c.ID)
		assert.Contains(t, texts, c.Message, c.ID)
		status, texts = post(t, servers[c.Provider]+c.Path, c.Repaired)
		assert.Equal(t, http.StatusOK, status, "%s, repaired: %s", c.ID, texts)
		count++
	}
	t.Logf("%d requests and their repaired twins", count)
	assert.GreaterOrEqual(t, count, 112)
}
