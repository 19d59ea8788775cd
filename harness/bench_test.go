package harness_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// BenchmarkCore times the whole core suite, the reference loop's work included.
func BenchmarkCore(b *testing.B) {
	for _, api := range wire.APIs() {
		b.Run(string(api), func(b *testing.B) {
			loop := adapt(reference.Loop{API: api, Stream: true, Reasoning: true})
			for b.Loop() {
				core, err := scenarios.Suite(scenarios.Core)
				require.NoError(b, err)
				for _, scenario := range core {
					if verdict, err := harness.Try(scenario, loop); err != nil || verdict.Outcome == stub.Fail {
						b.Fatal(scenario.Name, err, verdict)
					}
				}
			}
		})
	}
}

// BenchmarkTwoSteps times Start, two requests made beforehand, and the verdict.
func BenchmarkTwoSteps(b *testing.B) {
	for _, size := range []struct {
		name  string
		bytes int
	}{{"2KB", 2 << 10}, {"100KB", 100 << 10}} {
		b.Run(size.name, func(b *testing.B) {
			scenario := scenarios.Parallel("get_weather")
			first := harness.Start(b, scenario)
			loop := reference.Loop{API: wire.OpenAIChat, System: strings.Repeat("Be brief. ", size.bytes/10), Tools: []harness.Tool{weather(mild)}}
			require.NoError(b, converse(first, loop))
			steps := first.Transcript()
			b.ReportAllocs()
			for b.Loop() {
				ctx, cancel := context.WithCancel(b.Context())
				t := &fakeT{ctx: ctx}
				client := harness.Start(t, scenario).Client()
				for i := range steps {
					req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://steptwo.test/v1/chat/completions", bytes.NewReader(steps[i].Request.Body))
					resp, err := client.Do(req)
					if err != nil {
						b.Fatal(err)
					}
					_, _ = io.Copy(io.Discard, resp.Body)
					_ = resp.Body.Close()
				}
				cancel()
				if t.cleanups[0](); t.failed {
					b.Fatal(t)
				}
			}
		})
	}
}
