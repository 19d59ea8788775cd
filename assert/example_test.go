package assert_test

import (
	"fmt"

	steps "github.com/steptwo/steptwo/assert"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub/wire"
)

func Example() {
	// In a test, t is the *testing.T and the transcript is run.Transcript().
	t, transcript := new(failures), play(reference.Loop{API: wire.Anthropic})

	fmt.Println(steps.CallOrder(t, transcript, []string{"lookup", "refund"}))
	fmt.Println(steps.CalledWith(t, transcript, "lookup", `{"id": 9007199254740993, "note": "late"}`))
	fmt.Println(steps.ResultIsError(t, transcript, "refund"))
	fmt.Println(steps.Steps(t, transcript, 2))
	// Output:
	// true
	// true
	// true
	// false
}
