package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// These findings are written out, so that rewording a rule moves no golden file here.
var (
	unanswered = wire.Finding{
		Rule: "unanswered-call", Class: wire.Refused, Step: 2, Path: "/messages/2/content", Fails: true,
		Message: "turn 1 made 2 calls; this request answers 1\n  missing  toolu_B  get_weather", Fix: "answer every call",
		Provider: wire.ProviderAnthropic, Refusal: &wire.Error{Status: 400, Message: "no result for toolu_B"},
	}
	stalled = wire.Finding{Rule: "stalled", Class: wire.Broken, Step: 2, Fails: true, Message: "no request followed", Fix: "send the results"}
	renamed = wire.Finding{Rule: "ids-changed", Class: wire.Advice, Step: 2, Message: "100% of ids are new", Fix: "keep the ids"}
)

func verdict(outcome stub.Outcome, findings ...wire.Finding) stub.Verdict {
	return stub.Verdict{Outcome: outcome, Requests: 2, Findings: findings}
}

func runResults() []Result {
	many := unanswered
	many.Message = "turn 1 made 9 calls; this request answers 1"
	return []Result{
		{Name: "single", Verdict: verdict(stub.Pass), Duration: 120 * time.Millisecond, Output: "not shown"},
		{Name: "parallel", Verdict: verdict(stub.Fail, renamed, unanswered), Duration: 1500 * time.Millisecond, Output: "Traceback:\r\n\t\x1b[31mBadRequest\x1b[0m \x1b]0;title\a\r\n"},
		{Name: "interleaved", Verdict: verdict(stub.Fail, unanswered)},
		{Name: "many", Verdict: verdict(stub.Fail, many)},
		{Name: "narration", Verdict: verdict(stub.Pass, renamed)},
		{Name: "reasoning", Verdict: stub.Verdict{Outcome: stub.Skip, Reason: "the loop does not ask for reasoning"}},
		{Name: "chained", Verdict: verdict(stub.Fail, stalled), Known: true},
		{Name: "unicode", Verdict: verdict(stub.Pass), Known: true},
		{Name: "empty", Err: errors.New("cannot start the command"), Output: "no such file"},
	}
}

func checkResults() []Result {
	recorded := unanswered
	recorded.Fails = false
	calls := &wire.Turn{Parts: []wire.Part{{Kind: wire.KindText}, {Kind: wire.KindCall}, {Kind: wire.KindServerCall}, {Kind: wire.KindCall}}}
	secret := wire.Finding{Rule: "credential", Class: wire.Broken, Fails: true, Message: "the header holds a key", Fix: "revoke it"}
	results := []Result{
		{File: "sound.yaml", Transcript: stub.Transcript{{API: wire.Gemini, Index: 1, Line: 3, Status: 200, Turn: calls}}},
		{File: "errors, old:1.yaml", Transcript: stub.Transcript{{API: wire.Anthropic, Line: 9, Status: 400, Findings: []wire.Finding{recorded, renamed}}}},
		{File: "torn.yaml", Err: errors.New("torn.yaml:7: a quote is not closed")},
		{File: "models.yaml", Transcript: stub.Transcript{{Line: 2, Status: 200, Findings: []wire.Finding{secret}}}},
	}
	for i := range maxPlaces + 3 {
		results = append(results, Result{File: fmt.Sprintf("old/%d.yaml", i), Transcript: stub.Transcript{{API: wire.Anthropic, Line: 40 + i, Status: 200, Findings: []wire.Finding{unanswered}}}})
	}
	return results
}

func TestGolden(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "")
	for command, results := range map[string][]Result{"run": runResults(), "check": checkResults()} {
		for _, format := range []Format{Text, JSON, JUnit, GitHub} {
			t.Run(command+"/"+string(format), func(t *testing.T) {
				stdout, stderr := render(t, format, results...)
				if stderr != "" {
					stdout += "-- stderr --\n" + stderr
				}
				golden.Equal(t, "testdata/"+command+"."+string(format)+".golden", stdout)
			})
		}
	}
}

func TestExitStatus(t *testing.T) {
	all := runResults()
	for name, c := range map[string]struct {
		results []Result
		want    int
	}{
		"advice and a skip": {all[4:6], 0}, "a failure": {all[:2], 1}, "only skips": {all[5:6], 1}, "nothing": {nil, 1},
		"a known failure": {all[6:7], 0}, "a known failure that passes": {all[7:8], 1}, "an error": {all, 2},
		"a recorded refusal": {checkResults()[:2], 0}, "a file's finding": {checkResults()[3:], 1},
	} {
		var summary Summary
		for i := range c.results {
			summary.Add(&c.results[i])
		}
		assert.Equal(t, c.want, summary.ExitStatus(), name)
	}
}

func TestOnlySkipsFailsInCI(t *testing.T) {
	junit, _ := render(t, JUnit, runResults()[5])
	assert.Contains(t, junit, `failures="1"`)
	github, _ := render(t, GitHub, runResults()[5])
	assert.Equal(t, "::error title=steptwo::1 scenario: 1 skipped, nothing was tested\n", github)
}

func TestColor(t *testing.T) {
	var out bytes.Buffer
	w := New(Output{Format: Text, To: &out, Color: true})
	for _, result := range runResults() {
		require.NoError(t, w.Add(result))
	}
	require.NoError(t, w.Close())
	plain, _ := render(t, Text, runResults()...)
	assert.Contains(t, out.String(), "\x1b[1;31mFAIL")
	assert.Equal(t, plain, styling.ReplaceAllString(out.String(), ""))

	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	require.NoError(t, err)
	defer file.Close()
	for _, c := range []struct {
		noColor, term string
		wanted        bool
	}{{"", "xterm", true}, {"1", "xterm", false}, {"", "dumb", false}} {
		t.Setenv("NO_COLOR", c.noColor)
		t.Setenv("TERM", c.term)
		assert.Equal(t, c.wanted, ColorWanted(), c)
		assert.False(t, UseColor(file))
	}
}

func TestScenarioLinesStream(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, New(Output{Format: JSON, To: &out}).Add(runResults()[0]))
	assert.Contains(t, out.String(), `{"scenario":"single","outcome":"pass","findings":[]`)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteErrorsSurface(t *testing.T) {
	for _, format := range formats {
		assert.ErrorIs(t, write(fullDisk{}, format, checkResults()[0]), io.ErrShortWrite, format)
	}
}

func TestParseFormat(t *testing.T) {
	format, err := ParseFormat(" JUnit")
	require.NoError(t, err)
	assert.Equal(t, JUnit, format)
	_, err = ParseFormat("xml")
	assert.EqualError(t, err, `unknown format "xml": want one of text, json, junit, github, html`)
}

func TestAnnotationsAreRelativeToTheRepository(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "agent"), 0o755))
	t.Chdir(filepath.Join(root, "agent"))
	t.Setenv("GITHUB_WORKSPACE", root)
	out, _ := render(t, GitHub, checkResults()[4])
	assert.Contains(t, out, "::error file=agent/old/0.yaml,line=40,")
}

func TestUnreadableRequestIsStillAnExchange(t *testing.T) {
	transcript, err := stub.Check(&cassettes.Cassette{Interactions: []cassettes.Interaction{{
		Request:  cassettes.Request{Method: "POST", URL: "https://api.anthropic.com/v1/messages", Body: []byte("{")},
		Response: cassettes.Response{Status: 400},
	}}}, stub.Rules{})
	require.NoError(t, err)
	out, _ := render(t, JSON, Result{File: "a.yaml", Transcript: transcript})
	assert.Contains(t, out, `{"file":"a.yaml","index":0,"api":"anthropic","status":400,"calls":0,"findings":[{"rule":"malformed-request"`)

	bare, err := judge.CheckRequest([]byte("[]"), wire.Gemini, judge.Rules{})
	require.NoError(t, err)
	out, _ = render(t, JSON, Result{File: "a.json", Transcript: stub.Transcript{bare}})
	assert.Contains(t, out, `"api":"gemini"`)
}

func TestTail(t *testing.T) {
	assert.Equal(t, "… 2 earlier lines left out\nc\nd", tail("a\nb\nc\nd\n\n", 2))
	assert.Equal(t, "x"+strings.Repeat("é", maxLineBytes/2-1)+"…", tail("x"+strings.Repeat("é", maxLineBytes), 2))
}

func TestUsersTextStaysText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		markup, "\x1b[2J", "\x9b", "\u009b", "\r", "\n", "\n::error::x", "%0A", "\x00", "\uFFFE", "\uFFFF", "\u202e", "]]>", "\xed\xa0\x80",
	}))
	rapid.Check(t, func(rt *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(rt, "text"), "")
		finding := wire.Finding{Rule: "stalled", Class: wire.Broken, Fails: true, Message: text, Fix: text, Path: text}
		results := []Result{
			{Name: text, Output: text, Verdict: verdict(stub.Fail, finding)},
			{Name: text, Verdict: stub.Verdict{Outcome: stub.Skip, Reason: text}},
			{File: text, Transcript: stub.Transcript{{API: wire.Ollama, Line: 1, Findings: []wire.Finding{finding}}}},
			{File: text, Err: errors.New(text)},
		}
		lines, stderr := render(t, JSON, results...)
		require.Equal(rt, 3, strings.Count(lines, "\n"))
		for line := range strings.Lines(lines) {
			require.True(rt, json.Valid([]byte(line)), line)
		}
		terminal, _ := render(t, Text, results...)
		github, _ := render(t, GitHub, results...)
		for _, out := range []string{terminal, stderr, github} {
			require.True(rt, utf8.ValidString(out))
			require.False(rt, strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }), out)
		}
		require.Equal(rt, 3, strings.Count(github, "\n"), "two annotations and the summary")

		junit, _ := render(t, JUnit, results...)
		var suites struct {
			Cases []struct{} `xml:"testsuite>testcase"`
		}
		require.NoError(rt, xml.Unmarshal([]byte(junit), &suites))
		require.Len(rt, suites.Cases, 4)
		require.False(rt, strings.ContainsAny(junit, "\uFFFE\uFFFF"))

		page, _ := render(t, HTML, results...)
		require.Equal(rt, 2, strings.Count(page, "<script"), "the data and the program")
		require.Equal(rt, 2, strings.Count(page, "</script"))
		require.NotContains(rt, page, "<!--")
	})
}

func TestEntries(t *testing.T) {
	data, err := json.Marshal(Entries(append(sound(t, wire.Anthropic).Transcript, stub.Exchange{Method: "GET"})))
	require.NoError(t, err)
	var entries []Entry
	require.NoError(t, json.Unmarshal(data, &entries))
	require.Len(t, entries, 3)
	assert.Contains(t, string(entries[0].Request), `"messages":[`)
	assert.Equal(t, `{"city":"Tokyo"}`, entries[0].Reply.Calls[1].Arguments)
	assert.Equal(t, entries[0].Reply.Calls[1].ID, entries[1].Results[1].CallID)
	assert.Equal(t, "Mild in both.", entries[1].Reply.Text)
	assert.Contains(t, string(data), `"request":null,"results":[],"status":0,"reply":null,"findings":[]`)
	assert.NotNil(t, Entries(nil))
}
