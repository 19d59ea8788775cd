package assert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
)

// ResultEqual expects one of a tool's results to be this text, or JSON that means the same.
func ResultEqual(t TestingT, transcript stub.Transcript, tool, content string, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, ofTool(tool, func(calls []answered) string {
		if slices.ContainsFunc(calls, func(c answered) bool { return jsontree.Same(content, c.result.Content()) }) {
			return ""
		}
		return fmt.Sprintf("no result of %q is the expected one", tool) +
			describe(transcript, calls, func(c answered, s *secret.Scrubber) string { return diff(content, c.result.Content(), s) })
	}))
}

// ResultContains expects one of a tool's results to hold this text.
func ResultContains(t TestingT, transcript stub.Transcript, tool, text string, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, ofTool(tool, func(calls []answered) string {
		if text == "" {
			return "the expected text is empty, and every result contains that"
		}
		if slices.ContainsFunc(calls, func(c answered) bool { return strings.Contains(c.result.Content(), text) }) {
			return ""
		}
		return fmt.Sprintf("no result of %q contains %q", tool, text) + describe(transcript, calls, excerpt)
	}))
}

// ResultIsError expects one of a tool's results to have the API's error flag.
// It fails on an API that has none: use [ResultContains] there.
func ResultIsError(t TestingT, transcript stub.Transcript, tool string, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, flagged(transcript, tool, true, "no result"))
}

// ResultIsNotError expects a tool to have results, and none with the API's
// error flag. Like [ResultIsError], it fails on an API that has none.
func ResultIsNotError(t TestingT, transcript stub.Transcript, tool string, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, flagged(transcript, tool, false, "a result"))
}

func flagged(transcript stub.Transcript, tool string, want bool, otherwise string) func(stub.Transcript) string {
	return ofTool(tool, func(calls []answered) string {
		if traits := all.For(calls[0].api).Traits(); !traits.ErrorFlag {
			return fmt.Sprintf("results have no error flag on %s; check their words with ResultContains", traits.Title)
		}
		if slices.ContainsFunc(calls, func(c answered) bool { return c.result.IsError }) == want {
			return ""
		}
		return fmt.Sprintf("%s of %q is marked as an error", otherwise, tool) + describe(transcript, calls, excerpt)
	})
}

func excerpt(call answered, s *secret.Scrubber) string {
	return rules.Excerpt(s.Scrub(call.result.Content()))
}
