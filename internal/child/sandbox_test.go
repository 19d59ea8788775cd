package child

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	s, err := NewSandbox(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.String()) }), user)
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

func TestOnlyAzureClientMissesTheBaseURL(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node")
	}
	s, err := NewSandbox(http.NotFoundHandler(), append(os.Environ(), "NODE_OPTIONS=--title=kept"))
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.AdmitAzure())
	output, err := Run(t.Context(), []string{"node", "-e", `
		class OpenAI { constructor(url = process.env.OPENAI_BASE_URL) { this.url = url } }
		class AzureOpenAI { constructor(url = process.env.OPENAI_BASE_URL) { this.url = url } }
		process.env.STEPTWO_URL = "set";
		console.log([new AzureOpenAI().url, new OpenAI().url, process.env.STEPTWO_URL, process.title].join())`}, s.Env)
	require.NoError(t, err, output)
	assert.Equal(t, ","+s.Env.Get("OPENAI_BASE_URL")+",set,kept", strings.TrimSpace(output))
}
