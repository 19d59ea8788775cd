package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

var mistakes = []string{
	"",
	"# only a comment\n",
	"- text: Hi\n",
	"name: a\n",
	"turns:\n  - txet: Hi\n",
	"turns:\n  - colour: red\n",
	"turns:\n  - text: a\n    text: b\n",
	"turns:\n  - text: a\n    Text: b\n",
	"turns:\n  - text: {a: b}\n",
	"turns:\n  - text: Note: this\n",
	"turns:\n\t- text: Hi\n",
	"turns:\n  - text: \"Hi\n",
	"turns:\n  - Hi\n",
	"turns:\n  - {}\n",
	"turns: [{text: a}]\n---\nturns: [{text: b}]\n",
	"turns:\n  - text: a\n    stream: shuffled\n",
	"turns:\n  - text: a\n    chunk: four\n",
	"turns:\n  - text: a\n    chunk: -1\n",
	"turns:\n  - text: a\n    delay: 250\n",
	"turns:\n  - text: a\n    may_stop: maybe\n",
	"turns:\n  - error: 200\n",
	"turns:\n  - error: 500\n    text: a\n",
	"turns:\n  - error: 500\n    break: drop\n",
	"turns:\n  - error: {status: 429, retry_after: -1s}\n",
	"turns:\n  - parts: [{text: a, reasoning: b}]\n",
	"turns:\n  - calls:\n      - {name: f, arguments: '{\"a\":'}\n",
	"turns:\n  - calls:\n      - {name: f, arguments: [1]}\n",
	"turns:\n  - calls:\n      - {name: f, arguments: {a: 1}, generate: long}\n",
	"turns:\n  - calls:\n      - {name: f, id: a, no_id: true}\n",
	"turns:\n  - calls:\n      - {name: f, arguments: {[a]: 1}}\n",
	"turns:\n  - calls:\n      - {name: f, arguments: *nowhere}\n",
	"turns:\n  - calls:\n      - {name: f, arguments: &loop {a: *loop}}\n",
	"tools: [{samples: [{}]}]\nturns: [{text: a}]\n",
	"needs: {apis: [openai]}\nturns: [{text: a}]\n",
	"{\"turns\": [\n  {\"text\": \"a\"}\n  {\"text\": \"b\"}]}\n",
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	var table strings.Builder
	for _, text := range mistakes {
		_, err := scenarios.Parse("s.yaml", []byte(text))
		if assert.Error(t, err, text) {
			fmt.Fprintf(&table, "%s=> %v\n\n", text, err)
		}
	}
	golden.Equal(t, "testdata/errors.golden", table.String())
}

const clean = `name: weather
turns:
  - text: |
      Zürich,
      then 東京.
    calls:
      - {name: f, arguments: {Zip: "02134", n: 9007199254740993, url: "a/b"}}
    stream: interleaved
    may_stop: true
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := scenarios.Scenario{Name: "weather", Turns: []scenarios.Turn{{
		Text: "Zürich,\nthen 東京.\n", Stream: scenarios.StreamInterleaved, MayStop: true,
		Calls: []scenarios.Call{{Name: "f", Arguments: `{"Zip":"02134","n":9007199254740993,"url":"a/b"}`}},
	}}}
	const asJSON = "{\n\t\"turns\": [{\n\t\t\"text\": \"Z\\u00fcrich,\\nthen 東京.\\n\",\n\t\t\"stream\":\"interleaved\",\t\"may_stop\": true,\n" +
		"\t\t\"calls\": [{\"name\": \"f\", \"arguments\": {\"Zip\": \"02134\", \"n\": 9007199254740993, \"url\": \"a\\/b\"}}]\n\t}]\n}\n"
	for name, text := range map[string]string{
		"clean":          clean,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":            "\ufeff" + clean,
		"blank lines":    "\n\n---\n" + strings.Replace(clean, "turns:", "\n# a comment\nturns:  \n", 1) + "\n---\n",
		"letter case":    strings.NewReplacer("turns", "Turns", "interleaved", "INTERLEAVED", "may_stop: true", "mayStop: Yes").Replace(clean),
		"bare zip code":  strings.Replace(clean, `"02134"`, "02134", 1),
		"list of one":    strings.Replace(clean, "      - {name", "      {name", 1),
		"merge":          strings.Replace(clean, "stream: interleaved", "<<: {stream: interleaved, may_stop: false}", 1),
		"JSON with tabs": asJSON,
		"JSON, Windows":  "\ufeff" + strings.ReplaceAll(asJSON, "\n", "\r\n"),
	} {
		path := filepath.Join(t.TempDir(), "weather.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		got, err := scenarios.Load(path)
		assert.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

// Python's json module writes characters past U+FFFF in this way.
func TestJSONWithSurrogatePairs(t *testing.T) {
	s, err := scenarios.Parse("s.json", []byte(`{"turns": [{"text": "\ud83c\udf26 \\ud83c"}]}`))
	require.NoError(t, err)
	assert.Equal(t, `🌦 \ud83c`, s.Turns[0].Text)
}

func TestAnErrorMayBeAStatus(t *testing.T) {
	s, err := scenarios.Parse("s.yaml", []byte("turns: [{error: 429}, {error: 429.0}]"))
	require.NoError(t, err)
	assert.Equal(t, []scenarios.Turn{{Error: &wire.Error{Status: 429}}, {Error: &wire.Error{Status: 429}}}, s.Turns)
}

func TestAliasBombsAreRefused(t *testing.T) {
	for _, level := range []string{"[*X,*X,*X,*X,*X,*X,*X,*X]", "{a: *X, b: *X, c: *X, d: *X, <<: *X}", "{<<: *X, <<: *X, <<: *X, <<: *X}"} {
		text := "$schema:\n  - &a0 {lol: lol}\n"
		for i := 1; i <= 20; i++ {
			text += fmt.Sprintf("  - &a%d %s\n", i, strings.ReplaceAll(level, "X", fmt.Sprint("a", i-1)))
		}
		_, err := scenarios.Parse("s.yaml", []byte(text+"turns: [{calls: [{name: f, arguments: {a: *a20}}]}]"))
		assert.ErrorContains(t, err, "stands for more than", level)
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	_, err := scenarios.Parse("s.yaml", make([]byte, scenarios.MaxFileSize+1))
	assert.EqualError(t, err, "s.yaml: a scenario may have at most 32 MB")
}

func FuzzParse(f *testing.F) {
	for _, text := range append(mistakes, clean) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := scenarios.Parse("s.yaml", data)
		if err != nil {
			require.Regexp(t, `^s\.yaml:`, err.Error())
			return
		}
		requireRoundTrip(t, s)
	})
}

func BenchmarkParse(b *testing.B) {
	for _, turns := range []int{10, 10_000} {
		data := []byte("turns:\n" + strings.Repeat("  - {text: Hi, calls: [{name: f, arguments: {city: Paris}}]}\n", turns))
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				_, err := scenarios.Parse("s.yaml", data)
				require.NoError(b, err)
			}
		})
	}
}
