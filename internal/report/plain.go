package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// How much of a child's output a report keeps: its end, where errors are.
const (
	terminalLines = 20
	outputLines   = 200
	maxLineBytes  = 1000
)

// styling matches a child's own colours, which would be noise once escaped.
var styling = regexp.MustCompile("\x1b\\[[0-9;]*m")

// tail returns the last lines of a child's output, made printable.
func tail(output string, most int) string {
	output = strings.TrimRight(output, " \t\r\n")
	if output == "" {
		return ""
	}
	var lines []string
	if earlier := strings.Count(output, "\n") + 1 - most; earlier > 0 {
		lines = append(lines, fmt.Sprintf("… %s left out", rules.Count(earlier, "earlier line")))
		for range earlier {
			_, output, _ = strings.Cut(output, "\n")
		}
	}
	for line := range strings.SplitSeq(output, "\n") {
		if len(line) > maxLineBytes {
			line = phrase.Shorten(line, maxLineBytes)
		}
		line = styling.ReplaceAllString(strings.TrimSuffix(line, "\r"), "")
		lines = append(lines, printable(strings.ReplaceAll(line, "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}

// printable also replaces stray bytes, which some terminals take for controls.
func printable(s string) string { return phrase.Printable(strings.ToValidUTF8(s, "\uFFFD")) }

// printableLines keeps the line breaks of s, and indents the lines after the first.
func printableLines(s, indent string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n"+indent)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// describe splits a finding's text into its heading and its indented body.
// The heading says so if the finding is of a kind that fails, and yet does not.
func describe(finding wire.Finding, known bool) (heading, body string) {
	heading, body, _ = strings.Cut(strings.ToValidUTF8(finding.String(), "\uFFFD"), "\n")
	switch {
	case finding.Fails && known:
		heading += " [known failure]"
	case !finding.Fails && finding.Class != wire.Advice:
		heading += " [recorded, so it does not fail]"
	}
	return heading, body
}
