package report

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func stepsOf(r Result) []*step { return detailOf(&r, len(r.Transcript)).Steps }

func TestCallsAreJoinedToResults(t *testing.T) {
	for _, api := range wire.APIs() {
		t.Run(string(api), func(t *testing.T) {
			steps := stepsOf(sound(t, api))
			require.Len(t, steps, 2)
			assert.Equal(t, []string{"get_weather"}, steps[0].Tools)
			assert.False(t, steps[0].Reply.Stream.Interleaved)
			assert.Empty(t, steps[1].Sent, "the prompt and the results are shown once")
			assert.Empty(t, steps[1].Tools)
			// On Gemini Interactions, every turn opens with a thought.
			text := 0
			if api == wire.GeminiInteractions {
				text = 1
			}
			rows := steps[1].Echo.Rows[text:]
			require.Len(t, rows, 3)
			for i, city := range []string{"Paris", "Tokyo"} {
				assert.Equal(t, kept, rows[i+1].Fate)
				require.Len(t, rows[i+1].Results, 1)
				assert.Contains(t, rows[i+1].Results[0].Text, city)
			}

			second := stepsOf(emptied(t, api))[1]
			assert.Equal(t, []span{{Text: "{"}, {Op: "-", Text: `"city":"Paris"`}, {Text: "}"}}, second.Echo.Rows[text+1].Diff)
			assert.True(t, second.Echo.Rows[text+1].Blamed)
			assert.Equal(t, kept, second.Echo.Rows[text+2].Fate)
			assert.True(t, slices.ContainsFunc(second.Findings[0].Excerpt, func(line excerptLine) bool {
				return line.Marked && strings.Contains(line.Text, "{}")
			}), second.Findings[0].Excerpt)
		})
	}
}

func TestStoredTurnIsNotShownAsDropped(t *testing.T) {
	loop := weatherLoop(wire.OpenAIResponses)
	loop.Storage = reference.Previous
	row := stepsOf(play(t, twoCities(""), loop, "Weather?"))[1].Echo.Rows[1]
	assert.Equal(t, held, row.Fate)
	assert.Len(t, row.Results, 1)
}

func TestQuotedTurnIsNotShownAsDropped(t *testing.T) {
	loop := weatherLoop(wire.OpenAIChat)
	loop.EditRequest = func(req *wire.Request) {
		text := ""
		for _, message := range req.Messages {
			for _, part := range message.Parts {
				text += part.ID + " " + part.Name + " " + part.Content() + "\n"
			}
		}
		req.Messages = []wire.Message{{Role: wire.RoleUser, Parts: []wire.Part{{Kind: wire.KindText, Text: wire.Plain(text)}}}}
	}
	result := play(t, twoCities(""), loop, "Weather?")
	require.Equal(t, stub.Pass, result.Verdict.Outcome, "%v", result.Verdict)
	assert.Nil(t, stepsOf(result)[1].Echo)
}

func TestMissingResult(t *testing.T) {
	loop := weatherLoop(wire.OpenAIChat)
	loop.EditRequest = func(req *wire.Request) { req.Messages = req.Messages[:min(len(req.Messages), 3)] }
	second := stepsOf(play(t, twoCities(""), loop, "Weather?"))[1]
	assert.Len(t, second.Echo.Rows[1].Results, 1)
	assert.Empty(t, second.Echo.Rows[2].Results)
	assert.True(t, second.Echo.Rows[2].Blamed)
	assert.NotNil(t, second.Error)
}

func TestLanesFollowTheWire(t *testing.T) {
	reply := stepsOf(emptied(t, wire.OpenAIChat))[0].Reply
	assert.True(t, reply.Stream.Interleaved)
	texts := make([]string, len(reply.Parts))
	for _, f := range reply.Stream.Fragments {
		texts[f.Part] += f.Text
	}
	assert.Equal(t, []string{"Let me check.", `{"city":"Paris"}`, `{"city":"Tokyo"}`}, texts)

	scenario := twoCities("")
	scenario.Turns[0].Text = strings.Repeat("12345", 10000)
	reply = stepsOf(play(t, scenario, weatherLoop(wire.OpenAIChat), "Weather?"))[0].Reply
	assert.Equal(t, fragment{Run: 10000 - maxRun}, reply.Stream.Fragments[maxRun])
	assert.Equal(t, 50000-briefText, reply.Parts[0].More)
}

func TestDifferenceRebuildsBothTexts(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune(`ab{"é©😀😁`)), 0, 30, -1)
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		sides := map[string]string{}
		for _, s := range difference(before, after) {
			require.True(t, utf8.ValidString(s.Text))
			for side, other := range map[string]string{"-": "+", "+": "-"} {
				if s.Op != other {
					sides[side] += s.Text
				}
			}
		}
		require.Equal(t, [2]string{before, after}, [2]string{sides["-"], sides["+"]})
	})
}

func TestDifferenceDeepInALongText(t *testing.T) {
	pad := strings.Repeat("x", 1<<20)
	near := pad[:diffContext]
	assert.Equal(t, []span{
		{Skipped: len(pad) - diffContext}, {Text: near}, {Op: "-", Text: "1"}, {Op: "+", Text: "2"}, {Text: near, Skipped: len(pad) - diffContext},
	}, difference(pad+"1"+pad, pad+"2"+pad))
}

func TestExcerpt(t *testing.T) {
	body := `{"a/b": [0, 1, 2, 3, {"x": {"y": 1}}, 5], "z": null}`
	findings := findingsOf(&stub.Exchange{Request: &wire.Request{Body: []byte(body)}, Findings: []wire.Finding{{Path: "/a~1b/4/absent"}}}, quoter{Scrubber: engine.Scrubber(nil)})
	var text strings.Builder
	for _, line := range findings[0].Excerpt {
		text.WriteString(map[bool]string{true: ">", false: " "}[line.Marked] + strings.Repeat(" ", line.Depth) + line.Text + "\n")
	}
	assert.Equal(t, ` {
  "a/b": [
   … 3 more values
   3
>  {
>   "x": {"y": 1}
>  }
   5
  ]
  "z": null
 }
`, text.String())
}

func TestPageGrowsLinearly(t *testing.T) {
	empty, _ := render(t, HTML)
	small, _ := render(t, HTML, long(t, 20))
	large, _ := render(t, HTML, long(t, 200))
	assert.Less(t, len(large)-len(empty), 11*(len(small)-len(empty)))
}

func TestLiveKeepsOldFailures(t *testing.T) {
	result := emptied(t, wire.OpenAIChat)
	result.Transcript = append(result.Transcript, long(t, 9).Transcript...)
	d := detailOf(&result, 3)
	require.Len(t, d.Steps, 5)
	assert.NotEmpty(t, d.Steps[1].Findings)
	assert.Equal(t, 12, d.Requests)
}

func corpusResults(t testing.TB) (results []Result) {
	root := os.Getenv("STEPTWO_CORPUS")
	if root == "" {
		t.Skip("STEPTWO_CORPUS is not set")
	}
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "traffic"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if cassette, unreadable := cassettes.Load(path); unreadable == nil {
			var transcript stub.Transcript
			transcript, err = stub.Check(cassette, stub.Rules{})
			results = append(results, Result{File: path, Transcript: transcript})
		}
		return err
	}))
	require.NotEmpty(t, results)
	return results
}

// Every real recording must render, and show each call that a rule found dropped.
func TestCorpusPageAgreesWithRules(t *testing.T) {
	for _, result := range corpusResults(t) {
		for _, s := range stepsOf(result) {
			marked := s.Echo != nil && slices.ContainsFunc(s.Echo.Rows, func(row echoRow) bool { return row.Kind == "call" && row.Fate == dropped })
			found := slices.ContainsFunc(s.Findings, func(f pageFinding) bool { return f.Rule == "call-dropped" })
			assert.True(t, marked || !found, "%s:%d", result.File, s.Line)
		}
	}
}

func benchmarkFormats(b *testing.B, results ...Result) {
	for _, format := range formats {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, write(io.Discard, format, results...))
			}
			out, _ := render(b, format, results...)
			b.ReportMetric(float64(len(out))/1e3, "KB")
		})
	}
}

func BenchmarkCorpus(b *testing.B)    { benchmarkFormats(b, corpusResults(b)...) }
func Benchmark100Turns(b *testing.B)  { benchmarkFormats(b, long(b, 100)) }
func Benchmark1000Turns(b *testing.B) { benchmarkFormats(b, long(b, 1000)) }
