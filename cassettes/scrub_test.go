package cassettes

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go/eventstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNoSecretIsWritten(t *testing.T) {
	random := fakeKeys()
	var secrets []string
	keep := func(value string) string { secrets = append(secrets, value); return value }
	secret := func() string { return keep(random(24)) }

	var echoes []string
	echoed := func() string { echoes = append(echoes, secret()); return echoes[len(echoes)-1] }
	odd := secret() + "/+="
	chat := simple(
		fmt.Sprintf(`{"mcp":[{"authorization_token":%q}],"text":"a\n%s %s ya29.%s -----BEGIN PRIVATE KEY-----\n%s\n-----END"}`,
			secret(), keep("sk-proj-"+random(60)), keep("AIza"+random(35)), secret(), keep(random(64))),
		fmt.Sprintf(`{"error":"arn:aws:iam::%s:user/a, projects/%s/locations/x, %s, %s, https://s3.test/a?X-Amz-Signature=%s"}`,
			keep("918273645546"), keep("acme-prod"), keep("org-"+random(24)), url.QueryEscape(odd), secret()))
	chat.Response.Status = http.StatusForbidden
	chat.Request.URL = fmt.Sprintf("https://%s:%s@api.test/v1/projects/%s/locations/us/arn%%3Aaws%%3Abedrock%%3Aus%%3A%s%%3Ax?alt=sse&key=%s&apiKey=%s&X-Amz-Credential=%s&X-Amz-Security-Token=%s&X-Amz-Signature=%s",
		secret(), echoed(), secret(), keep("564738291011"), url.QueryEscape(odd), echoed(), secret(), echoed(), secret())
	chat.Request.Header = http.Header{
		"Authorization":       {"Bearer " + echoed(), "AWS4-HMAC-SHA256 Credential=" + echoed() + "/20260101/us/bedrock/aws4_request, Signature=" + secret()},
		"Proxy-Authorization": {"Basic " + keep(b64("user:"+echoed()))},
		"Cookie":              {"a=" + echoed() + "; b=" + echoed()},
		"Anthropic-Version":   {"2023-06-01"},
	}
	for _, name := range []string{"x-api-key", "Api-Key", "X-Goog-Api-Key", "X-Amz-Security-Token", "X-Gateway"} {
		chat.Request.Header[name] = []string{echoed()}
	}
	for _, name := range []string{"OpenAI-Organization", "OpenAI-Project", "X-Goog-User-Project"} {
		chat.Request.Header[name] = []string{secret()}
	}
	chat.Response.Header = http.Header{
		"Set-Cookie": {"id=" + echoed() + "; Path=/"}, "Anthropic-Organization-Id": {secret()}, "X-Unknown": {secret()},
		"Location": {"https://api.test/?token=" + secret()}, "X-Request-Id": {"req " + echoes[1]}, "Retry-After": {"2"},
	}
	form := simple("grant_type=refresh_token&refresh_token="+echoed()+"&client_secret="+secret()+"&code="+keep("q7Zp"), fmt.Sprintf(`{"access_token": %q, "id_token": %q}`, echoed(), secret()))
	asJSON := simple(fmt.Sprintf(`{"grant_type":"x","assertion":%q,"password":%q}`, secret(), secret()), fmt.Sprintf(`{"accessToken":%q}`, secret()))
	sts := simple("Action=AssumeRole&WebIdentityToken="+secret(), "<R><SecretAccessKey>"+echoed()+"</SecretAccessKey><SessionToken>"+secret()+"</SessionToken></R>")
	// The echoes come first: a value counts wherever in the run it was seen.
	c := &Cassette{Interactions: []Interaction{simple(strings.Join(echoes, " "), strings.Join(echoes, "")), chat, form, asJSON, sts}}
	require.NotEmpty(t, c.Secrets())

	file := written(t, c)
	for i, value := range secrets {
		assert.NotContains(t, string(file), value, "secret %d", i)
	}
	saved, err := Parse("f", file)
	require.NoError(t, err)
	assert.Empty(t, saved.Secrets())
	got := saved.Interactions[1]
	assert.Equal(t, http.Header{"Anthropic-Version": {"2023-06-01"}}, got.Request.Header)
	assert.Equal(t, "2", got.Response.Header.Get("Retry-After"))
	assert.Contains(t, got.Request.URL, "https://api.test/v1/projects/REDACTED/locations/us/arn%3Aaws%3Abedrock%3Aus%3A000000000000%3Ax?alt=sse&key=REDACTED&")
	assert.True(t, isJSON(got.Request.Body) && isJSON(got.Response.Body))
	assert.Equal(t, string(file), string(written(t, saved)), "saving again changes nothing")
	assert.NotEmpty(t, c.Secrets(), "the original is untouched")
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, key := range []string{"test", "ollama", "test-key", "not-needed", "anything", "12345678"} {
		body := `{"text":"test ollama test-key not-needed anything sk-learn-for-the-impatient-reader","code":"print(1)","n":123456789,"api_key":"The key of the weather API"}`
		in := simple(body, body)
		in.Request.Header = http.Header{"Authorization": {"Bearer " + key}, "Cookie": {"q=print(1)"}}
		assert.Equal(t, body, string(in.Scrubbed().Response.Body), key)
	}
}

func TestRedactionsAddToTheDefaults(t *testing.T) {
	in := simple(`{"to":"a\"b","card":"no. 4242","user":"bo","echo":"tenant-one"}`, "")
	in.Request.URL += "?key=k&org=tenant-one"
	got := in.Scrubbed(Redaction{Text: `a"b`}, Redaction{Pattern: regexp.MustCompile(`no\. (\d+)`), With: "0"}, Redaction{Name: "user"}, Redaction{Name: "ORG", With: "o"})
	assert.JSONEq(t, `{"to":"REDACTED","card":"no. 0","user":"REDACTED","echo":"o"}`, string(got.Request.Body))
	assert.Equal(t, "https://api.test/v1/chat?key=REDACTED&org=o", got.Request.URL)
}

func cut(t *rapid.T, text string) (pieces []string) {
	for text != "" {
		size := rapid.IntRange(1, min(len(text), 30)).Draw(t, "size")
		pieces, text = append(pieces, text[:size]), text[size:]
	}
	return pieces
}

func TestKeySpreadOverEventsAndChunks(t *testing.T) {
	key := fakeKeys()(40)
	delta := regexp.MustCompile(`"text":"([^"]*)"`)
	rapid.Check(t, func(t *rapid.T) {
		framing := rapid.SampledFrom([]string{"sse", "binary", "wrapped"}).Draw(t, "framing")
		var stream bytes.Buffer
		for _, piece := range cut(t, "The key is "+key+".") {
			event := `{"text":"` + piece + `"}`
			if framing == "sse" {
				stream.WriteString("data: " + event + "\n\n")
				continue
			}
			if framing == "wrapped" {
				event = `{"bytes":"` + b64(event) + `"}`
			}
			headers := eventstream.Headers{{Name: ":message", Value: eventstream.StringValue(key)}}
			require.NoError(t, eventstream.NewEncoder().Encode(&stream, eventstream.Message{Headers: headers, Payload: []byte(event)}))
		}
		in := simple("", stream.String())
		in.Request.Header.Set("X-Api-Key", key)
		for _, piece := range cut(t, stream.String()) {
			in.Response.Chunks = append(in.Response.Chunks, Chunk{len(piece), time.Millisecond})
		}

		got := in.Scrubbed().Response
		require.True(t, got.chunksCover())
		require.NotContains(t, string(got.Body), key)
		events := got.Body
		if framing != "sse" {
			events = nil
			for r := bytes.NewReader(got.Body); r.Len() > 0; {
				message, err := eventstream.NewDecoder().Decode(r, nil)
				require.NoError(t, err)
				if framing == "wrapped" {
					message.Payload, err = decodeBase64(strings.Split(string(message.Payload), `"`)[3])
					require.NoError(t, err)
				}
				events = append(events, message.Payload...)
			}
		}
		text := ""
		for _, m := range delta.FindAllSubmatch(events, -1) {
			text += string(m[1])
		}
		require.Equal(t, "The key is REDACTED.", text)
	})
}

func TestSecrets(t *testing.T) {
	random := fakeKeys()
	in := simple(`{"text":"line\nsk-ant-api03-`+random(80)+`"}`, `{"signature":"`+random(9)+"AIza"+random(35)+"+AIza"+random(35)+`/sk-"}`)
	in.Request.URL += "?key=AIza" + random(35)
	in.Request.Header = http.Header{
		"Authorization": {"AWS4-HMAC-SHA256 Credential=AKIA" + strings.ToUpper(random(16)) + "/x, Signature=" + random(64)},
		"Api-Key":       {fmt.Sprintf("%x", random(16))}, "Idempotency-Key": {random(32)}, "Openai-Organization": {"org-" + random(24)},
	}
	in.Response.Header = http.Header{"Set-Cookie": {"__cf_bm=" + random(40), "session=" + random(40)}}
	token := simple("grant_type=x", `{"access_token":"`+random(40)+`"}`)
	assert.Equal(t, []Secret{
		{0, "URL parameter key", "Google API key"},
		{0, "request body", "Anthropic API key"},
		{0, "request header Api-Key", "credential"},
		{0, "request header Authorization", "AWS signature"},
		{0, "response header Set-Cookie", "session cookie"},
		{1, "response body", "credential"},
	}, (&Cassette{Interactions: []Interaction{in, token}}).Secrets())

	for _, value := range slices.Concat(strings.Fields(`REDACTED <API_KEY> test-key dummy xxx {{KEY}} ${OPENAI_API_KEY} [FILTERED] test_openai_api_key
		sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx sk-1234567890abcdefghijklmnopqrstuv sk-proj-**** my-azure-openai-key-2 YourApiKeyGoesRightHere`),
		[]string{"", "sk-test-" + random(30), "AWS4-HMAC-SHA256 Credential=testing/x, Signature=" + random(64)}) {
		in := simple(`{"key":"`+value+`"}`, "")
		in.Request.Header = http.Header{"Authorization": {value, "Bearer " + value}}
		assert.Empty(t, (&Cassette{Interactions: []Interaction{in}}).Secrets(), value)
	}
}

func TestKeysOfTheEnvironmentAreNotRecorded(t *testing.T) {
	random := fakeKeys()
	secret, build := random(20)+"/"+random(19), random(32)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	t.Setenv("BUILD_ID", build)
	t.Setenv("OLLAMA_API_KEY", "not-needed")
	t.Setenv("SSH_KEY", "/home/ann/.ssh/id_ed25519")
	upstream := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer upstream.Close()
	r := &Recorder{Path: t.TempDir() + "/c.yaml"}
	kept := " not-needed /home/ann/.ssh/id_ed25519 " + build
	res, err := (&http.Client{Transport: r}).Post(upstream.URL, "text/plain", strings.NewReader(secret+kept))
	require.NoError(t, err)
	require.NoError(t, res.Body.Close())
	require.NoError(t, r.Close())
	saved, err := Load(r.Path)
	require.NoError(t, err)
	assert.Equal(t, "REDACTED"+kept, string(saved.Interactions[0].Request.Body))
}
