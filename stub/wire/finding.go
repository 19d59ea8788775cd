package wire

import (
	"fmt"
	"strings"

	"github.com/steptwo/steptwo/internal/phrase"
)

// Class says how serious a [Finding] is.
type Class string

// The classes of finding.
const (
	// Refused means that the real provider would refuse the request.
	Refused Class = "refused"
	// Broken means that the provider would accept the request, but the loop
	// lost, changed or never sent something.
	Broken Class = "broken"
	// Advice is legal and maybe intended, but costly, not portable or doubtful.
	Advice Class = "advice"
)

// A Finding is one mistake, reported at its cause.
type Finding struct {
	Rule  string `json:"rule"`
	Class Class  `json:"class"`
	// Step counts the requests of one conversation from 1. It is 0 for a
	// finding about a whole run.
	Step int `json:"step"`
	// Path is a JSON pointer into that step's request.
	Path string `json:"path"`
	// Message says what was seen. It may run over several lines.
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Fails is false for advice, unless advice was made to fail, and for a
	// refusal that a cassette itself recorded.
	Fails bool `json:"fails"`
	// Cause names the part of the loop most likely at fault: "emitter",
	// "parser", "dispatcher", "serialiser" or "loop".
	Cause string `json:"cause,omitempty"`
	// Provider and Refusal say who would refuse the request, and how.
	Provider Provider `json:"provider,omitempty"`
	Refusal  *Error   `json:"refusal,omitempty"`
}

// String renders the finding as a compiler would. Control characters from
// users' text are escaped, so it is safe to print on a terminal.
func (f Finding) String() string {
	var b strings.Builder
	if f.Step > 0 {
		fmt.Fprintf(&b, "step %d: ", f.Step)
	}
	fmt.Fprintf(&b, "%s (%s)", f.Rule, f.Class)
	if f.Class == Refused && f.Refusal != nil {
		fmt.Fprintf(&b, ": %s would answer %d", f.Provider, f.Refusal.Status)
	}
	for line := range strings.SplitSeq(f.Message, "\n") {
		b.WriteString("\n  " + phrase.Printable(line))
	}
	for _, row := range [...][2]string{{"at", f.Path}, {"fix", f.Fix}, {"see", f.suspect()}} {
		if row[1] != "" {
			fmt.Fprintf(&b, "\n  %-4s %s", row[0], phrase.Printable(row[1]))
		}
	}
	return b.String()
}

func (f Finding) suspect() string {
	if f.Cause == "" || f.Cause == "loop" {
		return ""
	}
	return "your " + f.Cause + ", the likely cause"
}
