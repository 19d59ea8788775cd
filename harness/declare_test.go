package harness_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestMayExcusesOnlyWhatItNames(t *testing.T) {
	for _, test := range []struct {
		options []harness.Option
		want    []string
	}{
		{[]harness.Option{harness.May("decline")}, nil},
		{[]harness.Option{harness.May("trim", " Decline = probe_lookup")}, nil},
		{[]harness.Option{harness.May("decline=probe_lookup"), harness.May("trim")}, nil},
		{[]harness.Option{harness.May("decline=probe_store")}, []string{"tool-not-run"}},
		{[]harness.Option{harness.May("trim", "edit", "pause")}, []string{"tool-not-run"}},
	} {
		verdict, err := harness.Try(scenarios.Single("probe_lookup"), denyingLoop, test.options...)
		require.NoError(t, err)
		assert.Equal(t, test.want, failures(verdict), "%v", verdict)
	}
}

func TestBadDeclarationsAreErrors(t *testing.T) {
	for says, option := range map[string]harness.Option{
		`"trimm" is none`:       harness.May("trimm"),
		`"trim=search" is none`: harness.May("trim=search"),
		`"edit=" is none`:       harness.May("edit="),
		`"" is none`:            harness.May(""),
		"name":                  harness.FinalTool(""),
		"JSON":                  harness.FinalTool("finish", "{answer}"),
		"object":                harness.FinalTool("finish", "[1]"),
	} {
		_, err := harness.Try(scenarios.Single("probe_lookup"), adapt(chat), option)
		assert.ErrorContains(t, err, says)
		started := fake(func(t *fakeT) { harness.Start(t, scenarios.Single("probe_lookup"), option) })
		assert.True(t, started.Failed(), says)
		assert.Contains(t, started.String(), says)
	}
	_, err := stub.New(stub.Config{Rules: stub.Rules{May: []string{"trimm"}}})
	assert.ErrorContains(t, err, `"trimm" is none`)
}

func TestAMisspeltToolFails(t *testing.T) {
	loop := chat
	loop.Tools = []harness.Tool{weather(mild)}
	for name, option := range map[string]harness.Option{
		"OwnTool": harness.OwnTool("get_wether"),
	} {
		verdict, err := harness.Try(scenarios.Single("get_weather"), adapt(loop), harness.OwnTool("get_weather"), option)
		require.NoError(t, err)
		assert.Equal(t, []string{"script-mismatch"}, failures(verdict), "%s:\n%v", name, verdict)
		assert.Contains(t, verdict.String(), "get_wether", name)
	}
}

func TestAnOptionThatDoesNotApplyIsAnError(t *testing.T) {
	for name, option := range map[string]harness.Option{
		"MustFail": harness.MustFail("stalled"), "KnownFailures": harness.KnownFailures("single"), "Recut": harness.Recut(stub.Recut{Chunk: 1}),
	} {
		_, err := harness.Try(scenarios.Single("probe_lookup"), adapt(chat), option)
		assert.ErrorContains(t, err, "the option "+name+" does not apply to Try")
	}
	started := fake(func(t *fakeT) { harness.Start(t, scenarios.Single("probe_lookup"), harness.Suites(scenarios.Faults)) })
	assert.True(t, started.Failed())
	assert.Contains(t, started.String(), "the option Suites does not apply to Start")
}

// A keyedTransport adds a header to each request.
type keyedTransport struct {
	http.RoundTripper
	header, value string
}

func (k keyedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req.Header.Set(k.header, k.value)
	return k.RoundTripper.RoundTrip(req)
}

func TestFailureTextHoldsNoKeyOfTheClient(t *testing.T) {
	// It has no known shape, so only the header shows what it is.
	const key = "plumtree7harbour4lantern"
	scenario, err := scenarios.Parse("printing", []byte("turns: [{calls: [{name: get_weather, expect: {contains: sunny}}]}]"))
	require.NoError(t, err)
	for header, value := range map[string]string{"Authorization": "Bearer " + key, "X-Api-Key": key, "Api-Key": key, "X-Goog-Api-Key": key} {
		// The longer results are shortened inside the key.
		for _, padding := range []int{0, 80, 85, 90} {
			t.Run(fmt.Sprint(header, ",", padding), func(t *testing.T) {
				printed := "I saw " + strings.Repeat(".", padding) + " " + key + strings.Repeat(" and more", padding)
				loop := func(ctx context.Context, run *harness.Run) error {
					_, err := reference.Loop{
						API: wire.OpenAIChat, Client: &http.Client{Transport: keyedTransport{run.Client().Transport, header, value}},
						Tools: []harness.Tool{weather(func(context.Context, string) (string, error) { return printed, nil })},
					}.Run(ctx, run.Prompt())
					return err
				}
				verdict, err := harness.Try(scenario, loop)
				require.NoError(t, err)
				started := fake(func(t *fakeT) { _ = loop(t.Context(), harness.Start(t, scenario)) })
				for _, text := range []string{verdict.String(), started.String()} {
					assert.Contains(t, text, "I saw")
					assert.NotContains(t, text, key[:8])
				}
			})
		}
	}
}
