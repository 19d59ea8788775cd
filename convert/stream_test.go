package convert_test

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/stub/wire"
)

func record(id int) string {
	return fmt.Sprintf(`{"id":%d,"messages":[{"role":"system","content":"%s"},%s]}`, id, strings.Repeat("Be brief. ", 100), chatRound)
}

func streamed(in string) (string, []convert.Note, error) {
	var out strings.Builder
	notes, err := convert.Stream(&out, strings.NewReader(in), "in.jsonl", to(wire.Gemini))
	return out.String(), notes, err
}

func TestLinesKeepTheirOrderAndNumbers(t *testing.T) {
	var in, want strings.Builder
	const count = 1000
	for id := range count {
		line := record(id)
		if id == 500 {
			line = strings.Replace(line, "Go", strings.Repeat("long", 1<<19), 1)
		}
		converted, _, err := convert.JSON([]byte(line), to(wire.Gemini))
		require.NoError(t, err)
		fmt.Fprintf(&in, "\r\n%s\r\n", line)
		fmt.Fprintf(&want, "%s\n", converted)
	}
	out, notes, err := streamed("\ufeff" + in.String())
	require.NoError(t, err)
	assert.True(t, want.String() == out)
	require.Len(t, notes, 1)
	assert.Equal(t, []int{count, 2}, []int{notes[0].Count, notes[0].Line})

	out, _, err = streamed(in.String() + "{\"messages\":[}\n" + record(0))
	assert.ErrorContains(t, err, "in.jsonl: invalid JSON at line 2001,")
	assert.True(t, want.String() == out, "the lines before the bad one are written")
}

func TestBadInputIsPlaced(t *testing.T) {
	for in, want := range map[string]string{
		"":                                  "in.jsonl: the file is empty",
		"{\"messages\":\"cut\n" + record(1): "in.jsonl: invalid JSON at line 1,",
		"{\"messages\":[\n" + record(1):     "in.jsonl:2: the JSON is cut short",
		record(1) + "\n{\"other\":1}":       "in.jsonl: line 2: found no tool definitions",
		"[\n{\"role\":\"user\"},\n{\"role\":,}\n]": "in.jsonl: invalid JSON at line 3,",
		"Just some words\nin a file":               "in.jsonl: found no tool definitions",
	} {
		_, _, err := streamed(in)
		assert.ErrorContains(t, err, want, in)
	}
}

// A gauge notes the most memory that is live while output is written.
type gauge struct {
	writes int
	peak   uint64
}

func (g *gauge) Write(p []byte) (int, error) {
	if g.writes++; g.writes%32 == 0 {
		g.peak = max(g.peak, liveBytes())
	}
	return len(p), nil
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func repeated(lines, times int) io.Reader {
	block := bytes.Repeat([]byte(record(1)+"\n"), lines)
	readers := make([]io.Reader, times)
	for i := range readers {
		readers[i] = bytes.NewReader(block)
	}
	return io.MultiReader(readers...)
}

func TestMemoryDoesNotGrowWithTheFile(t *testing.T) {
	var out gauge
	before := liveBytes()
	_, err := convert.Stream(&out, repeated(100, 150), "in", to(wire.Anthropic))
	require.NoError(t, err)
	require.Greater(t, out.writes, 128)
	assert.Less(t, out.peak, before+8<<20, "the input is 18 MB")
}

func BenchmarkStream(b *testing.B) {
	b.SetBytes(int64(len(record(1))+1) * 10_000)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := convert.Stream(io.Discard, repeated(100, 100), "in", to(wire.Anthropic)); err != nil {
			b.Fatal(err)
		}
	}
}
