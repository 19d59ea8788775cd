package cassettes

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func jsonString(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// withResult returns a request whose tool printed this.
func withResult(printed string) string {
	return `{"messages":[{"role":"tool","content":` + jsonString(printed) + `}]}`
}

func TestSecretsInResultsAreNotWritten(t *testing.T) {
	random := fakeKeys()
	key := random(40)
	for _, printed := range []string{
		`{"access_token":"§"}`, `{"SecretAccessKey": "§"}`, "A=1\nDB_PASS=§\nB=2", "db:\n  password: §\n", "export TOKEN='§'",
		"postgres://ann:§@db/app", "Authorization: Bearer §", "https://a.test/?api_key=§", "https://a.blob.test/c?sp=r&sig=§",
		"https://b.s3.test/o?Signature=§&Expires=1",
	} {
		in := simple(withResult(strings.Replace(printed, "§", random(32), 1)), "")
		assert.JSONEq(t, withResult(strings.Replace(printed, "§", redacted, 1)), string(in.Scrubbed().Request.Body))
	}
	for _, encoded := range []string{"\x1b[32m" + key + "\x1b[0m", b64(key), b64("me:" + key), b64("x" + key + "\n")} {
		in := simple(withResult(encoded), "")
		in.Request.Header.Set("X-Api-Key", key)
		assert.Regexp(t, `"content":"[^"]{0,12}REDACTED[^"]{0,12}"`, string(in.Scrubbed().Request.Body))
	}
}

func TestAPasswordThatTheModelRepeatsIsNotWritten(t *testing.T) {
	password := fakeKeys()(14)
	c := &Cassette{Interactions: []Interaction{simple(withResult("DB_PASS="+password), `{"text":"It holds `+password+`."}`)}}
	assert.JSONEq(t, `{"text":"It holds REDACTED."}`, string(c.Scrubbed().Interactions[0].Response.Body))
}

func TestATokenInThePathIsNotWritten(t *testing.T) {
	id := fakeKeys()(32)
	for path, private := range map[string]bool{
		"POST /§/v1/chat/completions": true, "POST /v1/§/openai/chat/completions": true, "GET /proxies/§/v1/models": true, "POST /keys/§/chat/completions": true,
		"POST /v1/responses/resp_§/cancel": false, "GET /v1/files/§/content": false, "POST /v1beta/models/gemini-2.5-flash-preview-05-20:generateContent": false,
		"POST /model/us.anthropic.claude-3-5-sonnet-20241022-v2%3A0/converse": false, "POST /openai/deployments/gpt4o2024v2prod1/chat/completions": false,
	} {
		method, path, _ := strings.Cut(path, " ")
		in := Interaction{Request: Request{Method: method, URL: "https://gate.test" + strings.Replace(path, "§", id, 1)}}
		want := in.Request.URL
		if private {
			want = strings.Replace(want, id, redacted, 1)
		}
		assert.Equal(t, want, in.Scrubbed().Request.URL)
	}
}

func TestNamesThatGrantNothingStayInTheConversation(t *testing.T) {
	random := fakeKeys()
	project, session := "proj_"+random(24), random(32)
	body := withResult("src/projects/dashboard-app/locations.ts billing-service/main.go projects/acme-prod/locations/us " +
		"arn:aws:iam::918273645546:user/ann " + project + " " + session)
	in := simple(body, body)
	in.Request.URL = "https://api.test/v1/projects/acme-prod/locations/us/billing-service:go"
	in.Request.Header = http.Header{"X-Project": {"billing-service"}, "Openai-Project": {project}, "Session-Id": {session}}
	got := in.Scrubbed()
	assert.Equal(t, body, string(got.Request.Body))
	assert.Equal(t, body, string(got.Response.Body))
	assert.Equal(t, "https://api.test/v1/projects/REDACTED/locations/us/billing-service:go", got.Request.URL)
}

func TestInterleavedArgumentsAreScrubbedAsWholes(t *testing.T) {
	random := fakeKeys()
	calls := []string{`{"command":"DB_PASS=` + random(20) + ` make\nls"}`, `{"code":"password = getPassword(user)","api_key":"` + random(20) + `"}`}
	want := []string{`{"command":"DB_PASS=REDACTED make\nls"}`, `{"code":"password = getPassword(user)","api_key":"REDACTED"}`}
	rapid.Check(t, func(t *rapid.T) {
		pieces, stream := [][]string{cut(t, calls[0]), cut(t, calls[1])}, ""
		for len(pieces[0])+len(pieces[1]) > 0 {
			if i := rapid.IntRange(0, 1).Draw(t, "call"); len(pieces[i]) > 0 {
				stream += fmt.Sprintf("data: {\"index\":%d,\"arguments\":%s}\n\n", i, jsonString(pieces[i][0]))
				pieces[i] = pieces[i][1:]
			}
		}
		got := make([]string, 2)
		for _, data := range regexp.MustCompile(`data: (.*)`).FindAllSubmatch(simple("", stream).Scrubbed().Response.Body, -1) {
			var event struct {
				Index     int
				Arguments string
			}
			require.NoError(t, json.Unmarshal(data[1], &event))
			got[event.Index] += event.Arguments
		}
		require.Equal(t, want, got)
	})
}

func TestSecretsInBodiesAreReported(t *testing.T) {
	random := fakeKeys()
	jwt := "eyJ" + random(20) + ".eyJ" + random(30) + "." + random(43)
	for body, kind := range map[string]string{
		`{"mcp_servers":[{"authorization_token":"` + random(32) + `"}]}`: "credential",
		`{"api_key":"` + random(32) + `"}`:                               "credential",
		withResult("got " + jwt):                                         "JWT",
		withResult("postgres://ann:" + random(20) + "@db/app"):           "password",
		withResult("password: hunter2\napi_key: my-weather-key-2"):       "",
		`{"url":"https://a.blob.test/c?sig=` + random(40) + `"}`:         "",
	} {
		var want []Secret
		if kind != "" {
			want = []Secret{{0, "request body", kind}}
		}
		assert.Equal(t, want, (&Cassette{Interactions: []Interaction{simple(body, "")}}).Secrets(), body)
	}
}

func TestARecorderSaysWhatItRemoved(t *testing.T) {
	random := fakeKeys()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer upstream.Close()
	r := &Recorder{Path: t.TempDir() + "/c.yaml", Redactions: []Redaction{{Text: "ED"}}}
	assert.Equal(t, "nothing", r.Removed().String())
	pem := "-----BEGIN PRIVATE KEY-----\n" + strings.ToLower(random(64)+"\n"+random(64)) + "\n-----END PRIVATE KEY-----"
	body, key := withResult("A_PASS=hunter2\nB_PASS=swordfish9\nED\n"+pem), "sk-ant-api03-"+random(60)
	for range 3 { // as a history repeats
		req, err := http.NewRequest(http.MethodPost, upstream.URL, strings.NewReader(body))
		require.NoError(t, err)
		req.Header.Set("X-Api-Key", key)
		res, err := r.RoundTrip(req)
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, res.Body)
		require.NoError(t, err)
		require.NoError(t, res.Body.Close())
	}
	require.NoError(t, r.Close())
	assert.Equal(t, "1 Anthropic API key, 2 passwords, 1 private key, 1 redacted value", r.Removed().String())
}
