package child

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/provider"
)

func get(t *testing.T, url string) string {
	res, err := http.Get(url)
	require.NoError(t, err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	return string(body)
}

func TestSandbox(t *testing.T) {
	user := Env{"EDITOR=vi", "no_proxy=corp.test", "AWS_DEFAULT_REGION=eu-west-1", "LANGSMITH_TRACING=true"}
	for _, name := range strings.Fields(`OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ADMIN_KEY ANTHROPIC_AUTH_TOKEN GOOGLE_API_KEY XAI_API_KEY
		AWS_PROFILE AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`) {
		user = append(user, name+"=real-secret")
	}
	s, err := NewSandbox(StandIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.String()) })), user)
	require.NoError(t, err)
	defer s.Close()

	assert.NotContains(t, strings.Join(s.Env, "\n"), "real-secret")
	assert.Equal(t, "real-secret", user.Get("OPENAI_API_KEY"), "the caller's list is unchanged")
	base := s.Env.Get("STEPTWO_URL")
	for name, want := range map[string]string{
		"OPENAI_BASE_URL": base + "/v1", "ANTHROPIC_BASE_URL": base, "OLLAMA_HOST": base, "MISTRAL_API_KEY": DummyKey,
		"GCE_METADATA_HOST": strings.TrimPrefix(base, "http://"),
		"EDITOR":            "vi", "NO_PROXY": "corp.test,127.0.0.1,localhost", "AWS_REGION": "eu-west-1", "LANGSMITH_TRACING": "false",
	} {
		assert.Equal(t, want, s.Env.Get(name), name)
	}

	assert.Equal(t, "/v1/chat/completions", get(t, s.Env.Get("OPENAI_BASE_URL")+"/chat/completions"))
	assert.Equal(t, "https://api.groq.com/openai/v1/chat/completions", get(t, s.Env.Get("GROQ_BASE_URL")+"/openai/v1/chat/completions"))

	path := s.Env.Get("GOOGLE_APPLICATION_CREDENTIALS")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var credentials struct {
		TokenURL string `json:"token_url"`
	}
	require.NoError(t, json.Unmarshal(data, &credentials))
	require.True(t, strings.HasPrefix(credentials.TokenURL, base))
	assert.Contains(t, get(t, credentials.TokenURL), DummyKey)
	s.Close()
	assert.NoFileExists(t, path)
}

func TestEachBaseURLLeadsToItsOwnAPIAndRules(t *testing.T) {
	user := Env{"OPENAI_WEBSOCKET_BASE_URL=wss://real.test/v1"}
	s, err := NewSandbox(StandIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if codec, route := all.Match(r.URL, nil); codec != nil {
			_, _ = fmt.Fprint(w, codec.Traits().API, " at ", provider.At(r.URL, route, codec.Traits()))
		}
	})), user)
	require.NoError(t, err)
	defer s.Close()
	for _, c := range []struct{ name, added, want string }{
		{"AWS_BEDROCK_BASE_URL", "/responses", "openai-responses at bedrock"},
		{"BEDROCK_MANTLE_API_BASE", "/chat/completions", "openai-chat at bedrock"},
		{"AWS_BEDROCK_RUNTIME_ENDPOINT", "/model/m/converse", "bedrock at bedrock"},
		{"ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "/v1/messages", "anthropic at anthropic"},
		{"ANTHROPIC_AWS_BASE_URL", "/v1/messages", "anthropic at anthropic"},
		{"ANTHROPIC_GOOGLE_CLOUD_BASE_URL", "/v1/messages", "anthropic at anthropic"},
		{"VERTEXAI_API_BASE", ":generateContent", "gemini at vertex"},
		{"VERTEXAI_API_BASE", ":streamRawPredict", "anthropic at vertex"},
		{"AZURE_OPENAI_BASE_PATH", "/d/chat/completions", "openai-chat at azure"},
		{"XAI_API_BASE", "/chat/completions", "openai-chat at generic"},
		{"LITELLM_PROXY_API_BASE", "/chat/completions", "openai-chat at generic"},
	} {
		assert.Equal(t, c.want, get(t, s.Env.Get(c.name)+c.added), c.name)
	}
	assert.Equal(t, strings.Replace(s.Env.Get("OPENAI_BASE_URL"), "http", "ws", 1), s.Env.Get("OPENAI_WEBSOCKET_BASE_URL"))
	assert.Empty(t, user.Toward("http://127.0.0.1:1").Get("OPENAI_WEBSOCKET_BASE_URL"))
}

func TestOnlyAzureClientMissesTheBaseURL(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node")
	}
	s, err := NewSandbox(http.NotFoundHandler(), append(os.Environ(), "NODE_OPTIONS=--title=kept"))
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.AdmitAzure())
	output, err := run(t.Context(), []string{"node", "-e", `
		class OpenAI { constructor(url = process.env.OPENAI_BASE_URL) { this.url = url } }
		class AzureOpenAI { constructor(url = process.env.OPENAI_BASE_URL) { this.url = url } }
		process.env.STEPTWO_URL = "set";
		console.log([new AzureOpenAI().url, new OpenAI().url, process.env.STEPTWO_URL, process.title].join())`}, s.Env)
	require.NoError(t, err, output)
	assert.Equal(t, ","+s.Env.Get("OPENAI_BASE_URL")+",set,kept", strings.TrimSpace(output))
}
