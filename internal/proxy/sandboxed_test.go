package proxy

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/secret"
)

// A noting transport keeps the request, and sends nothing.
type noting struct{ sent *http.Request }

func (n *noting) RoundTrip(r *http.Request) (*http.Response, error) {
	n.sent = r
	return httptest.NewRecorder().Result(), nil
}

func TestASandboxsKeysBecomeTheUsers(t *testing.T) {
	dummy := child.NamedKey()
	user := child.Env{"ANTHROPIC_API_KEY=sk-ant-made-up", "GROQ_API_KEY=gsk_madeup", "GEMINI_API_KEY=AIzaMadeUp", "HOME=/home/made-up"}
	for _, c := range []struct {
		name, path string
		header     http.Header
		// url is empty if nothing may be sent.
		url  string
		keys []string
	}{
		{"one of two", "/v1/messages", http.Header{"X-Api-Key": {dummy + "ANTHROPIC_API_KEY"}, "Authorization": {"Bearer " + dummy + "ANTHROPIC_AUTH_TOKEN"}},
			"https://api.anthropic.com/v1/messages", []string{"sk-ant-made-up"}},
		{"a guest", "/groq/openai/v1/chat/completions", http.Header{"Authorization": {"Bearer " + dummy + "GROQ_API_KEY"}},
			"https://api.groq.com/openai/v1/chat/completions", []string{"gsk_madeup"}},
		{"another name, in the query", "/v1beta/models/m:generateContent?key=" + dummy + "GOOGLE_API_KEY", http.Header{},
			"https://generativelanguage.googleapis.com/v1beta/models/m:generateContent?key=AIzaMadeUp", []string{"AIzaMadeUp"}},
		{"unset", "/v1/chat/completions", http.Header{"Authorization": {"Bearer " + dummy + "OPENAI_API_KEY"}}, "", nil},
		{"another provider's", "/v1/chat/completions", http.Header{"Authorization": {"Bearer " + dummy + "GROQ_API_KEY"}}, "", nil},
		{"no key's variable", "/v1/messages", http.Header{"X-Api-Key": {dummy + "HOME"}}, "", nil},
		{"guessed", "/v1/messages", http.Header{"X-Api-Key": {child.DummyKey + ".ANTHROPIC_API_KEY"}}, "", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			upstream := &noting{}
			relay, err := ForSandbox(Config{Transport: upstream, Env: user})
			require.NoError(t, err)
			r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:1"+c.path, strings.NewReader("{}"))
			r.Header = c.header
			relay.ServeHTTP(httptest.NewRecorder(), r)
			if c.url == "" {
				assert.Nil(t, upstream.sent)
				return
			}
			require.NotNil(t, upstream.sent)
			assert.Equal(t, c.url, upstream.sent.URL.String())
			assert.Equal(t, c.keys, slices.Collect(secret.KeysOf(upstream.sent)))
		})
	}
}
