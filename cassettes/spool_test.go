package cassettes

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// echoing answers with the request's body, and with the status that this begins with.
func echoing(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	if status, err := strconv.Atoi(string(body[:min(len(body), 3)])); err == nil {
		w.WriteHeader(status)
	}
	_, _ = w.Write(body)
}

func (r rig) say(bodies ...string) rig {
	for _, body := range bodies {
		_, err := r.fetch(body)
		require.NoError(r.t, err)
	}
	return r
}

// another returns a second recorder on the same file.
func (r rig) another() rig {
	return rig{&Recorder{Path: r.Path, Upstream: r.Upstream}, r.t, r.server}
}

// said maps each file beside the cassette to its requests' bodies.
func (r rig) said() map[string]string {
	entries, err := os.ReadDir(filepath.Dir(r.Path))
	require.NoError(r.t, err)
	files := map[string]string{}
	for _, entry := range entries {
		c, err := Load(filepath.Join(filepath.Dir(r.Path), entry.Name()))
		require.NoError(r.t, err)
		var bodies []string
		for _, in := range c.Interactions {
			bodies = append(bodies, string(in.Request.Body))
		}
		files[entry.Name()] = strings.Join(bodies, " ")
	}
	return files
}

func TestExchangesReachTheDiskAsTheyCome(t *testing.T) {
	r, key := newRig(t, echoing), fakeKeys()(32)
	require.NoError(t, r.Open())
	assert.Empty(t, r.said())
	_, err := r.fetch("my "+key, "X-Api-Key", key)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"c.yaml.partial": "my REDACTED"}, r.said())

	// A recording that starts after a kill leaves that file alone.
	next := r.another().say("a", "b")
	assert.Equal(t, map[string]string{"c.yaml.partial": "my REDACTED", "c.yaml.2.partial": "a b"}, r.said())
	require.NoError(t, next.Close())
	require.NoError(t, next.Close())
	assert.Equal(t, map[string]string{"c.yaml.partial": "my REDACTED", "c.yaml": "a b"}, r.said())
	assert.ErrorIs(t, r.Close(), ErrChanged)
}

func TestASpoolThatIsCutAnywhereInAWriteLoads(t *testing.T) {
	r := newRig(t, echoing).say("a", "b")
	before, err := os.ReadFile(r.Path + ".partial")
	require.NoError(t, err)
	after, err := os.ReadFile(r.say("it's \"é😀\"\n  two lines").Path + ".partial")
	require.NoError(t, err)
	require.NoError(t, r.Close())
	copy(after[len(before):], endOfDocument)
	for end := len(before) + len(endOfDocument); end <= len(after); end++ {
		c, err := Parse("spool", after[:end])
		require.NoError(t, err, "%q", after[len(before):end])
		require.Len(t, c.Interactions, 2)
	}
}

func TestASecretLearntLateLeavesEarlierExchanges(t *testing.T) {
	r, key := newRig(t, echoing), fakeKeys()(32)
	r.Redactions = []Redaction{{Pattern: regexp.MustCompile(`\b(?:EUR|RED)`)}}
	r.say("EUR " + key)
	_, err := r.fetch("later", "X-Api-Key", key)
	require.NoError(t, err)
	got := r.saved()
	assert.Equal(t, "REDACTED REDACTED", string(got[0].Request.Body))
	assert.Equal(t, "REDACTED REDACTED", string(got[0].Response.Body))
	assert.Equal(t, map[string]string{"c.yaml": "REDACTED REDACTED later"}, r.said())
}

func TestARecorderHoldsNoFinishedExchange(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	r, body := newRig(t, echoing), strings.Repeat("word ", 10_000)
	r.say(body)
	before := live()
	for range 100 {
		r.say(body)
	}
	assert.Less(t, live()-before, 20*len(body))
	assert.Len(t, r.saved(), 101)
}

func TestARefusedRunKeepsTheOldCassette(t *testing.T) {
	for _, c := range []struct {
		old, run string
		replaced bool
	}{
		{"a b", "400", false}, {"a b", "c 404", false}, {"a b", "c d e 413", false}, {"a b", "422", false},
		{"a b", "400 c", true},
		{"a 400", "b 400", true}, {"a 400", "400", false}, {"a 400", "b 401", false}, {"401", "a", true},
	} {
		r := newRig(t, echoing).say(strings.Fields(c.old)...)
		require.NoError(t, r.Close())
		err := r.another().say(strings.Fields(c.run)...).Close()
		if c.replaced {
			assert.NoError(t, err, c)
			assert.Equal(t, map[string]string{"c.yaml": c.run}, r.said(), c)
		} else {
			assert.ErrorIs(t, err, ErrUpstreamFailed, c)
			assert.Equal(t, map[string]string{"c.yaml": c.old, "c.yaml.failed": c.run}, r.said(), c)
		}
	}
}

func TestARecordingTooLargeToLoadKeepsTheOldCassette(t *testing.T) {
	r := newRig(t, echoing).say("old")
	require.NoError(t, r.Close())
	next := r.another().say("new")
	next.output.spool.size += MaxFileSize
	assert.ErrorIs(t, next.Close(), errTooLarge)
	assert.Equal(t, map[string]string{"c.yaml": "old", "c.yaml.failed": "new"}, r.said())
}

func TestEachEndpointHasItsOwnEnding(t *testing.T) {
	for run, want := range map[string]string{
		"POST /chat 400, GET /models 200":      "status 400",
		"POST /embeddings 404, POST /chat 200": "status 404",
		"GET /models/m 404, POST /chat 200":    "",
		"POST /chat 200, GET /models/m 404":    "status 404",
		"GET /models 401, POST /chat 200":      "status 401",
	} {
		var o outcomes
		for i, exchange := range strings.Split(run, ", ") {
			var in Interaction
			_, err := fmt.Sscan(exchange, &in.Request.Method, &in.Request.URL, &in.Response.Status)
			require.NoError(t, err)
			in.Request.URL = "https://api.test" + in.Request.URL
			o.note(i, &in, failure(&in.Response))
		}
		assert.Equal(t, want, o.failure(&outcomes{}), run)
	}
}

func TestNoRecorderLosesAnothersTraffic(t *testing.T) {
	r := newRig(t, echoing)
	require.NoError(t, r.another().say("old").Close())
	_, err := r.another().say("failed long ago").SetAside()
	require.NoError(t, err)

	a, b, c := r.another().say("a"), r.another().say("b"), r.another()
	require.NoError(t, c.Open())
	require.NoError(t, a.Close())
	assert.ErrorIs(t, b.Close(), ErrChanged)
	assert.ErrorContains(t, c.say("c").Close(), "this run is in "+r.Path+".2.failed")
	assert.Equal(t, map[string]string{"c.yaml": "a", "c.yaml.failed": "b", "c.yaml.2.failed": "c"}, r.said())
}

func TestARecordingSurvivesAChangeOfFolder(t *testing.T) {
	r := newRig(t, echoing)
	path := r.Path
	t.Chdir(filepath.Dir(path))
	r.Path = "c.yaml"
	require.NoError(t, r.Open())
	t.Chdir(t.TempDir())
	require.NoError(t, r.say("a").Close())
	r.Path = path
	assert.Equal(t, map[string]string{"c.yaml": "a"}, r.said())
}

func TestOnlyACassetteIsReplaced(t *testing.T) {
	whole := string(written(t, &Cassette{Interactions: []Interaction{simple("q", "a")}}))
	ours := samples()
	for name, file := range map[string]string{
		"cut short": whole[:len(whole)/2], "in conflict": "<<<<<<< HEAD\n" + whole, "commented": "# note\n\n" + whole, "blank": "\n",
		"from Windows": "\ufeff" + strings.ReplaceAll(whole[:100], "\n", "\r\n"), "gzipped": compress("gzip", whole[:100]),
	} {
		ours[name] = file
	}
	for name, file := range ours {
		assert.True(t, cassetteFile.Holds(strings.NewReader(file)), name)
	}
	for _, file := range []string{
		"import requests\ninteractions: list = []\n", "x = 1\n", "# only a comment\n", `{"name":"app"}`, `{"log":{"level":"info"}}`,
		"requests:\n  cpu: 1\n", "name: single\nturns:\n- text: Hi\n", "# Notes\n\nA cassette:\n\n" + whole[4:40], "\x1f\x8b?",
		compress("gzip", "data")[:11],
	} {
		r := newRig(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was relayed") })
		require.NoError(t, os.WriteFile(r.Path, []byte(file), 0o600))
		_, err := r.fetch("a")
		assert.ErrorContains(t, err, "it is not a cassette", file)
		assert.ErrorContains(t, r.Close(), "it is not a cassette", file)
		assert.ErrorContains(t, (&Cassette{Interactions: []Interaction{simple("", "")}}).Save(r.Path), "it is not a cassette", file)
		now, _ := os.ReadFile(r.Path)
		assert.Equal(t, file, string(now))
	}
}
