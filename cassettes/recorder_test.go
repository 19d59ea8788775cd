package cassettes

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type rig struct {
	*Recorder
	t      *testing.T
	server *httptest.Server
}

func newRig(t *testing.T, upstream http.HandlerFunc) rig {
	server := httptest.NewServer(upstream)
	t.Cleanup(server.Close)
	return rig{&Recorder{Path: filepath.Join(t.TempDir(), "c.yaml"), Upstream: server.Client().Transport}, t, server}
}

func (r rig) post(ctx context.Context, body string, header ...string) (*http.Response, error) {
	req, _ := http.NewRequestWithContext(ctx, "POST", r.server.URL, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	return (&http.Client{Transport: r.Recorder}).Do(req)
}

func (r rig) fetch(body string, header ...string) (string, error) {
	res, err := r.post(r.t.Context(), body, header...)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	reply, err := io.ReadAll(res.Body)
	return string(reply), err
}

func (r rig) saved() []Interaction {
	require.NoError(r.t, r.Close())
	c, err := Load(r.Path)
	require.NoError(r.t, err)
	return c.Interactions
}

func send(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	w.(http.Flusher).Flush()
}

func expect(t *testing.T, r io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(r, got)
	require.NoError(t, err)
	require.Equal(t, want, string(got))
}

func TestStreamIsRelayedAsItArrives(t *testing.T) {
	for _, coding := range []string{"identity", "gzip", "br", "zstd", "deflate"} {
		t.Run(coding, func(t *testing.T) {
			seen := make(chan struct{})
			r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", coding)
				write := func(text string) { send(w, text) }
				if coding != "identity" {
					z := compressor(coding, w)
					defer z.Close()
					write = func(text string) { _, _ = io.WriteString(z, text); _ = z.Flush(); send(w, "") }
				}
				write("data: 1\n\n")
				<-seen
				write("data: 22\n\n")
			})
			res, err := r.post(t.Context(), "", "Accept-Encoding", coding)
			require.NoError(t, err)
			expect(t, res.Body, "data: 1\n\n")
			close(seen)
			expect(t, res.Body, "data: 22\n\n")
			require.NoError(t, res.Body.Close())

			got := r.saved()[0].Response
			assert.Equal(t, "data: 1\n\ndata: 22\n\n", string(got.Body))
			assert.False(t, got.Broken)
			require.Len(t, got.Chunks, 2)
			assert.Equal(t, 9, got.Chunks[0].Size)
		})
	}
}

func TestUpstreamAndClientSeeTheKeyButNothingElseDoes(t *testing.T) {
	key := fakeKeys()(32)
	packed := compress("gzip", "my "+key)
	r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		assert.Equal(t, packed, string(body))
		assert.Equal(t, http.Header{"X-Api-Key": {key}, "Content-Encoding": {"gzip"}, "Accept-Encoding": {"br"},
			"User-Agent": {"ua"}, "Content-Length": {strconv.Itoa(len(packed))}}, req.Header)
		send(w, "bad key "+key)
	})
	var told []Interaction
	r.OnInteraction = func(in Interaction) { told = append(told, in) }
	reply, err := r.fetch(packed, "X-Api-Key", key, "Content-Encoding", "gzip", "Accept-Encoding", "br", "User-Agent", "ua")
	require.NoError(t, err)
	assert.Equal(t, "bad key "+key, reply)
	require.Len(t, told, 1)
	for _, in := range append(told, r.saved()...) {
		assert.Equal(t, "my REDACTED", string(in.Request.Body))
		assert.Equal(t, "bad key REDACTED", string(in.Response.Body))
		assert.Empty(t, in.Request.Header)
	}
}

func TestClientLeavesAnOpenStream(t *testing.T) {
	for _, c := range []struct {
		name, sent     string
		cancel, broken bool
	}{
		{"closes midway", "data: 1\n\n", false, true},
		{"cancels midway", "data: 1\n\n", true, true},
		{"closes at DONE", "data: [DONE]\n\n", false, false},
		{"cancels at a final event", "event: stop\n\n", true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, func(w http.ResponseWriter, req *http.Request) { send(w, c.sent); <-req.Context().Done() })
			r.Complete = func(in Interaction) bool { return bytes.Contains(in.Response.Body, []byte("stop")) }
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			res, err := r.post(ctx, "")
			require.NoError(t, err)
			expect(t, res.Body, c.sent)
			if c.cancel {
				cancel()
			} else {
				require.NoError(t, res.Body.Close())
			}
			got := r.saved()[0].Response
			assert.Equal(t, c.sent, string(got.Body))
			assert.Equal(t, c.broken, got.Broken)
		})
	}
}

func TestCloseKeepsOnlyWhatIsFinished(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		if send(w, "data: 1\n\n"); string(body) == "hang" {
			<-req.Context().Done()
		}
	})
	for _, body := range []string{"hang", "unread"} {
		_, err := r.post(t.Context(), body)
		require.NoError(t, err)
	}
	got := r.saved()
	require.Len(t, got, 1)
	assert.Equal(t, "unread", string(got[0].Request.Body))
	_, err := r.fetch("")
	assert.ErrorContains(t, err, "closed")
}

func TestInteractionsAreInOrderOfStart(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		arrived <- struct{}{}
		<-release
		send(w, string(body))
	})
	var clients sync.WaitGroup
	for i := range 20 {
		clients.Go(func() {
			_, err := r.fetch(strconv.Itoa(i))
			assert.NoError(t, err)
		})
		<-arrived
	}
	close(release)
	clients.Wait()
	got := r.saved()
	require.Len(t, got, 20)
	for i, in := range got {
		assert.Equal(t, strconv.Itoa(i), string(in.Response.Body))
	}
}

func failing(w http.ResponseWriter, req *http.Request) {
	switch body, _ := io.ReadAll(req.Body); string(body) {
	case "die":
		send(w, "data: 1\n\n")
		fallthrough
	case "drop":
		panic(http.ErrAbortHandler)
	case "busy":
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func TestUpstreamThatDiesIsRecordedAsBroken(t *testing.T) {
	r := newRig(t, failing)
	reply, err := r.fetch("die")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Equal(t, "data: 1\n\n", reply)
	assert.True(t, r.saved()[0].Response.Broken)
}

func TestFailedRunKeepsTheOldCassette(t *testing.T) {
	for run, want := range map[string]error{
		"": ErrEmpty, "drop": ErrEmpty, "ok drop": ErrUpstreamFailed, "die": ErrUpstreamFailed, "ok busy": ErrUpstreamFailed,
		"busy die drop ok": nil,
	} {
		r := newRig(t, failing)
		old := written(t, &Cassette{Interactions: []Interaction{simple("", "old")}})
		require.NoError(t, os.WriteFile(r.Path, old, 0o600))
		for body := range strings.FieldsSeq(run) {
			_, _ = r.fetch(body)
		}
		assert.ErrorIs(t, r.Close(), want, run)
		now, err := os.ReadFile(r.Path)
		require.NoError(t, err)
		assert.Equal(t, want != nil, bytes.Equal(old, now), run)
		if _, err := Load(r.Path + ".failed"); want == ErrUpstreamFailed { //nolint:errorlint // want is from the table
			assert.NoError(t, err, run)
		}
	}
}
