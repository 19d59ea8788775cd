package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/scenarios"
)

// converting runs a command line in process.
func converting(stdin, line string) (stdout, stderr string, status int) {
	var out, errs strings.Builder
	root := newRoot()
	root.SetArgs(strings.Fields(line))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errs)
	status = execute(root)
	return out.String(), errs.String(), status
}

// The pages are scripts. A fenced block with a name after its language is a
// file, and a console block holds commands with what they print.
func TestMigrationPagesAreTrue(t *testing.T) {
	block := regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")
	for _, name := range []string{"migration.md", "convert.md"} {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "..", "docs", name))
			require.NoError(t, err)
			page, err := os.ReadFile(path)
			require.NoError(t, err)
			t.Chdir(t.TempDir())
			commands := 0
			replayed := block.ReplaceAllStringFunc(string(page), func(fenced string) string {
				parts := block.FindStringSubmatch(fenced)
				if parts[2] != "" {
					require.NoError(t, os.WriteFile(parts[2], []byte(parts[3]), 0o644))
				}
				if parts[1] != "console" {
					return fenced
				}
				session := "```console\n"
				for line := range strings.Lines(parts[3]) {
					if arguments, ok := strings.CutPrefix(line, "$ steptwo "); ok {
						stdout, stderr, _ := converting("", arguments)
						session += line + stdout + stderr
						commands++
					}
				}
				return session + "```"
			})
			require.Positive(t, commands)
			golden.Equal(t, path, replayed)
		})
	}
}

func TestConvertReplacesAFileWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = `{"messages":[{"role":"system","content":"A"},{"role":"user","content":"B"}]}` + "\n"
	holds := func(want string) {
		t.Helper()
		got, err := os.ReadFile("h.jsonl")
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
		entries, err := os.ReadDir(".")
		require.NoError(t, err)
		assert.Len(t, entries, 1)
	}
	require.NoError(t, os.WriteFile("h.jsonl", []byte(line+line+"{oops\n"), 0o600))
	_, stderr, status := converting("", "convert --to anthropic --out h.jsonl h.jsonl")
	assert.Equal(t, exitUnable, status)
	assert.Contains(t, stderr, "h.jsonl: invalid JSON at line 3")
	holds(line + line + "{oops\n")

	require.NoError(t, os.WriteFile("h.jsonl", []byte(line+line), 0o600))
	stdout, stderr, status := converting("", "convert --to Anthropic --out h.jsonl h.jsonl")
	assert.Equal(t, []any{"", "", exitPassed}, []any{stdout, stderr, status})
	holds(strings.Repeat(`{"system":"A","messages":[{"role":"user","content":"B"}]}`+"\n", 2))
}

func TestConvertReplacesOnlyItsOwnKindAndNoComments(t *testing.T) {
	data, err := os.ReadFile("../../cassettes/examples/anthropic/single.yaml")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	const record = `{"messages":[{"role":"user","content":"B"}]}` + "\n"
	cassette := strings.Replace(string(data), "in Paris?", "in Paris? # no comment", 1)
	files := map[string]string{
		"cassette": cassette, "commented": strings.Replace(cassette, "- id: 1\n", "- id: 1 # flaky\n", 1),
		"scenario": "turns:\n- text: |\n    # Heading\n", "annotated": "# Ours\nturns:\n- text: Hi\n",
		"tools": `[{"name":"f","parameters":{"type":"object"}}]`, "history": record + record,
		"package": `{"name":"app","description":"An app","type":"module"}`, "words": `{"messages":{"hello":"Hallo"}}`, "source": "import requests\n",
	}
	for _, c := range []struct{ to, in, replaces string }{
		{"gemini", "cassette", "cassette"}, {"gemini", "commented", "cassette"}, {"scenario", "cassette", "scenario"},
		{"gemini", "tools", "tools"}, {"gemini", "history", "history"},
	} {
		for name, text := range files {
			for _, in := range []string{"in", "-", "out"} {
				if in == "out" && name != c.in {
					continue
				}
				require.NoError(t, errors.Join(os.WriteFile("in", []byte(files[c.in]), 0o600), os.WriteFile("out", []byte(text), 0o600)))
				want, _, _ := converting(files[c.in], "convert --to "+c.to+" "+in)
				_, stderr, status := converting(files[c.in], "convert --to "+c.to+" --out out "+in)
				if name != c.replaces {
					want = text
					assert.Equal(t, exitUnable, status)
					assert.Regexp(t, "out was not written: (it is not|the comment on line [1-9])", stderr)
				}
				got, _ := os.ReadFile("out")
				assert.Equal(t, want, string(got), "%v over %s, from %s: %s", c, name, in, stderr)
			}
		}
	}
	_, stderr, _ := converting(files["commented"], "convert --to gemini -")
	assert.Regexp(t, `lost: +the file's comments \(at line \d+\)`, stderr)
}

func TestConvertStatuses(t *testing.T) {
	const dotted = `[{"name":"a.b","description":"\u001b[2J"}]`
	for _, test := range []struct {
		line, stdin, says string
		status            int
	}{
		{"convert --to gemini -", dotted, "functionDeclarations", exitPassed},
		{"convert --to anthropic -", dotted, "refused: bad-tool-name", exitFailed},
		{"convert --to openai -", dotted, `"type":"function"`, exitFailed},
		{"convert -", dotted, "--to API", exitUnable},
		{"convert --to claude -", dotted, `unknown API "claude"`, exitUnable},
		{"convert --to scenario -", dotted, "stdin: not a cassette", exitUnable},
		{"convert --to gemini -", `{"messages":[{"role":"user","content":"a"}],"input":[{"role":"user","content":"a"},{"role":"user","content":"b"}]}`, "say which with --from", exitUnable},
		{"portability --provider gemini --format json -", dotted, `{"tool":"a.b","strict":false,"providers":[{"provider":"gemini"`, exitPassed},
		{"portability -", dotted, "REFUSED", exitFailed},
		{"portability -", `[{"role":"user","content":"a"}]`, "found no function tools", exitUnable},
	} {
		stdout, stderr, status := converting(test.stdin, test.line)
		assert.Equal(t, test.status, status, test.line)
		assert.Contains(t, stdout+stderr, test.says, test.line)
	}
}

func TestConvertCassette(t *testing.T) {
	const har = `{"log":{"entries":[{"request":{"method":"POST","url":"https://api.anthropic.com/v1/messages","postData":{"text":
	"{\"model\":\"claude-haiku-4-5\",\"max_tokens\":9,\"messages\":[{\"role\":\"user\",\"content\":\"Hi\"}]}"}},"response":{"status":200,"content":{"text":
	"{\"type\":\"message\",\"content\":[{\"type\":\"text\",\"text\":\"Hello\"}],\"stop_reason\":\"end_turn\"}"}}}]}}`
	stdout, stderr, _ := converting(har, "convert --to gemini -")
	converted, err := cassettes.Parse("out", []byte(stdout))
	require.NoError(t, err, stderr)
	assert.Contains(t, converted.Interactions[0].Request.URL, ":generateContent")

	stdout, stderr, _ = converting(stdout, "convert --to scenario -")
	script, err := scenarios.Parse("out.yaml", []byte(stdout))
	require.NoError(t, err, stderr)
	assert.Equal(t, []scenarios.Turn{{Text: "Hello"}}, script.Turns)
}
