package cassettes

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/dnaeon/go-vcr.v3/cassette"
	"pgregory.net/rapid"
)

func awkwardText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"\n", "\n\n", "\r\n", " ", "\t", "'", `"`, `\`, "#", ": ", "- ", "---", "...", "|", "data: {}", "null", "~", "1",
		"é", "😀", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffe", "\x00", "\x1b", "\x7f", "\xff", "*a", "&a", "!!binary", "<<"})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, rapid.StringN(0, 4, -1)), 0, 8), func(s []string) string { return strings.Join(s, "") })
}

func TestSavedBodiesSurviveBothReaders(t *testing.T) {
	name := filepath.Join(t.TempDir(), "c")
	rapid.Check(t, func(rt *rapid.T) {
		in := simple(awkwardText().Draw(rt, "request"), awkwardText().Draw(rt, "response"))
		in.Response.Broken = rapid.Bool().Draw(rt, "broken")
		in.Response.Duration = time.Duration(rapid.Int64Range(0, 1e12).Draw(rt, "duration"))
		for left := len(in.Response.Body); left > 0; {
			size := rapid.IntRange(1, left).Draw(rt, "size")
			in.Response.Chunks = append(in.Response.Chunks, Chunk{size, time.Duration(size) * 1500})
			left -= size
		}
		c := &Cassette{Synthetic: rapid.Bool().Draw(rt, "synthetic"), Interactions: []Interaction{in, in}}
		require.NoError(rt, os.WriteFile(name+".yaml", written(t, c), 0o600))

		ours, err := Load(name + ".yaml")
		require.NoError(rt, err)
		theirs, err := cassette.Load(name)
		require.NoError(rt, err)
		require.Equal(rt, c.Synthetic, ours.Synthetic)
		require.Len(rt, ours.Interactions, 2)
		for i, got := range ours.Interactions {
			require.Equal(rt, in.Response.Chunks, got.Response.Chunks)
			require.Equal(rt, in.Response.Broken, got.Response.Broken)
			for _, got := range []Interaction{got, fromVCR(theirs.Interactions[i])} {
				require.Equal(rt, string(in.Request.Body), string(got.Request.Body))
				require.Equal(rt, string(in.Response.Body), string(got.Response.Body))
				require.Equal(rt, in.Response.Duration, got.Response.Duration)
			}
		}
	})
}

// fromVCR returns the bodies and the timing that go-vcr itself read.
func fromVCR(from *cassette.Interaction) Interaction {
	return Interaction{
		Request:  Request{Body: []byte(from.Request.Body)},
		Response: Response{Body: []byte(from.Response.Body), Duration: from.Response.Duration},
	}
}

func TestSavedFileIsReadable(t *testing.T) {
	file := string(written(t, &Cassette{Synthetic: true, Interactions: []Interaction{simple(`{"a":"é"}`, "data: 1\n\ndata: 2\n\n")}}))
	assert.Contains(t, file, "\nsynthetic: true\n")
	assert.Contains(t, file, `body: '{"a":"é"}'`)
	assert.Regexp(t, `\n +data: 1\n\n +data: 2\n`, file)
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "c.yaml")
	require.NoError(t, (&Cassette{Interactions: []Interaction{simple("", "old")}}).Save(path))
	assert.ErrorIs(t, (&Cassette{}).Save(path), ErrEmpty)
	assert.ErrorContains(t, (&Cassette{Interactions: []Interaction{{}}}).Save(path), "needs a URL")
	c, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(c.Interactions[0].Response.Body))
	assert.ErrorContains(t, c.Save(filepath.Dir(path)), "not a regular file")
}

func TestKillLeavesAWholeCassette(t *testing.T) {
	const variable = "STEPTWO_TEST_SAVE_FOREVER"
	fresh := &Cassette{Interactions: []Interaction{simple("", strings.Repeat("new ", 5000))}}
	if path := os.Getenv(variable); path != "" {
		fmt.Println("saving")
		for start := time.Now(); time.Since(start) < time.Minute; {
			require.NoError(t, fresh.Save(path))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "c.yaml")
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		require.NoError(t, (&Cassette{Interactions: []Interaction{simple("", "old")}}).Save(path))
		child := exec.Command(os.Args[0], "-test.run=^TestKillLeavesAWholeCassette$")
		child.Env = append(os.Environ(), variable+"="+path)
		out, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		require.NoError(t, child.Process.Kill())
		require.Error(t, child.Wait())
		require.Equal(t, "saving\n", line)

		c, err := Load(path)
		require.NoError(t, err)
		require.Contains(t, []string{"old", string(fresh.Interactions[0].Response.Body)}, string(c.Interactions[0].Response.Body))
	}
}

// BenchmarkLoad compares Load with go-vcr's on a two-step cassette.
func BenchmarkLoad(b *testing.B) {
	for _, kb := range []int{2, 100, 5000} {
		message := `{"role":"user","content":"What's the weather in Paris today?"},`
		in := simple(`{"messages":[`+strings.Repeat(message, kb<<10/len(message))+`{}]}`, strings.Repeat("data: {\"delta\":\"Mild and dry.\"}\n\n", 20))
		in.Request.Header.Set("Content-Type", "application/json")
		in.Response.Header.Set("Content-Type", "text/event-stream")
		name := filepath.Join(b.TempDir(), "c")
		c := &Cassette{Interactions: []Interaction{in, in}}
		require.NoError(b, c.Save(name+".yaml"))
		for _, run := range []struct {
			name string
			do   func() error
		}{
			{"steptwo", func() error { _, err := Load(name + ".yaml"); return err }},
			{"go-vcr", func() error { _, err := cassette.Load(name); return err }},
		} {
			b.Run(fmt.Sprintf("%dKB/%s", kb, run.name), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, run.do())
				}
			})
		}
	}
}

func TestABodyIsSavedInItsMostReadableStyle(t *testing.T) {
	for body, want := range map[string]string{
		"": "''", "it's é": "'it''s é'", "\xff": "!!binary /w==",
		"{\n  1\n}": "|-\n      {\n        1\n      }", "a\n": "|\n      a", "a\n\nb\n\n": "|+\n      a\n\n      b\n",
		"a \nb": `"a \nb"`, " a": `" a"`, "\"é\u2028\"\r\n": `"\"é\u2028\"\r\n"`,
	} {
		assert.Equal(t, want, string(appendBody(nil, []byte(body))))
	}
}
