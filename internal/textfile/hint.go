package textfile

import (
	"bytes"
	"fmt"
)

// Hint names what typing or pasting may have done to cause a YAML syntax error
// at a line, as "; advice", or returns "". It quotes nothing, since a file may
// hold secrets.
func Hint(data []byte, line int) string { return HintAfter(0, data, line) }

// HintAfter is [Hint] for the part of a file that follows some skipped lines.
func HintAfter(skipped int, data []byte, line int) string {
	isJSON, number := bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")), skipped
	for text := range bytes.Lines(data) {
		// A parser often notices a line or two late.
		if number++; number < line-2 {
			continue
		} else if number > line {
			break
		}
		switch text = bytes.TrimLeft(text, " "); {
		case bytes.HasPrefix(text, []byte("```")):
			return fmt.Sprintf("; remove the Markdown fence on line %d", number)
		case bytes.HasPrefix(text, []byte("//")):
			return fmt.Sprintf("; remove the // comment on line %d", number)
		case bytes.HasPrefix(text, []byte("\t")) && !isJSON:
			return "; indent with spaces, not tabs"
		case bytes.HasPrefix(text, []byte("\u00a0")) || bytes.Contains(text, []byte(":\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space where YAML needs a plain one", number)
		}
	}
	return ""
}

// ErrorLine returns the line that an error of yaml.Unmarshal names, or 0.
func ErrorLine(err error) (line int) {
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
	return line
}
