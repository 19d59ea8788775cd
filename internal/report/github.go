package report

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// The runner's escapes. It also takes "##[" anywhere in a line for a command,
// but only in a line that is not a command already, and ours all are.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// A githubRenderer writes workflow commands. GitHub shows only ten annotations
// of a level for each step, so each mistake gets one, at its first place.
type githubRenderer struct {
	out    *bufio.Writer
	groups groups
}

func (g *githubRenderer) add(r *Result) {
	g.groups.add(r)
	switch r.Status() {
	case Errored:
		g.annotate("error", r.File, 0, "steptwo", printableLines(r.errorLine(), ""))
	case Fixed:
		g.annotate("error", r.File, 0, "steptwo", printable(r.title())+": "+fixedMessage)
	}
}

func (g *githubRenderer) finish(summary Summary) error {
	for _, group := range g.groups.sorted() {
		level := "notice"
		switch {
		case group.fails && !group.known:
			level = "error"
		case group.class == wire.Advice:
			level = "warning"
		}
		heading, body := describe(group.first, group.known)
		message := printable(group.place) + ": " + heading + "\n" + body
		for _, line := range group.also(printable) {
			message += "\n" + line
		}
		title := "steptwo: " + group.rule
		if len(group.others) > 0 {
			title += " in " + rules.Count(1+len(group.others)+group.unlisted, "place")
		}
		g.annotate(level, group.file, group.line, title, message)
	}
	if summary.vacuous() {
		g.annotate("error", "", 0, "steptwo", summary.String())
	} else {
		fmt.Fprintln(g.out, summary)
	}
	return nil
}

func (g *githubRenderer) annotate(level, file string, line int, title, message string) {
	fmt.Fprintf(g.out, "::%s ", level)
	if file != "" {
		fmt.Fprintf(g.out, "file=%s,", escapeProperty.Replace(printable(inWorkspace(file))))
		if line > 0 {
			fmt.Fprintf(g.out, "line=%d,", line)
		}
	}
	fmt.Fprintf(g.out, "title=%s::%s\n", escapeProperty.Replace(title), escapeData.Replace(message))
}

// inWorkspace returns a file's path from the repository's root, which is where
// GitHub looks for it, whatever the step's working directory.
func inWorkspace(file string) string {
	if root := os.Getenv("GITHUB_WORKSPACE"); root != "" {
		absolute, _ := filepath.Abs(file)
		if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}
