package server

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestThousandConcurrentConversations(t *testing.T) {
	t.Run("default memory", func(t *testing.T) { crowd(t, 0) })
	t.Run("tiny memory", func(t *testing.T) { crowd(t, 16<<10) })
}

// crowd holds every conversation at its first tool call until all have got there.
func crowd(t *testing.T, memory int) {
	const conversations, topics = 1000, 7
	config := Config{Stub: engine.Config{Memory: memory}}
	for topic := range topics {
		config.Stub.Scenarios = append(config.Stub.Scenarios, scenarios.Scenario{
			Name: fmt.Sprint("topic-", topic), When: scenarios.When{Opening: fmt.Sprint("topic ", topic)},
			Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}, {}}}, {Calls: []scenarios.Call{{}}}, {Text: fmt.Sprint("About ", topic)}},
		}.For("look"))
	}
	f := start(t, config)
	var all, underWay sync.WaitGroup
	underWay.Add(conversations)
	var want runCounts
	for i := range conversations {
		api, isolated := wire.APIs()[i%6], i/6%2 == 0
		broken := isolated && i%5 == 0
		if broken {
			want.Failed++
		} else if isolated {
			want.Passed++
		}
		all.Go(func() {
			arrive := sync.OnceFunc(underWay.Done)
			defer arrive()
			run, answer := reply{URL: f.url}, fmt.Sprint("About ", i%topics)
			if isolated {
				answer = fmt.Sprint("Only for ", i)
				run = f.create(`{"tools":["look"],"scenario":{"turns":[{"calls":[{},{}]},{"calls":[{}]},{"text":` + quote(answer) + `}]}}`)
			}
			loop, calls := f.loop(run.URL, api), make(chan struct{}, 100)
			if loop.Stream = i/12%2 == 0; api == wire.OpenAIResponses {
				loop.Storage = reference.Storage(i / 24 % 3)
			}
			loop.Tools[0].Run = func(_ context.Context, arguments string) (string, error) {
				arrive()
				underWay.Wait()
				calls <- struct{}{}
				return "saw " + arguments, nil
			}
			if broken {
				loop = forgetful(loop)
			}
			got, err := loop.Run(t.Context(), fmt.Sprintf("Question %d, on topic %d", i, i%topics))
			if !broken {
				assert.NoError(t, err, "%d on %s", i, api)
				assert.Equal(t, answer, got, "%d on %s", i, api)
				assert.Len(t, calls, 3, "%d on %s", i, api)
			}
			if !isolated {
				return
			}
			if verdict := f.control("DELETE runs/"+run.ID, ""); broken {
				assert.Equal(t, []string{"unanswered-call"}, verdict.rules(), "%d on %s", i, api)
			} else {
				assert.Equal(t, "pass", verdict.Outcome, verdict.Text)
			}
		})
	}
	all.Wait()
	report := f.control("GET report", "")
	assert.Equal(t, want, report.counts())
	assert.Equal(t, []string{"unanswered-call"}, report.rules())
	shared := f.Results()[0]
	assert.Empty(t, shared.Verdict.Findings)
	assert.Equal(t, 3*(conversations-want.Passed-want.Failed), shared.Verdict.Requests)
	if memory > 0 {
		assert.Less(t, len(shared.Transcript), 20)
	}
}

func TestSharedFailuresOutliveEviction(t *testing.T) {
	f := start(t, Config{Stub: engine.Config{Memory: 4 << 10, Scenarios: []scenarios.Scenario{scenarios.Parallel("look")}}})
	_, _ = forgetful(f.loop(f.url, wire.Gemini)).Run(t.Context(), "Forget one")
	stalling := f.loop(f.url, wire.Bedrock)
	stalling.MaxSteps = 1
	_, _ = stalling.Run(t.Context(), "Stall")
	for i := range 50 {
		assert.NotContains(t, f.ask(f.url, fmt.Sprint("Look ", i)), "error")
	}
	assert.Equal(t, []string{"unanswered-call", "stalled"}, f.control("GET report", "").rules())
}

func TestTranscriptsOfRunsShareTheMemory(t *testing.T) {
	f := start(t, Config{Stub: engine.Config{Memory: 16 << 10}})
	var runs []reply
	for range 30 {
		runs = append(runs, f.create(parallelRun))
		f.ask(runs[len(runs)-1].URL, "Look")
	}
	assert.Empty(t, f.control("GET runs/"+runs[0].ID+"/transcript", "").Exchanges)
	assert.Len(t, f.control("GET runs/"+runs[29].ID+"/transcript", "").Exchanges, 2)
	assert.Equal(t, runCounts{Passed: 30, Held: 30}, f.control("GET report", "").counts())
}
