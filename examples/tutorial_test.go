package examples_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestGoTutorial needs no network, because the examples' go.mod stands in for the page's
// install commands. STEPTWO_INSTALL=1 runs those too.
func TestGoTutorial(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	settings, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	build, modules, _ := strings.Cut(strings.TrimSpace(string(settings)), "\n")
	// Without debug information, linking the SDK takes half as long.
	r.env = []string{"GOCACHE=" + build, "GOMODCACHE=" + modules, "GOPROXY=off", "GOSUMDB=off", "GOFLAGS=-ldflags=-w"}
	if os.Getenv("STEPTWO_INSTALL") != "1" {
		r.install = func(script string) {
			module := read(t, "go.mod")
			assert.Contains(t, module, strings.ReplaceAll(regexp.MustCompile(`go get (.*)`).FindStringSubmatch(script)[1], "@", " "))
			r.save("go.mod", module)
			r.save("go.sum", read(t, "go.sum"))
			r.runInstall(`go mod edit -module example.com/weather -replace "github.com/steptwo/steptwo=` + r.checkout + `"`)
		}
	}
	r.follow("tutorial-go.md")
}

// TestPythonTutorial needs a Python on the PATH that has the page's SDK and pytest. pip gets no index.
func TestPythonTutorial(t *testing.T) {
	skipUnless(t, "STEPTWO_PYTHON")
	r := newReader(t)
	r.env = []string{"PIP_NO_INDEX=1", "PYTHONUTF8=1"}
	r.follow("tutorial-python.md")
}

// TestAgentTutorial installs the agent from npm, into a folder of its own.
func TestAgentTutorial(t *testing.T) {
	skipUnless(t, "STEPTWO_INSTALL")
	t.Parallel()
	r, prefix := newReader(t), t.TempDir()
	bin := filepath.Join(prefix, "bin")
	r.path = bin + string(os.PathListSeparator) + r.path
	r.env = []string{"GOBIN=" + bin, "NPM_CONFIG_PREFIX=" + prefix, "NPM_CONFIG_PREFER_OFFLINE=true", "NODE_COMPILE_CACHE=" + t.TempDir()}
	r.follow("tutorial-agent.md")
}

// A reader follows a tutorial in an empty folder. Each fenced block is one of these:
//
//	LANGUAGE NAME  a file to save
//	diff NAME      changes to that file, divided by lines of "…"
//	sh             install commands, which get the caller's environment and network
//	console        commands, each with what it prints; they get neither
type reader struct {
	t                   *testing.T
	checkout, dir, path string
	env                 []string
	install             func(script string)
}

func newReader(t *testing.T) *reader {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	r := &reader{t: t, checkout: checkout, dir: t.TempDir(), path: os.Getenv("PATH")}
	r.install = r.runInstall
	return r
}

func (r *reader) follow(page string) {
	var statuses []int
	for _, block := range fenced.FindAllStringSubmatch(read(r.t, "../docs/"+page), -1) {
		switch language, name, text := block[1], block[2], block[3]; {
		case language == "diff":
			r.edit(name, text)
		case name != "":
			r.save(name, text)
		case language == "sh":
			r.install(strings.ReplaceAll(text, "/path/to/steptwo", "'"+r.checkout+"'"))
		case language == "console":
			for _, session := range strings.Split("\n"+text, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(session, "\n")
				statuses = append(statuses, r.run(command, shown))
			}
		default:
			r.t.Fatalf("nothing tests this block:\n%s", block[0])
		}
	}
	require.Contains(r.t, statuses, 1, "a tutorial meets a failure")
	require.Zero(r.t, statuses[len(statuses)-1], "a tutorial ends with a pass")
}

func (r *reader) save(name, text string) {
	path := filepath.Join(r.dir, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o644))
}

func (r *reader) edit(name, diff string) {
	text := "\n" + read(r.t, filepath.Join(r.dir, name))
	for hunk := range strings.SplitSeq(diff, "…\n") {
		before, after := "\n", "\n"
		for line := range strings.Lines(hunk) {
			if line[0] != '+' {
				before += line[1:]
			}
			if line[0] != '-' {
				after += line[1:]
			}
		}
		require.Equal(r.t, 1, strings.Count(text, before), "%s must have these lines once:%s", name, before)
		text = strings.Replace(text, before, after, 1)
	}
	r.save(name, text[1:])
}

func (r *reader) runInstall(script string) {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", script)
	// The Go settings that keep later commands offline would keep these from downloading.
	online := slices.DeleteFunc(slices.Clone(r.env), func(setting string) bool { return strings.HasSuffix(setting, "=off") })
	cmd.Dir, cmd.Env = r.dir, slices.Concat(os.Environ(), online)
	output, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s\n%s", script, output)
}

// run holds a command to the output that the page shows, and returns its exit status.
func (r *reader) run(command, shown string) int {
	words := append(r.loopbackOnly(), "sh", "-c", command)
	cmd := exec.CommandContext(r.t.Context(), words[0], words[1:]...)
	home := r.t.TempDir()
	cmd.Dir, cmd.Env = r.dir, append([]string{"PATH=" + r.path, "HOME=" + home, "TMPDIR=" + home, "DO_NOT_TRACK=1"}, r.env...)
	output, err := cmd.CombinedOutput()
	require.NotNil(r.t, cmd.ProcessState, "%v", err)
	if !shows(shown, string(output)) {
		r.t.Fatalf("$ %s\nThe page shows:\n%s\nThe command printed:\n%s", command, shown, output)
	}
	return cmd.ProcessState.ExitCode()
}

// loopbackOnly returns the words that start a command in a network namespace of its own, if the system allows one.
func (r *reader) loopbackOnly() []string {
	ip, _ := exec.LookPath("ip")
	for _, flags := range []string{"-n", "-rn"} {
		words := []string{"unshare", flags, "sh", "-c", `"$0" link set lo up && exec "$@"`, cmp.Or(ip, "/usr/sbin/ip")}
		if exec.CommandContext(r.t.Context(), words[0], append(words[1:], "true")...).Run() == nil {
			return words
		}
	}
	r.t.Log("unshare or ip is missing or not allowed, so the command keeps the network")
	return nil
}

var seconds = regexp.MustCompile(`\d+\.\d+s\b`)

// shows compares a page's output with a command's, apart from spacing and times.
// A line of "…" stands for any lines, and within a line "…" stands for any text.
func shows(shown, printed string) bool {
	tidy := func(text string) (tidied string) {
		for line := range strings.Lines(seconds.ReplaceAllString(text, "0s")) {
			if words := strings.Fields(line); len(words) > 0 {
				tidied += strings.Join(words, " ") + "\n"
			}
		}
		return tidied
	}
	pattern := regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(regexp.QuoteMeta(tidy(shown)), `(?:.*\n)*`)
	return regexp.MustCompile("^" + strings.ReplaceAll(pattern, "…", ".*") + "$").MatchString(tidy(printed))
}

func TestShows(t *testing.T) {
	const printed = "ok   one  0.12s\nFAIL two (3.4s)\n\n1 failed\n"
	for shown, want := range map[string]bool{
		"ok one 9.99s\nFAIL two (0.1s)\n1 failed\n": true,
		"…\nFAIL …\n…\n":                            true,
		"…\n2 failed\n":                             false,
		"ok …\n1 failed\n":                          false,
		"ok one 0.12s\n":                            false,
		"":                                          false,
	} {
		assert.Equal(t, want, shows(shown, printed), shown)
	}
}
