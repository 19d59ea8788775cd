package agents_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

const fakeCookie = "FakeCookie61Wm38Tb95Rc"

func TestRecordThenReplay(t *testing.T) {
	eachLoop(t, func(t *testing.T, l loop) {
		var mu sync.Mutex
		var sent strings.Builder
		secrets := []string{fakeKey, fakeOrganization, fakeAccessKeyID, fakeSecretKey, fakeSessionToken, fakeCookie}
		model := newStub(t, stub.Config{
			Scenarios: []scenarios.Scenario{scenarios.Interleaved("get_weather")}, Rules: stub.Rules{Provider: l.provider},
		})
		upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			assert.NoError(t, r.Header.Write(&sent))
			if l.provider == wire.ProviderBedrock {
				secrets = append(secrets, verifySigV4(t, r))
			}
			mu.Unlock()
			w.Header().Set("Set-Cookie", "session="+fakeCookie)
			model.ServeHTTP(w, r)
		}))
		defer upstream.Close()

		path := filepath.Join(t.TempDir(), "weather.yaml")
		recording, err := stub.Record(stub.RecordConfig{Path: path, Upstream: divertedTo(upstream), Synthetic: true})
		require.NoError(t, err)
		answer, err := l.ask(t.Context(), recording, weatherTools)
		requireAnswered(t, model, answer, err)
		assert.Empty(t, recording.Verdict().Findings)
		require.NoError(t, recording.Close())

		file, err := os.ReadFile(path)
		require.NoError(t, err)
		mu.Lock()
		defer mu.Unlock()
		if l.name != "ollama" && l.name != "gemini-vertex" {
			assert.Regexp(t, fakeKey+"|"+fakeSessionToken, sent.String(), "the provider gets the credential")
		}
		for _, secret := range secrets {
			assert.NotContains(t, string(file), secret)
		}

		cassette, err := cassettes.Load(path)
		require.NoError(t, err)
		replay := newStub(t, stub.Config{Cassettes: []*cassettes.Cassette{cassette}})
		replayed, err := l.ask(t.Context(), replay, weatherTools)
		requireAnswered(t, replay, replayed, err)
		assert.Empty(t, replay.Verdict().Findings)
		require.Len(t, replay.Transcript(), len(model.Transcript()))
		for i, exchange := range model.Transcript() {
			assert.Equal(t, string(exchange.Reply), string(replay.Transcript()[i].Reply))
		}
	})
}

// divertedTo sends every request to a loopback server, with its Host unchanged.
func divertedTo(server *httptest.Server) http.RoundTripper {
	return transportFunc(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		if r.Host == "" {
			r.Host = r.URL.Host
		}
		r.URL.Scheme, r.URL.Host = "http", server.Listener.Addr().String()
		return server.Client().Transport.RoundTrip(r)
	})
}

var sigV4 = regexp.MustCompile(`SignedHeaders=([^,]+), Signature=(\w+)$`)

// verifySigV4 signs a request again as it arrived, as AWS does, and returns the signature.
func verifySigV4(t *testing.T, r *http.Request) string {
	fields := sigV4.FindStringSubmatch(r.Header.Get("Authorization"))
	if !assert.NotNil(t, fields, "the request is signed") {
		return ""
	}
	body, err := io.ReadAll(r.Body)
	assert.NoError(t, err)
	r.Body = io.NopCloser(bytes.NewReader(body))

	again := r.Clone(context.Background())
	again.Header = http.Header{}
	for name := range strings.SplitSeq(fields[1], ";") {
		if values := r.Header.Values(name); values != nil && name != "content-length" {
			again.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	signedAt, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	assert.NoError(t, err)
	sum := sha256.Sum256(body)
	assert.NoError(t, v4.NewSigner().SignHTTP(r.Context(), awsCredentials.Value, again, hex.EncodeToString(sum[:]), "bedrock", region, signedAt))
	assert.Equal(t, again.Header.Get("Authorization"), r.Header.Get("Authorization"))
	return fields[2]
}
