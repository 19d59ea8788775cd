package schema

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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
	const maxBytes = 160
	var line strings.Builder
	for _, r := range text {
		switch {
		case line.Len() >= maxBytes:
			return line.String() + "…"
		case strconv.IsPrint(r):
			line.WriteRune(r)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}
