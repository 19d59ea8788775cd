package harness_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A fakeT is a test whose failure is only noted.
type fakeT struct {
	testing.TB
	ctx      context.Context
	cleanups []func()

	mu              sync.Mutex
	output          strings.Builder
	failed, skipped bool
}

// fake runs a test body as package testing would.
func fake(body func(t *fakeT)) *fakeT {
	ctx, cancel := context.WithCancel(context.Background())
	t, done := &fakeT{ctx: ctx}, make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			cancel()
			for _, cleanup := range slices.Backward(t.cleanups) {
				cleanup()
			}
		}()
		body(t)
	}()
	<-done
	return t
}

func (t *fakeT) Helper()                  {}
func (t *fakeT) Name() string             { return "TestFake/it's_(1)" }
func (t *fakeT) Context() context.Context { return t.ctx }
func (t *fakeT) Cleanup(f func())         { t.cleanups = append(t.cleanups, f) }
func (t *fakeT) Skipped() bool            { return t.skipped }
func (t *fakeT) SkipNow()                 { t.skipped = true; runtime.Goexit() }
func (t *fakeT) FailNow()                 { t.Errorf(""); runtime.Goexit() }

func (t *fakeT) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

func (t *fakeT) Logf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintf(&t.output, format+"\n", args...)
}

func (t *fakeT) Errorf(format string, args ...any) {
	t.Logf(format, args...)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = true
}

func (t *fakeT) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}

func (t *fakeT) String() string { return t.output.String() }

var (
	chat      = reference.Loop{API: wire.OpenAIChat}
	anthropic = reference.Loop{API: wire.Anthropic, Stream: true}
	// firstOnly answers just the first call of a turn.
	firstOnly = reference.Loop{API: wire.Anthropic, Dispatch: func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
		return reference.Dispatch(ctx, tools, calls[:1])
	}}
)

func converse(run *harness.Run, loop reference.Loop) error {
	if loop.BaseURL == "" {
		loop.Client = run.Client()
	}
	if loop.Tools == nil {
		loop.Tools = run.Tools()
	}
	_, err := loop.Run(run.Context(), run.Prompt())
	return err
}

func adapt(loop reference.Loop) harness.Loop {
	return func(_ context.Context, run *harness.Run) error { return converse(run, loop) }
}

// failures returns the rule of each failing finding.
func failures(verdict stub.Verdict) (ids []string) {
	for _, finding := range verdict.Findings {
		if finding.Fails {
			ids = append(ids, finding.Rule)
		}
	}
	return ids
}

func weather(run func(ctx context.Context, arguments string) (string, error)) harness.Tool {
	return harness.Tool{
		Name: "get_weather", Description: "Gets the weather.", Run: run,
		Schema: []byte(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`),
	}
}

func mild(context.Context, string) (string, error) { return "mild", nil }
