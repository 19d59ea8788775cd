package schema

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/phrase"
)

// A fault is an error at a place in a JSON value.
type fault struct {
	place jsontext.Pointer
	cause string
}

func faultf(format string, args ...any) *fault {
	return &fault{cause: fmt.Sprintf(format, args...)}
}

func malformed(err error) *fault {
	return faultf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
}

// under returns the fault as seen from the value that holds it under name.
func (f *fault) under(name string) *fault {
	return &fault{jsontext.Pointer("").AppendToken(name) + f.place, f.cause}
}

func (f *fault) Error() string {
	if f.place == "" {
		return oneLine(f.cause)
	}
	return oneLine(string(f.place)) + ": " + oneLine(f.cause)
}

// oneLine shortens text that may come from users, and escapes what a terminal
// would act on.
func oneLine(text string) string {
	return phrase.Printable(phrase.Shorten(text, 160))
}
