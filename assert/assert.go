// Package assert holds expectations on a [stub.Transcript], in testify's style:
// each takes a [TestingT], reports a failure on it, and returns whether it held.
//
// They are optional, since the harness already fails a test whose loop breaks a
// rule. None of them holds for a transcript without a request. Beside testify,
// import this package under another name:
//
//	import (
//		"github.com/stretchr/testify/assert"
//		steps "github.com/steptwo/steptwo/assert"
//	)
package assert

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
)

// TestingT is what an expectation needs of *testing.T. Testify's CollectT is one too.
type TestingT interface {
	Errorf(format string, args ...any)
}

type helper interface{ Helper() }

// expect runs a check, which returns what is wrong or "", on the transcript's
// requests for a model's turn.
func expect(t TestingT, transcript stub.Transcript, msgAndArgs []any, check func(stub.Transcript) string) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	transcript = slices.DeleteFunc(slices.Clone(transcript), func(e stub.Exchange) bool { return e.Request == nil })
	problem := "the transcript has no request for a model's turn; read it after the loop has run"
	if len(transcript) > 0 {
		problem = check(transcript)
	}
	if problem != "" {
		t.Errorf("%s%s", label(msgAndArgs), scrubber(transcript).Scrub(problem))
	}
	return problem == ""
}

// label reads msgAndArgs as testify does: a format with its arguments, or one value.
func label(msgAndArgs []any) string {
	if len(msgAndArgs) == 0 {
		return ""
	}
	if format, ok := msgAndArgs[0].(string); ok && len(msgAndArgs) > 1 {
		return fmt.Sprintf(format, msgAndArgs[1:]...) + ": "
	}
	return fmt.Sprintf("%+v: ", msgAndArgs[0])
}

// scrubber knows the secrets in a transcript's requests. Failures end up in CI logs.
func scrubber(transcript stub.Transcript) *secret.Scrubber {
	s := &secret.Scrubber{}
	for _, exchange := range transcript {
		if exchange.Request != nil {
			s.Learn(exchange.Request.Body)
		}
	}
	return s
}

// Conversation returns the exchanges of one conversation, counting from 1.
func Conversation(transcript stub.Transcript, n int) stub.Transcript {
	return slices.DeleteFunc(slices.Clone(transcript), func(e stub.Exchange) bool { return e.Conversation != n })
}

// Steps expects the longest conversation to have exactly n steps. Retries and
// asides are not steps.
func Steps(t TestingT, transcript stub.Transcript, n int, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, func(transcript stub.Transcript) string {
		if got := lastStep(transcript); got != n {
			return fmt.Sprintf("the loop took %s, not %d", rules.Count(got, "step"), n)
		}
		return ""
	})
}

// Reached expects some conversation to have got as far as this step.
func Reached(t TestingT, transcript stub.Transcript, step int, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, func(transcript stub.Transcript) string { return unreached(transcript, step) })
}

func unreached(transcript stub.Transcript, step int) string {
	if step < 1 {
		return fmt.Sprintf("there is no step %d: steps count from 1", step)
	}
	if got := lastStep(transcript); got < step {
		return fmt.Sprintf("the loop took %s, and never reached step %d", rules.Count(got, "step"), step)
	}
	return ""
}

func lastStep(transcript stub.Transcript) (step int) {
	for _, exchange := range withoutAsides(transcript) {
		step = max(step, exchange.Step)
	}
	return step
}

// withoutAsides leaves out side requests, unless there is nothing else, as when
// the stub has nothing to play.
func withoutAsides(transcript stub.Transcript) stub.Transcript {
	if scripted := slices.DeleteFunc(slices.Clone(transcript), func(e stub.Exchange) bool { return e.Aside }); len(scripted) > 0 {
		return scripted
	}
	return transcript
}
