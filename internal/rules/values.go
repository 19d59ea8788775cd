package rules

import (
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

var valueMissing = define(Rule{
	ID: "value-missing", Summary: "replayed a cassette without giving a value that it was recorded with", Class: wire.Advice,
	Why: "The model's calls keep the recorded text, such as an old id. It fails if the run gives another name, which is most likely a misspelling.",
	Fix: "give the value the name that it has in the cassette; with no text, it stays as recorded",
})

// ValuesMissing says that a cassette has values that a run does not give. spare are those that it gives and the cassette lacks.
func ValuesMissing(cassette string, missing, spare []string) wire.Finding {
	finding := valueMissing.Finding(0, "%s was recorded with a value for %s, which this run does not give", cassette, strings.Join(missing, ", "))
	if len(spare) > 0 {
		finding.Class, finding.Message = wire.Broken, finding.Message+"; it gives "+strings.Join(spare, ", ")
	}
	return finding
}
