package cassettes

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/internal/textfile"
)

// inPieces reads a file with YAML parsed so many bytes at a time.
func inPieces(file string, size int) (all []Interaction, _ error) {
	s := &scanner{pieceSize: size, each: func(in Interaction) error {
		all = append(all, in)
		return nil
	}}
	err := s.scan(strings.NewReader(file), int64(len(file)))
	return all, err
}

func piecesAgree(t require.TestingT, file string) {
	want, wantErr := inPieces(file, MaxFileSize)
	got, err := inPieces(file, 1)
	require.Equal(t, wantErr == nil, err == nil, "%v, not %v", err, wantErr)
	if err == nil {
		require.Equal(t, want, got)
	}
}

// awkward has lines that only look like the start of an item or the end of the
// list, and aliases that reach from one item to another.
const awkward = `shared: &ok {code: 200}
interactions:
- request: &first
    uri: https://api.test/1
    headers: {Accept: &any ['*/*']}
    body: 'a list:

- one
- two

'
  response: {status: *ok, content: "*any"}
# - a comment
-
  request: *first
  response: {status: *ok, parsed_body: [1,
- 2]}
- request: {uri: https://api.test/3, headers: {Accept: *any, Other: &any [b]}}
  response:
    <<: *ok
    content: |+
      - x

- request: {uri: https://api.test/4, headers: {Accept: *any}}
  response: *ok
version: 1
others:
- a
- b
`

func TestAliasesAndQuotesSpanPieces(t *testing.T) {
	all, err := inPieces(strings.Replace(awkward, "- 2]", "2]", 1), 1)
	require.NoError(t, err)
	require.Len(t, all, 4)
	assert.Equal(t, "a list:\n- one - two\n", string(all[1].Request.Body))
	assert.Equal(t, "*/*", all[2].Request.Header.Get("Accept"))
	assert.Equal(t, "b", all[3].Request.Header.Get("Accept"))
	assert.Equal(t, 24, all[3].Line)
}

func TestReadingInPiecesAgreesWithReadingWhole(t *testing.T) {
	recording := &Cassette{}
	for i := range 6 {
		recording.Interactions = append(recording.Interactions, simple(fmt.Sprint("question ", i), fmt.Sprintf("data: %d\n\n", i)))
	}
	files := []string{string(written(t, recording)), awkward, strings.Replace(awkward, "1,\n- 2]", "1]", 1)}
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.SplitAfter(rapid.SampledFrom(files).Draw(t, "original"), "\n")
		at := rapid.IntRange(1, len(lines)-1).Draw(t, "line")
		before, after := strings.Join(lines[:at], ""), strings.Join(lines[at:], "")
		piecesAgree(t, rapid.SampledFrom([]string{
			before + "# a\tcomment\n" + after, before + "\n" + after, before + "'\n" + after, before, before[:len(before)-2],
			before + "---\n" + after, before + "a: b\n" + after, before + strings.Join(lines[at+1:], ""),
			strings.ReplaceAll(before+after, "\n", "\r\n"), strings.ReplaceAll(before, "\n", "\r\n") + after,
		}).Draw(t, "file"))
	})
}

func FuzzYAMLPieces(f *testing.F) {
	f.Add(strings.Replace(awkward, "1,\n- 2]", "1]", 1))
	f.Add("interactions:\n - request: {uri: a}\n   response: {code: 200}\n - request: {uri: b}\n   response: {code: 200}\n")
	f.Fuzz(func(t *testing.T, file string) { piecesAgree(t, file) })
}

// longFiles returns n exchanges in each layout that is read as a stream.
func longFiles(t *testing.T, n int) map[string]string {
	body := strings.Repeat("many words ", 400)
	repeat := func(file, from, to, between string) string {
		start, end := strings.Index(file, from), strings.LastIndex(file, to)
		return file[:start] + strings.Repeat(file[start:end]+between, n-1) + file[start:]
	}
	ours := repeat(string(written(t, &Cassette{Interactions: []Interaction{simple(question, body)}})), "- id", "", "")
	return map[string]string{
		"go-vcr":     ours,
		"gzipped":    compress("gzip", ours),
		"CRLF":       "\ufeff" + strings.ReplaceAll(ours, "\n", "\r\n"),
		"vcrpy":      repeat(vcrpy("body: &a x", "y: *a\n    content: "+body), "- request", "version", ""),
		"vcrpy JSON": repeat(`{"interactions":[{"request":{"uri":"x"},"response":{"status":200,"content":"`+body+`"}}]}`, `{"request`, "]}", ",\n"),
		"vcr":        repeat(ruby("string: '"+body+"\n\n'"), "- request", "", ""),
		"har":        repeat(har("", `"text":"`+body+`"`), `{"request`, "]}}", ",\n"),
		"httprr":     repeat(httprr("\r\n"+body), "\n", "", ""),
	}
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestScanHoldsLittleOfALongFile(t *testing.T) {
	const n = 2000 // about 9 MB
	for name, file := range longFiles(t, n) {
		before, count, lastLine := liveHeap(), 0, 0
		_, err := Scan("f", strings.NewReader(file), int64(len(file)), func(in Interaction) error {
			require.Greater(t, in.Line, lastLine, name)
			if count, lastLine = count+1, in.Line; count%(n/2) == 0 {
				assert.Less(t, liveHeap()-before, 2<<20, name)
			}
			return nil
		})
		require.NoError(t, err, name)
		assert.Equal(t, n, count, name)
	}
}

func TestScanStopsWhenTold(t *testing.T) {
	for name, file := range longFiles(t, 3) {
		calls := 0
		_, err := Scan("f", strings.NewReader(file), int64(len(file)), func(Interaction) error {
			calls++
			return io.ErrUnexpectedEOF
		})
		assert.Equal(t, io.ErrUnexpectedEOF, err, name)
		assert.Equal(t, 1, calls, name)
	}
}

func TestDamageLateInALongFileHasItsLine(t *testing.T) {
	files := longFiles(t, 200)
	for _, c := range []struct{ name, at, insert, want string }{
		{"go-vcr", "  response:\n", "  a: b: c\n", "invalid YAML"},
		{"vcrpy", "    method", "    a: *missing\n", "invalid YAML"},
		{"har", `"response"`, "?", "invalid JSON"},
		{"vcrpy JSON", `"response"`, "?", "invalid JSON"},
		{"vcr", "'\n  recorded_at", ">>>>>>> main\n", "a merge conflict marker"},
	} {
		file := files[c.name]
		at := strings.LastIndex(file, c.at)
		_, err := Parse("f", []byte(file[:at]+c.insert+file[at:]))
		assert.ErrorContains(t, err, fmt.Sprintf("f:%d: %s", 1+strings.Count(file[:at], "\n"), c.want), c.name)
	}
}

func TestACassetteSharesNoMemoryWithItsFile(t *testing.T) {
	in := simple("question", "answer")
	in.Request.Header.Set("Accept", "text/plain")
	files := samples()
	files["saved"] = string(written(t, &Cassette{Interactions: []Interaction{in, in, in}}))
	for name, file := range files {
		data := []byte(file)
		got, err := Parse("f", data)
		require.NoError(t, err)
		clear(data)
		want, _ := Parse("f", []byte(file))
		assert.Equal(t, want, got, name)
	}
}

func TestFlagsMayBeCapitalised(t *testing.T) {
	c, err := Parse("f", []byte("synthetic: True\ninteractions:\n- request: {url: 'http://api.test/'}\n  response: {code: 200, broken: TRUE}\n"))
	require.NoError(t, err)
	assert.True(t, c.Synthetic && c.Interactions[0].Response.Broken)
}

func TestOnlyOneTreeIsHeldToTheLimitOnValues(t *testing.T) {
	item := "- request:\n    url: http://api.test/\n    tags:\n" + strings.Repeat("    - a\n", 1000) + "  response:\n    code: 200\n"
	const items = textfile.MaxValues/1000 + 10
	long := "version: 2\ninteractions:\n" + strings.Repeat(item, items)
	c, err := Parse("f", []byte(long))
	require.NoError(t, err)
	assert.Len(t, c.Interactions, items)

	_, err = Parse("f", []byte(long+"- request: 'cut"))
	assert.ErrorContains(t, err, fmt.Sprintf("f:%d: invalid YAML", strings.Count(long, "\n")+1))

	for _, tiny := range []string{
		"interactions: [" + strings.Repeat("1,", textfile.MaxValues) + "1]\n",
		"interactions:\n- tags:\n" + strings.Repeat("  - a\n", textfile.MaxValues+1),
		`{"interactions": [[` + strings.Repeat("1,", textfile.MaxValues) + "1]]}",
	} {
		_, err = Parse("f", []byte(tiny))
		assert.ErrorIs(t, err, textfile.ErrTooManyValues)
	}
}
