package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/values"
)

// RecordEnv is the environment variable that makes [Replay] record. With 1,
// true, yes, on or all it records every cassette, with missing only those that
// do not exist, and with extend only the requests that a cassette does not hold. With 0, false, no, off or nothing it replays.
const RecordEnv = engine.RecordEnv

// Replay plays a cassette as [Start] plays a scenario. It never opens a
// connection, and a cassette that is missing fails the test.
//
// If [RecordEnv] says so, it relays to the provider instead, judges the traffic
// and writes the cassette. The recording of a test that failed, panicked or was
// skipped goes to path+".failed", and any cassette at path stays as it was. So
// does one that ends in the provider's error, which fails the test.
func Replay(t testing.TB, path string, options ...Option) *Run {
	t.Helper()
	mode, err := engine.ModeOf(path)
	if err != nil {
		t.Fatalf("steptwo: %v", err)
	}
	r := newRun(t.Context(), settingsOf(inReplay, options))
	if mode != engine.Replay {
		r.nameTempDir(t)
		if err := r.relay(path, mode); err != nil {
			t.Fatalf("steptwo: %v", err)
		}
		r.attach(t, func() {
			t.Helper()
			if note, err := r.recording.Save(!t.Failed() && !t.Skipped() && !panicking()); err != nil {
				t.Errorf("steptwo: recording %s: %v", path, err)
			} else if note != "" {
				t.Logf("steptwo: %s", note)
			}
		})
		return r
	}
	cassette, err := cassettes.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("steptwo: there is no cassette at %s; with the provider's key set, record it:\n%s", path, recordCommand(t.Name()))
	}
	if err == nil && cassette.Values[values.TempDir] != "" {
		r.nameTempDir(t)
	}
	if err == nil {
		err = r.play(nil, cassette)
	}
	if err != nil {
		t.Fatalf("steptwo: %v", err)
	}
	r.attach(t, nil)
	return r
}

// nameTempDir has the folder that holds those of t.TempDir follow the replay.
func (r *Run) nameTempDir(t testing.TB) {
	// A stand-in for a test need not have such folders.
	if test, ok := t.(*testing.T); ok && r.values[values.TempDir] == "" {
		r.setValue(values.TempDir, filepath.Dir(test.TempDir()))
	}
}

// recordCommand returns a POSIX shell command that records one test, from any folder.
func recordCommand(test string) string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	command := "go test"
	if dir, err := os.Getwd(); err == nil {
		command += " -C " + phrase.ShellQuote(dir)
	}
	return fmt.Sprintf("%s=1 %s -count=1 -run %s", RecordEnv, command, phrase.ShellQuote(strings.Join(levels, "/")))
}

// relay makes the run pass requests on, and judge what comes of them.
func (r *Run) relay(path string, mode engine.Mode) (err error) {
	if r.err != nil {
		return r.err
	}
	r.recording, err = engine.Record(engine.Config{Rules: r.rules, OnExchange: r.progress, Values: r.values},
		&cassettes.Recorder{Path: path, Upstream: r.transport, Redactions: r.redactions}, mode)
	if err == nil {
		r.engine, r.backend, r.environment = r.recording.Engine, r.recording, os.Environ()
	}
	return err
}

// panicking reports whether a panic is unwinding this goroutine. Package
// testing runs cleanups before it marks such a test as failed.
func panicking() bool {
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == "runtime.gopanic" {
			return true
		}
	}
	return false
}
