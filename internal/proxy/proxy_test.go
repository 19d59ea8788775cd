package proxy

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A transport answers in process, so that no test reaches the host that it names.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func answer(body io.Reader) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(body)}, nil
}

var echoURL = transport(func(r *http.Request) (*http.Response, error) { return answer(strings.NewReader(r.URL.String())) })

func start(t *testing.T, config Config) *Proxy {
	p, err := Start(config)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

// post sends a request with one header, given as "Name: value".
func post(t *testing.T, url, header string) (status int, body string) {
	req, err := http.NewRequest(http.MethodPost, url, strings.NewReader("{}"))
	require.NoError(t, err)
	if name, value, ok := strings.Cut(header, ": "); name == "Host" {
		req.Host = value
	} else if ok {
		req.Header.Set(name, value)
	}
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	return res.StatusCode, string(data)
}

func TestRouting(t *testing.T) {
	const (
		chat, bearer      = "/chat/completions", "Authorization: Bearer "
		openAI, anthropic = bearer + "sk-proj-x", "X-Api-Key: sk-ant-x"
		refused           = "does not look like one for"
		converse          = "/model/arn%3Aaws%2Fm/converse"
		vertex            = "/v1/projects/p/locations/europe-west4/publishers/google/models/g:generateContent"
	)
	for name, test := range map[string]struct {
		env, upstream string
		// The client adds path to the base URL in this variable.
		variable, path, header string
		// want is the URL reached, or part of the refusal.
		want string
	}{
		"OpenAI":               {"", "", "OPENAI_BASE_URL", chat, openAI, "https://api.openai.com/v1" + chat},
		"another endpoint":     {"", "", "STEPTWO_URL", "/v1/embeddings", openAI, "https://api.openai.com/v1/embeddings"},
		"Anthropic":            {"", "", "STEPTWO_URL", "/v1/messages?beta=true", anthropic, "https://api.anthropic.com/v1/messages?beta=true"},
		"Anthropic by AI SDK":  {"", "", "ANTHROPIC_BASE_URL", "/messages", anthropic, "https://api.anthropic.com/v1/messages"},
		"Gemini":               {"", "", "GOOGLE_GEMINI_BASE_URL", "/v1/models/g:generateContent?key=AIzaX", "", "https://generativelanguage.googleapis.com/v1/models/g:generateContent?key=AIzaX"},
		"Vertex":               {"", "", "GOOGLE_VERTEX_BASE_URL", vertex, bearer + "ya29.x", "https://europe-west4-aiplatform.googleapis.com" + vertex},
		"Bedrock":              {"AWS_REGION=eu-west-1", "", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", converse, bearer + "ABSKx", "https://bedrock-runtime.eu-west-1.amazonaws.com" + converse},
		"Bedrock by SigV4":     {"AWS_REGION=eu-west-1", "", "STEPTWO_URL", converse, "Authorization: AWS4-HMAC-SHA256 x", "SigV4"},
		"Bedrock, no region":   {"", "", "STEPTWO_URL", converse, "", "AWS_REGION"},
		"Ollama":               {"OLLAMA_HOST=box", "", "OLLAMA_HOST", "/api/chat", "", "http://box:11434/api/chat"},
		"Groq":                 {"", "", "GROQ_BASE_URL", "/openai/v1" + chat, bearer + "gsk_x", "https://api.groq.com/openai/v1" + chat},
		"Groq by LiteLLM":      {"", "", "GROQ_API_BASE", chat, bearer + "gsk_x", "https://api.groq.com/openai/v1" + chat},
		"Mantle":               {"AWS_REGION=eu-west-1", "", "AWS_BEDROCK_BASE_URL", chat, bearer + "ABSKx", "https://bedrock-mantle.eu-west-1.api.aws/openai/v1" + chat},
		"Claude on Mantle":     {"AWS_REGION=eu-west-1", "", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "/v1/messages", bearer + "ABSKx", "https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1/messages"},
		"Claude on AWS":        {"AWS_REGION=eu-west-1", "", "ANTHROPIC_AWS_BASE_URL", "/v1/messages", "X-Api-Key: k", "https://aws-external-anthropic.eu-west-1.api.aws/v1/messages"},
		"Vertex by LiteLLM":    {"VERTEXAI_API_BASE=https://gw.test/models/g", "", "VERTEXAI_API_BASE", ":generateContent", "", "https://gw.test/models/g:generateContent"},
		"xAI":                  {"", "", "XAI_API_BASE", chat, bearer + "plain", "https://api.x.ai/v1" + chat},
		"Mistral":              {"", "", "MISTRAL_BASE_URL", chat, bearer + "plain", "https://api.mistral.ai/v1" + chat},
		"Azure":                {"AZURE_OPENAI_ENDPOINT=https://r.test/", "", "AZURE_OPENAI_ENDPOINT", "/openai/v1" + chat, "Api-Key: k", "https://r.test/openai/v1" + chat},
		"Azure by Node":        {"AZURE_OPENAI_ENDPOINT=https://r.test", "", "OPENAI_BASE_URL", "/deployments/d" + chat, "Api-Key: k", "https://r.test/openai/deployments/d" + chat},
		"Azure, no endpoint":   {"", "", "OPENAI_BASE_URL", chat, "Api-Key: k", "AZURE_OPENAI_ENDPOINT"},
		"the user's base":      {"OPENAI_BASE_URL=https://gw.test/x", "", "OPENAI_BASE_URL", chat, bearer + "gsk_x", "https://gw.test/x" + chat},
		"the same, inferred":   {"OPENAI_API_BASE=https://gw.test/x/v1", "", "STEPTWO_URL", "/v1" + chat, bearer + "k", "https://gw.test/x/v1" + chat},
		"Groq's key":           {"OPENAI_API_KEY=gsk_x", "", "OPENAI_BASE_URL", chat, bearer + "gsk_x", refused},
		"a gateway's key":      {"OPENAI_API_KEY=sk-1234", "", "OPENAI_BASE_URL", chat, bearer + "sk-1234", refused},
		"Anthropic's key":      {"", "", "STEPTWO_URL", "/v1" + chat, anthropic, refused},
		"OpenAI's key":         {"", "", "DEEPSEEK_API_BASE", chat, openAI, refused},
		"a key in the query":   {"", "", "STEPTWO_URL", "/v1" + chat + "?key=AIzaX", "", refused},
		"not the gateway's":    {"OPENAI_BASE_URL=https://gw.test MISTRAL_API_KEY=m", "", "STEPTWO_URL", "/v1" + chat, bearer + "m", refused},
		"an unknown path":      {"", "", "STEPTWO_URL", "/other", openAI, "--upstream"},
		"upstream, bare":       {"", "https://up.test", "OPENAI_BASE_URL", chat, bearer + "k", "https://up.test/v1" + chat},
		"upstream, overlap":    {"", "https://up.test/openai/v1/", "GROQ_BASE_URL", "/openai/v1" + chat, "", "https://up.test/openai/v1" + chat},
		"upstream, own prefix": {"", "https://up.test/v1beta/openai?a=1", "OPENAI_BASE_URL", chat + "?b=2", "", "https://up.test/v1beta/openai" + chat + "?a=1&b=2"},
		"upstream, Anthropic":  {"", "https://up.test/v1/team/anthropic", "ANTHROPIC_BASE_URL", "/v1/messages", "", "https://up.test/v1/team/anthropic/v1/messages"},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, Config{Transport: echoURL, Upstream: test.upstream, Env: strings.Fields(test.env)})
			base := p.Env().Get(test.variable)
			require.True(t, strings.HasPrefix(base, p.URL), base)
			status, body := post(t, base+test.path, test.header)
			if strings.HasPrefix(test.want, "http") {
				assert.Equal(t, test.want, body)
			} else {
				assert.Equal(t, http.StatusBadRequest, status)
				assert.Contains(t, body, test.want)
			}
		})
	}
}

func TestEnvKeepsKeysAndDoesNotOutrankTheUsersBase(t *testing.T) {
	env := start(t, Config{Transport: echoURL, Env: []string{"OPENAI_API_BASE=https://gw.test", "OPENAI_API_KEY=real"}}).Env()
	assert.Equal(t, "real", env.Get("OPENAI_API_KEY"))
	assert.Empty(t, env.Get("OPENAI_BASE_URL"))
	assert.Empty(t, env.Get("VERTEXAI_API_BASE"), "the proxy could not tell where to send its requests")
}

func TestForeignRequestsAreRefused(t *testing.T) {
	p := start(t, Config{Transport: echoURL, Upstream: "https://up.test"})
	for header, want := range map[string]int{
		"Host: rebound.test": 403, "Origin: https://page.test": 403, "Origin: null": 403, "Sec-Fetch-Site: cross-site": 403,
		"Host: localhost:1": 200, "Origin: http://localhost:5173": 200,
	} {
		status, _ := post(t, p.URL, header)
		assert.Equal(t, want, status, header)
	}
}

func TestStreamsArriveAsTheyCome(t *testing.T) {
	upstream, rest := io.Pipe()
	defer rest.Close()
	p := start(t, Config{Upstream: "https://up.test", Transport: transport(func(*http.Request) (*http.Response, error) {
		return answer(io.MultiReader(strings.NewReader("first\n"), upstream))
	})})
	res, err := http.Get(p.URL)
	require.NoError(t, err)
	defer res.Body.Close()
	line, err := bufio.NewReader(res.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "first\n", line)
}

func TestErrorsHoldNoSecret(t *testing.T) {
	logged := make(chan error, 1)
	p := start(t, Config{
		Upstream: "https://me:secret@up.test/secret", OnError: func(err error) { logged <- err },
		Transport: transport(func(r *http.Request) (*http.Response, error) {
			return nil, &url.Error{Op: "Post", URL: r.URL.String(), Err: errors.New(`malformed response "secret"`)}
		}),
	})
	status, body := post(t, p.URL+"?key=secret", "")
	assert.Equal(t, http.StatusBadGateway, status)
	assert.NotContains(t, body, "secret")
	assert.EqualError(t, <-logged, "no answer from up.test: malformed response")

	_, err := Start(Config{Transport: echoURL, Upstream: "me:secret@up.test"})
	assert.EqualError(t, err, "the upstream is not a URL that begins with http:// or https://")
}
