package cassettes

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/textfile"
)

// A canned is an upstream with one response.
type canned struct {
	response Response
	// slowly sends a byte at a time.
	slowly bool
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	var body io.Reader = bytes.NewReader(c.response.Body)
	if c.slowly {
		body = iotest.OneByteReader(body)
	}
	return &http.Response{StatusCode: c.response.Status, Header: c.response.Header.Clone(), Body: io.NopCloser(body)}, nil
}

// relayed passes the interactions through a recorder, and leaves it open.
func relayed(t testing.TB, r *Recorder, slowly bool, interactions ...Interaction) *Recorder {
	t.Helper()
	for _, in := range interactions {
		r.Upstream = canned{in.Response, slowly}
		req, err := http.NewRequestWithContext(t.Context(), in.Request.Method, in.Request.URL, bytes.NewReader(in.Request.Body))
		require.NoError(t, err)
		req.Header = in.Request.Header
		res, err := r.RoundTrip(req)
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, res.Body)
		require.NoError(t, res.Body.Close())
	}
	return r
}

func TestOnlyAChangeBeyondTimingRewritesACassette(t *testing.T) {
	type run = []Interaction
	reply := func(body string) run { return run{simple("q", body)} }
	headed := func(name, value string) run {
		in := simple("q", "a")
		in.Response.Header.Set(name, value)
		return run{in}
	}
	a, b, again := simple("a", "1"), simple("b", "2"), simple("a", "3")
	created, elsewhere, keyed, key := simple("a", "1"), simple("a", "1"), simple("b", "2"), fakeKeys()(32)
	created.Response.Status, elsewhere.Request.URL = 201, "https://other.test/v1/chat"
	keyed.Request.Header.Set("X-Api-Key", key)
	local := func(port string) run {
		in := simple("q", "a")
		in.Request.URL = "http://127.0.0.1:" + port + "/v1/chat"
		return run{in}
	}
	for name, c := range map[string]struct {
		old, now run
		same     bool
	}{
		"chunks and delays":   {run{a, b}, run{a, b}, true},
		"racing requests":     {run{a, b}, run{b, a}, true},
		"a secret found late": {run{simple(key, "1"), keyed}, run{simple(key, "1"), keyed}, true},
		"rate limits":         {headed("X-Ratelimit-Reset-Tokens", "1s"), headed("X-Ratelimit-Reset-Tokens", "2s"), true},
		"request ids":         {headed("X-Request-Id", "1"), headed("X-Request-Id", "2"), true},
		"a reply's clock":     {reply(`{"created":1,"metrics":{"latencyMs":5}}`), reply(`{"created":2,"metrics":{"latencyMs":60}}`), true},
		"an event's clock":    {reply("data: {\"response\":{\"created_at\":1}}\n\n"), reply("data: {\"response\":{\"created_at\":2}}\n\n"), true},
		"a line's clock":      {reply("{}\n{\"eval_duration\":1}\n"), reply("{}\n{\"eval_duration\":2}\n"), true},
		"a date in arguments": {reply(`{"input":{"created":1}}`), reply(`{"input":{"created":2}}`), false},
		"an event's text":     {reply("data: {\"response\":\"a\"}\n\n"), reply("data: {\"response\":\"b\"}\n\n"), false},
		"usage":               {reply(`{"usage":{"tokens":1}}`), reply(`{"usage":{"tokens":2}}`), false},
		"a request's clock":   {run{simple(`{"created":1}`, "")}, run{simple(`{"created":2}`, "")}, false},
		"another header":      {headed("Content-Type", "a/b"), headed("Content-Type", "a/c"), false},
		"a free port":         {local("40001"), local("51234"), true},
		"a fixed port":        {local("11434"), local("8080"), false},
		"status":              {run{a}, run{created}, false},
		"address":             {run{a}, run{elsewhere}, false},
		"replies swapped":     {run{a, again}, run{again, a}, false},
		"one more":            {run{a}, run{a, a}, false},
		"one fewer":           {run{a, b}, run{a}, false},
	} {
		for _, file := range []string{"c.yaml", "c.yaml.gz", "c.yaml.zst"} {
			t.Run(name+"/"+file, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), file)
				require.NoError(t, relayed(t, &Recorder{Path: path}, false, c.old...).Close())
				before, _ := os.Stat(path)
				r := relayed(t, &Recorder{Path: path}, true, c.now...)
				require.NoError(t, r.Close())
				after, _ := os.Stat(path)
				assert.Equal(t, c.same, os.SameFile(before, after))
				assert.Equal(t, c.same, strings.Contains(strings.Join(r.Notes(), ""), "only in timing"))
				assert.NoFileExists(t, path+".partial")
			})
		}
	}
}

func TestTheSameTrafficInAnotherFormIsRewritten(t *testing.T) {
	in := simple("q", "a")
	ours := string(written(t, &Cassette{Interactions: []Interaction{in}}))
	for _, c := range [][2]string{
		{"c.yaml.gz", ours},
		{"c.yaml.zst", compress("gzip", ours)},
		{"c.yaml", compress("gzip", ours)},
		{"c.yaml.gz", compress("gzip", ours)[:len(compress("gzip", ours))-9]},
		{"c.yaml", strings.Replace(ours, "interactions:", "synthetic: true\ninteractions:", 1)},
		{"c.yaml", strings.Replace(ours, "headers: {}", "headers: {Authorization: [x]}", 1)},
		{"c.yaml", "interactions:\n- request: {method: POST, uri: 'https://api.test/v1/chat', body: q}\n  response: {status: 200, content: a}\n"},
	} {
		path := filepath.Join(t.TempDir(), c[0])
		require.NoError(t, os.WriteFile(path, []byte(c[1]), 0o666))
		require.NoError(t, relayed(t, &Recorder{Path: path}, false, in).Close())
		now, _ := os.ReadFile(path)
		assert.NotEqual(t, c[1], string(now))
		assert.True(t, textfile.CompressionNamed(path) == textfile.CompressionOf(now))
	}
}

func gunzip(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	r, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	return text
}

func TestTheNameAsksForCompression(t *testing.T) {
	dir, c := t.TempDir(), &Cassette{Interactions: []Interaction{simple(question, answer)}}
	path := filepath.Join(dir, "c.yaml.GZ")
	require.NoError(t, c.Save(path))
	assert.Equal(t, written(t, c), gunzip(t, path))

	aside, err := relayed(t, &Recorder{Path: path}, false, simple("x", "set aside")).SetAside()
	require.NoError(t, err)
	assert.Contains(t, string(gunzip(t, aside)), "set aside")

	other := filepath.Join(dir, "c.yaml.xz")
	assert.ErrorContains(t, c.Save(other), "end the name in .zst or .gz")
	assert.ErrorContains(t, (&Recorder{Path: other}).Open(), "end the name in .zst or .gz")
	assert.NoFileExists(t, other)
}

func TestWhatIsCompressedIsNeverTakenForABomb(t *testing.T) {
	const size = textfile.MaxDecompressedSize + 16<<20
	for _, name := range []string{"c.yaml.gz", "c.yaml.zst"} {
		var file bytes.Buffer
		require.NoError(t, textfile.Compress(name, &file, func(w io.Writer) (err error) {
			for piece, n := bytes.Repeat([]byte("a"), 8<<20), 0; n < size && err == nil; n += len(piece) {
				_, err = w.Write(piece)
			}
			return err
		}))
		s, err := openSource(bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		assert.EqualValues(t, size, s.inflater.used)
		assert.Less(t, file.Len(), 1<<20)
	}
}

func TestCompressionIsSuggestedForALargePlainFile(t *testing.T) {
	large := simple(strings.Repeat("many words ", largeSize/10), "a")
	for _, c := range []struct {
		name      string
		in        Interaction
		suggested bool
	}{{"c.yaml", large, true}, {"c.yaml.gz", large, false}, {"c.yaml", simple("q", "a"), false}} {
		r := relayed(t, &Recorder{Path: filepath.Join(t.TempDir(), c.name)}, false, c.in)
		require.NoError(t, r.Close())
		assert.Equal(t, c.suggested, strings.Contains(strings.Join(r.Notes(), ""), "c.yaml.gz to have it compressed"))
	}
}

func TestAGoodRecordingDeletesOnlyAStaleFailedRun(t *testing.T) {
	path, good, bad := filepath.Join(t.TempDir(), "c.yaml"), simple("q", "a"), simple("q", "no")
	bad.Response.Status = 500
	begin := func(in Interaction) *Recorder { return relayed(t, &Recorder{Path: path}, false, in) }
	fail := func() {
		_, err := begin(bad).SetAside()
		require.NoError(t, err)
	}
	fail()
	require.NoError(t, begin(bad).Close())
	assert.FileExists(t, path+".failed", "the recording was not good")

	for range 2 { // The second leaves the cassette alone.
		fail()
		r := begin(good)
		require.NoError(t, r.Close())
		assert.NoFileExists(t, path+".failed")
		assert.Contains(t, strings.Join(r.Notes(), ""), "deleted "+path+".failed")
	}

	fail()
	r := begin(good)
	fail()
	require.NoError(t, r.Close())
	assert.FileExists(t, path+".failed", "another recorder wrote it meanwhile")

	require.NoError(t, os.WriteFile(path+".failed", []byte("my notes\n"), 0o666))
	require.NoError(t, begin(good).Close())
	assert.FileExists(t, path+".failed", "it is not a cassette")

	require.NoError(t, os.Remove(path+".failed"))
	if os.Symlink(path, path+".failed") == nil {
		require.NoError(t, begin(good).Close())
		assert.FileExists(t, path)
	}
}
