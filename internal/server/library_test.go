package server

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/stub/wire"
)

func script(opening, answer string) string {
	return "when: {opening: " + opening + "}\nturns:\n  - calls: [{name: look, arguments: {at: " + answer + "}}]\n  - text: " + answer + "\n"
}

func (f *fixture) reloadNow() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reload()
}

func TestRequestChoosesFromAFolder(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "rain.yaml", script("rain", "Wet"))
	write(t, folder, "deep/SUN.YML", "\ufeff"+strings.ReplaceAll(script("sun", "Dry"), "\n", "\r\n"))
	write(t, folder, "unused.yaml", script("snow", "Cold"))
	write(t, folder, "tide.json", synthetic("When is high tide?", "At noon"))
	write(t, folder, ".rain.yaml.swp.yaml", "{")
	write(t, folder, "notes.txt", "{")
	f := start(t, Config{ScenarioPaths: []string{folder, folder}, CassettePaths: []string{folder}})

	assert.Equal(t, "Wet", f.ask(f.url, "Will it rain?"))
	assert.Equal(t, "Dry", f.ask(f.url, "Any sun?"))
	assert.Equal(t, "At noon", f.ask(f.url, "When is high tide?"))
	assert.Equal(t, "Dry", f.ask(f.create(`{"scenario":"deep/SUN"}`).URL, "sun"))
	assert.Equal(t, "At noon", f.ask(f.create(`{"cassette":"tide.json"}`).URL, "When is high tide?"))
	assert.Equal(t, "pass", f.control("GET report", "").Outcome)

	assert.Contains(t, f.ask(f.url, "Sun or rain?"), "suits 2 scenarios equally")
	write(t, folder, "other/SUN.yaml", script("moon", "Dark"))
	assert.Equal(t, "Dark", f.ask(f.create(`{"scenario":"other/SUN.yaml"}`).URL, "moon"), "a file that has just been written")
	assert.Contains(t, f.control("POST runs", `{"scenario":"SUN"}`).Message, "could be")
}

func TestFilesThatNoSourcePlaysAreCounted(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "tide.har", synthetic("high tide", "At noon"))
	write(t, folder, "package.json", `{"name": "tides"}`)
	f := start(t, Config{CassettePaths: []string{folder}})
	require.Eventually(t, func() bool { return strings.Contains(f.logged.String(), "passed over 1 file that holds no cassette") }, patience, tick)
	write(t, folder, "other.yaml", "recordings: []\n")
	require.Eventually(t, func() bool { return strings.Contains(f.logged.String(), "passed over 2 files") }, patience, tick)
}

func TestFolderThatVanishesIsStillPlayed(t *testing.T) {
	folder := filepath.Dir(write(t, t.TempDir(), "served/rain.yaml", script("rain", "Wet")))
	f := start(t, Config{ScenarioPaths: []string{folder}})
	require.NoError(t, os.Rename(folder, folder+".away"))
	f.reloadNow()
	assert.Equal(t, "Wet", f.ask(f.url, "rain"))
	assert.Len(t, f.control("GET report", "").Problems, 1)
	require.NoError(t, os.Rename(folder+".away", folder))
	f.reloadNow()
	assert.Empty(t, f.control("GET report", "").Problems)
}

func TestFolderThatNoRequestSuitsFails(t *testing.T) {
	f := start(t, Config{ScenarioPaths: []string{filepath.Dir(write(t, t.TempDir(), "rain.yaml", script("rain", "Wet")))}})
	assert.Equal(t, "OK.", f.ask(f.url, "Hello"))
	assert.Equal(t, []string{"not-played"}, f.control("GET report", "").rules())
}

func TestEditsAreFollowed(t *testing.T) {
	folder := t.TempDir()
	path := write(t, folder, "rain.yaml", script("rain", "Old"))
	f := start(t, Config{ScenarioPaths: []string{folder}})
	_, _ = forgetful(f.loop(f.url, wire.OpenAIChat)).Run(t.Context(), "rain")
	f.send("POST /v1/messages", "{")

	write(t, folder, "rain.yaml", "turns: [{txet: ")
	require.Eventually(t, func() bool { return strings.Contains(f.logged.String(), "the last good version") }, patience, tick)
	assert.Equal(t, "Old", f.ask(f.url, "rain again"))
	assert.Contains(t, f.control("GET report", "").Problems[0], "rain.yaml")

	write(t, folder, "rain.yaml", script("rain", "New"))
	f.reloadNow()
	assert.Equal(t, "New", f.ask(f.url, "rain again"))
	write(t, folder, "rain.yaml", script("rain", "Now"))
	assert.Equal(t, "Now", f.ask(f.create(`{"scenario":"rain"}`).URL, "rain"), "an edit of the same size, at once")

	require.NoError(t, os.Remove(path))
	f.reloadNow()
	assert.Equal(t, "OK.", f.ask(f.url, "more rain"))
	report := f.control("GET report", "")
	assert.Empty(t, report.Problems)
	assert.Equal(t, []string{"malformed-request"}, report.rules())
}

func TestConversationKeepsItsVersion(t *testing.T) {
	for _, memory := range []int{0, 2 << 10} {
		path := write(t, t.TempDir(), "rain.yaml", script("rain", "Old"))
		f := start(t, Config{Stub: engine.Config{Memory: memory}, ScenarioPaths: []string{path}})
		loop := f.loop(f.url, wire.Anthropic)
		loop.Tools[0].Run = func(context.Context, string) (string, error) {
			assert.NoError(t, os.WriteFile(path, []byte(script("rain", "New")), 0o600))
			f.reloadNow()
			return f.ask(f.url, "rain here") + f.ask(f.url, "rain there"), nil
		}
		answer, err := loop.Run(t.Context(), "rain")
		require.NoError(t, err)
		assert.Equal(t, "Old", answer)
		assert.Equal(t, "New", f.ask(f.url, "rain anew"))
		assert.Empty(t, f.control("GET report", "").Findings)
	}
}

func TestCassetteThatIsRecordedAgain(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "tide.har", synthetic("high tide", "At noon"))
	write(t, folder, "wind.har", synthetic("wind speed", "Calm"))
	f := start(t, Config{CassettePaths: []string{folder}})
	assert.Equal(t, "At noon", f.ask(f.url, "high tide"))
	write(t, folder, "tide.har", "")
	f.reloadNow()
	assert.Equal(t, "At noon", f.ask(f.url, "high tide"))
	write(t, folder, "tide.har", synthetic("high tide", "At dusk"))
	f.reloadNow()
	assert.Equal(t, "At dusk", f.ask(f.url, "high tide"))
	assert.Equal(t, "Calm", f.ask(f.url, "wind speed"))
}

func TestNothingOutsideTheFoldersIsRead(t *testing.T) {
	parent := t.TempDir()
	outside := write(t, parent, "outside.yaml", script("x", "Private"))
	folder := filepath.Dir(write(t, parent, "served/rain.yaml", script("rain", "Wet")))
	f := start(t, Config{ScenarioPaths: []string{folder}})
	for link, target := range map[string]string{"file.yaml": "../outside.yaml", "up": "..", "alias.yaml": "rain.yaml"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip(err)
		}
	}
	for _, name := range []string{outside, "../outside.yaml", `..\outside`, "outside", "file.yaml", "up/outside.yaml"} {
		assert.Equal(t, http.StatusBadRequest, f.control("POST runs", `{"scenario":`+quote(name)+`}`).Status, name)
	}
	assert.Equal(t, "OK.", f.ask(f.url, "x"))
	assert.Equal(t, "Wet", f.ask(f.create(`{"scenario":"alias"}`).URL, "rain"))
	assert.Contains(t, f.control("GET report", "").Problems[0], "file.yaml")
}

func TestBadFilesStopTheStart(t *testing.T) {
	for want, config := range map[string]Config{
		"bad.yaml:2:3":    {ScenarioPaths: []string{filepath.Dir(write(t, t.TempDir(), "bad.yaml", "turns:\n- txet: a"))}},
		"has no scenario": {ScenarioPaths: []string{t.TempDir()}},
		"is a scenario":   {CassettePaths: []string{write(t, t.TempDir(), "a.yaml", script("a", "b"))}},
		"missing.yaml":    {CassettePaths: []string{"missing.yaml"}},
		"not an origin":   {AllowOrigins: []string{"localhost:3000"}},
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, want)
	}
}

func TestAProblemWithAFileQuotesNoSecret(t *testing.T) {
	const key = "sk-proj-" + "Zq7Xw2Lm9Rt4Vb6Nc8Kd3Hf5Jg1Ps0Ya"
	folder := t.TempDir()
	write(t, folder, "a.yaml", "turns: [{text: Hello}]")
	f := start(t, Config{ScenarioPaths: []string{folder}})
	write(t, folder, "a.yaml", "turns: [{text: Hello, finish: "+key+"}]")
	problems := f.control("POST reset", "").Problems
	if assert.Len(t, problems, 1) {
		assert.Contains(t, problems[0], "is not known here")
		assert.NotContains(t, problems[0], key[:20])
	}
}

func TestAResetDealsEqualRecordingsFromTheFirstAgain(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "a.har", synthetic("Rain?", "First"))
	write(t, folder, "b.har", synthetic("Rain?", "Second"))
	f := start(t, Config{CassettePaths: []string{folder}})
	for range 2 {
		assert.Equal(t, []string{"First", "Second"}, []string{f.ask(f.url, "Rain?"), f.ask(f.url, "Rain?")})
		f.control("POST reset", "")
	}
	write(t, folder, "a.har", synthetic("Rain?", "Edited"))
	f.control("POST reset", "")
	assert.Equal(t, "Edited", f.ask(f.url, "Rain?"))
}

func TestACassetteFollowsTheFolderOfALocalServerOrOfARun(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	recorded, err := cassettes.Parse("", []byte(synthetic("Where?", "In /old/project/a.go")))
	require.NoError(t, err)
	recorded.Values = map[string]string{"cwd": "/old/project"}
	require.NoError(t, recorded.Save(filepath.Join(folder, "where.yaml")))
	t.Chdir(folder)
	for exposed, want := range map[bool]string{false: folder, true: "/old/project"} {
		f := start(t, Config{CassettePaths: []string{folder}, Exposed: exposed, Token: "made-up"})
		assert.Equal(t, "In "+want+"/a.go", f.ask(f.url, "Where?"))
		_, created := f.send("POST /_steptwo/runs", `{"cassette":"where","values":{"cwd":"/new/place"}}`, "Authorization", "Bearer made-up")
		var run reply
		require.NoError(t, json.Unmarshal([]byte(created), &run))
		assert.Equal(t, "In /new/place/a.go", f.ask(run.URL, "Where?"))
	}
}
