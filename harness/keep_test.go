package harness_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A countingProvider plays turns, and counts the requests that reach it.
type countingProvider struct {
	*stub.Stub
	requests int
}

func (p *countingProvider) RoundTrip(req *http.Request) (*http.Response, error) {
	p.requests++
	return p.Stub.RoundTrip(req)
}

func providerOf(t *testing.T, turns ...scenarios.Turn) *countingProvider {
	s, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{{Name: "provider", Turns: turns}}})
	require.NoError(t, err)
	return &countingProvider{Stub: s}
}

func readCall(paths ...string) scenarios.Turn {
	turn := scenarios.Turn{Chunk: 3}
	for _, path := range paths {
		arguments, _ := json.Marshal(map[string]string{"path": path})
		turn.Calls = append(turn.Calls, scenarios.Call{Name: "read", Arguments: string(arguments)})
	}
	return turn
}

// reader has a tool that takes its file's name as this parameter, and notes what it was asked for.
func reader(loop reference.Loop, parameter string, asked *[]string) reference.Loop {
	loop.Tools = []reference.Tool{{
		Name: "read", Schema: fmt.Appendf(nil, `{"type":"object","properties":{%q:{"type":"string"}},"required":[%[1]q]}`, parameter),
		Run: func(_ context.Context, arguments string) (string, error) {
			var given map[string]string
			err := json.Unmarshal([]byte(arguments), &given)
			*asked = append(*asked, given[parameter])
			return "read " + given[parameter], err
		},
	}}
	return loop
}

func talk(run *harness.Run, loop reference.Loop, prompts ...string) (answer string, err error) {
	loop.Client = run.Client()
	conversation := loop.Begin()
	for i := 0; i < len(prompts) && err == nil; i++ {
		answer, err = conversation.Send(run.Context(), prompts[i])
	}
	return answer, err
}

func inMode(t *testing.T, mode string, body func(*fakeT)) *fakeT {
	t.Setenv(harness.RecordEnv, mode)
	return fake(body)
}

func TestFoldersAndValuesFollowTheReplay(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	// settle returns the paths that a model would ask for in a checkout.
	settle := func(checkout, home, port string) []string {
		checkout = filepath.Join(root, checkout)
		require.NoError(t, os.MkdirAll(checkout+"/pkg", 0o700))
		t.Chdir(checkout + "/pkg")
		t.Setenv("HOME", home)
		return []string{checkout + "/pkg/a.go", checkout + "/go.mod", home + "/.notes", "http://localhost:" + port + "/x", "/srv/home/ann", "/home/ann2"}
	}
	for _, api := range wire.APIs() {
		for _, stream := range []bool{false, true} {
			path, loop := filepath.Join(root, fmt.Sprint(api, stream, ".yaml")), reference.Loop{API: api, Stream: stream}
			var asked []string
			then := settle("ann", "/home/ann", "8080")
			turn := readCall(then...)
			turn.Stream = scenarios.StreamInterleaved
			got := inMode(t, "1", func(ft *fakeT) {
				provider := providerOf(t, turn, scenarios.Turn{Text: "See\n" + then[0] + ".", Chunk: 2})
				_, _ = talk(harness.Replay(ft, path, harness.Transport(provider), harness.Value("port", "8080")), reader(loop, "path", &asked), "Read "+then[0])
			})
			require.False(t, got.failed, got.String())

			t.Setenv(harness.RecordEnv, "0")
			t.Run(fmt.Sprint(api, stream), func(t *testing.T) {
				// The folder changes after the cassette is opened.
				run := harness.Replay(t, path, harness.Strict(), harness.Value("port", "54321"))
				now := settle(`bo's "é" \ <copy>`, "/Users/bo", "54321")
				asked = nil
				answer, err := talk(run, reader(loop, "path", &asked), "Read "+now[0])
				require.NoError(t, err)
				assert.Equal(t, now, asked)
				assert.Equal(t, "See\n"+now[0]+".", answer)
			})
		}
	}
}

func TestAReplayMayStartInAnotherFolderOfTheProject(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, c := range []struct{ recorded, project, replayed string }{
		{"a b", "a b", "a b/tests"},
		{"a b/tests", "a b", "a b"},
		{"a b", "copy", "copy/tests/unit"},
		{"a b/tests", "copy", "copy"},
		{"a b/tests", "copy", "copy/tests"},
	} {
		path := filepath.Join(t.TempDir(), "agent.yaml")
		var asked []string
		// The model learns where the project is only from its first call's result.
		play := func(mode, project, folder string) *fakeT {
			project, asked = filepath.Join(root, project), nil
			require.NoError(t, os.MkdirAll(project+"/tests/unit", 0o700))
			t.Chdir(filepath.Join(root, folder))
			loop := reader(chat, "path", &asked)
			read := loop.Tools[0].Run
			loop.Tools[0].Run = func(ctx context.Context, arguments string) (string, error) {
				_, err := read(ctx, arguments)
				return "See " + project + "/main.go first.", err
			}
			provider := providerOf(t, readCall("index"), readCall(project+"/main.go", project+"/tests/a.go"))
			return inMode(t, mode, func(ft *fakeT) {
				_, _ = talk(harness.Replay(ft, path, harness.Transport(provider), harness.Strict()), loop, "Read it.")
			})
		}
		require.False(t, play("1", "a b", c.recorded).failed)
		got := play("0", c.project, c.replayed)
		assert.False(t, got.failed, "%v: %v", c, got)
		assert.Equal(t, []string{"index", filepath.Join(root, c.project, "main.go"), filepath.Join(root, c.project, "tests/a.go")}, asked, c)
	}
}

func TestTheFolderThatAnAgentStatesFollowsTheReplay(t *testing.T) {
	for _, wording := range []string{
		"Current working directory: %s\nToday is Monday.", "<environment_context>\n  <cwd>%s</cwd>", "- **Workspace Directories:**\n  - %s\n",
		"I'm currently working in the directory: %s\n", "Your working directory is `%s`.", "The working directory is %s. Be brief.",
	} {
		path := filepath.Join(t.TempDir(), "agent.yaml")
		var asked []string
		in := func(folder string) reference.Loop {
			return reader(reference.Loop{API: wire.Anthropic, Stream: true, System: fmt.Sprintf(wording, folder)}, "path", &asked)
		}
		provider := providerOf(t, readCall("/srv/job 1/a.go"))
		require.False(t, inMode(t, "1", func(ft *fakeT) {
			_, _ = talk(harness.Replay(ft, path, harness.Transport(provider)), in("/srv/job 1"), "Read it.")
		}).failed)
		assert.NotContains(t, read(t, path), "values:", "no folder of this process is in the traffic")

		got := inMode(t, "0", func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path), in("/var/other"), "Read it.") })
		assert.Equal(t, []string{"/srv/job 1/a.go", "/var/other/a.go"}, asked, wording)
		assert.NotContains(t, got.String(), "drift", wording)
	}
}

func TestATestsTemporaryFolderFollowsTheReplay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agent.yaml")
	for _, mode := range []string{"1", "0"} {
		t.Run(mode, func(t *testing.T) {
			t.Setenv(harness.RecordEnv, mode)
			file := filepath.Join(t.TempDir(), "a.txt")
			var asked []string
			_, err := talk(harness.Replay(t, path, harness.Transport(providerOf(t, readCall(file)))), reader(chat, "path", &asked), "Read it.")
			require.NoError(t, err)
			assert.Equal(t, []string{file}, asked)
		})
	}
}

func TestExtendingRecordsOnlyWhatIsNew(t *testing.T) {
	for _, api := range wire.APIs() {
		path := filepath.Join(t.TempDir(), "chat.yaml")
		loop := reader(reference.Loop{API: api, Stream: true}, "path", new([]string))
		play := func(mode string, turns []scenarios.Turn, prompts ...string) (said string, relayed int) {
			provider := providerOf(t, turns...)
			got := inMode(t, mode, func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path, harness.Transport(provider)), loop, prompts...) })
			return fmt.Sprint(map[bool]string{true: "FAILED "}[got.failed], got), provider.requests
		}
		answering := func(file string) []scenarios.Turn { return []scenarios.Turn{readCall(file), {Text: "It is " + file}} }

		_, relayed := play("extend", answering("a.txt"), "Read a.")
		require.Equal(t, 2, relayed, "a missing cassette is recorded")
		first := read(t, path)

		said, relayed := play("extend", answering("b.txt"), "Read a.", "Now read b.")
		require.Contains(t, said, "replayed 2 turns and relayed 2 requests", api)
		assert.Equal(t, 2, relayed)
		second := read(t, path)
		assert.True(t, strings.HasPrefix(second, first), "%s: the old exchanges keep their lines", api)
		said, _ = play("0", answering("none"), "Read a.", "Now read b.")
		assert.NotContains(t, said, "FAILED", api)

		said, relayed = play("extend", answering("none"), "Read a.", "Now read b.")
		assert.Contains(t, said, "is unchanged")
		assert.Zero(t, relayed)
		said, _ = play("extend", answering("none"), "Read a.")
		assert.Regexp(t, `FAILED (?s).*was kept: no request was new, and it holds 2 turns`, said)
		assert.Equal(t, second, read(t, path))

		// The recorded answer was to another question, so it is not kept.
		said, _ = play("extend", answering("c.txt"), "Read a.", "Now read c.")
		assert.Contains(t, said, "replayed 2 turns and relayed 2 requests; dropped 2 turns", api)
		assert.NotContains(t, read(t, path), "b.txt")
		assert.NoFileExists(t, path+".partial")
	}
}

func TestExtendingAsksAgainOnceACallFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "read.yaml")
	loop := reader(anthropic, "path", new([]string))
	first := providerOf(t, readCall("a.txt"), scenarios.Turn{Text: "It says hello."})
	require.False(t, inMode(t, "1", func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path, harness.Transport(first)), loop, "Read it.") }).failed)

	loop.Tools[0].Run = func(context.Context, string) (string, error) { return "", os.ErrNotExist }
	second := providerOf(t, scenarios.Turn{Text: "It is missing."})
	got := inMode(t, "extend", func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path, harness.Transport(second)), loop, "Read it.") })
	assert.Contains(t, got.String(), "replayed 1 turn and relayed 1 request")
	assert.NotContains(t, read(t, path), "hello")
}

func TestARecordedCallThatNoLongerFitsItsSchemaFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "read.yaml")
	var asked []string
	play := func(mode string, loop reference.Loop, options ...harness.Option) *fakeT {
		asked = nil
		return inMode(t, mode, func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path, options...), loop, "Read it.") })
	}
	require.False(t, play("1", reader(chat, "path", &asked), harness.Transport(providerOf(t, readCall("a.txt")))).failed)

	for _, loop := range []reference.Loop{chat, anthropic, {API: wire.Gemini}} {
		got := play("0", reader(loop, "file", &asked), harness.MustFail("stale-cassette"))
		assert.False(t, got.failed, got.String())
		assert.Contains(t, play("0", reader(loop, "file", &asked)).String(), "record "+path+" again")
		assert.Empty(t, asked)
		assert.False(t, play("0", reader(loop, "path", &asked)).failed)
	}

	wider := reader(chat, "path", &asked)
	wider.Tools[0].Schema = []byte(`{"type":"object","properties":{"path":{"type":"string"},"limit":{"type":"integer"}},"required":["path"]}`)
	assert.False(t, play("0", wider).failed, "a new optional parameter")

	renamed := scenarios.Turn{Calls: []scenarios.Call{{Name: "read", Arguments: `{"file":"a.txt"}`}}}
	require.False(t, play("extend", reader(chat, "file", &asked), harness.Transport(providerOf(t, renamed))).failed)
	assert.False(t, play("0", reader(chat, "file", &asked)).failed, "extending records a stale turn again")
}

func TestACallThatNeverFittedItsSchemaIsNotStale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "read.yaml")
	loop := reader(chat, "path", new([]string))
	provider := providerOf(t, scenarios.Turn{Calls: []scenarios.Call{{Name: "read", Arguments: `{}`, Invalid: true}}})
	require.False(t, inMode(t, "1", func(ft *fakeT) { _, _ = talk(harness.Replay(ft, path, harness.Transport(provider)), loop, "Read it.") }).failed)
	got := inMode(t, "0", func(ft *fakeT) {
		_, _ = talk(harness.Replay(ft, path), reader(chat, "file", new([]string)), "Read it.")
	})
	assert.False(t, got.failed, got.String())
}
