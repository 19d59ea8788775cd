//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A job prepares some work on a session, and returns the part to measure.
type job struct {
	name    string
	prepare func(*testing.B, session) func()
}

var (
	serveJob = job{"serve", func(b *testing.B, s session) func() {
		return func() { s.judgedBy(b, s.config, s.cassette) }
	}}
	checkJob = job{"check", func(b *testing.B, s session) func() {
		return func() { s.check(b) }
	}}
	replayJob = job{"replay", func(b *testing.B, s session) func() {
		return func() { s.judgedBy(b, s.replayConfig(), s.cassette) }
	}}
	// No request is as it was recorded, so each is matched by likeness.
	rewordedJob = job{"reworded", func(b *testing.B, s session) func() {
		reworded := &cassettes.Cassette{Interactions: slices.Clone(s.cassette.Interactions)}
		for i := range reworded.Interactions {
			body := &reworded.Interactions[i].Request.Body
			*body = bytes.Replace(*body, []byte(question), []byte("Please, how is the weather in Paris?"), 1)
		}
		return func() { s.judgedBy(b, s.replayConfig(), reworded) }
	}}
	recordJob = job{"record", func(b *testing.B, s session) func() {
		file := filepath.Join(b.TempDir(), "cassette.yaml")
		return func() {
			recorder := &cassettes.Recorder{Path: file, Upstream: &playback{s.cassette.Interactions}, Synthetic: true}
			resend(b, recorder, s.cassette)
			require.NoError(b, recorder.Close())
		}
	}}
	loadJob = job{"load", func(b *testing.B, s session) func() {
		file := filepath.Join(b.TempDir(), "cassette.yaml")
		require.NoError(b, s.cassette.Save(file))
		return func() {
			loaded, err := cassettes.Load(file)
			require.NoError(b, err)
			require.Len(b, loaded.Interactions, len(s.cassette.Interactions))
		}
	}}
	convertJob = job{"convert", func(b *testing.B, s session) func() {
		return func() {
			_, _, err := convert.Cassette(s.cassette, convert.Options{To: wire.Anthropic})
			require.NoError(b, err)
		}
	}}
	htmlJob = job{"html", func(b *testing.B, s session) func() {
		result := report.Result{File: "cassette.yaml", Transcript: s.check(b)}
		return func() {
			page := report.New(report.Output{Format: report.HTML, To: io.Discard})
			require.NoError(b, page.Add(result))
			require.NoError(b, page.Close())
		}
	}}
)

// BenchmarkWide does each job at a usual size and at ten times that. Neither
// cpu-ms nor added-MB should grow much more than tenfold.
//
//	go test ./internal/bench -run - -bench Wide -benchtime 1x
func BenchmarkWide(b *testing.B) {
	type row struct {
		name string
		size int
		hold func(*testing.B, int) session
		jobs []job
	}
	all := []job{serveJob, checkJob, rewordedJob, convertJob, htmlJob}
	rows := []row{
		{"tools", 128, func(b *testing.B, n int) session { return manyTools(b, n, 20) }, all},
		{"properties", 20, func(b *testing.B, n int) session { return manyTools(b, 128, n) }, all},
		{"turns", 1000, longHistory(false), all},
		{"wrong-turns", 1000, longHistory(true), []job{serveJob, checkJob, htmlJob}},
		{"calls", 1000, manyCalls(nil), all},
		{"calls-apart", 1000, manyCalls(roundForEachCall), []job{serveJob, checkJob, htmlJob}},
		{"calls-swapped", 1000, manyCalls(swapArguments), []job{serveJob, checkJob, htmlJob}},
		{"conversations", 1000, manyConversations(0), append([]job{loadJob, replayJob, recordJob}, all[1:]...)},
		{"megabytes", 5, func(b *testing.B, n int) session {
			return manyConversations(50_000)(b, 10*n)
		}, []job{loadJob, checkJob, replayJob, recordJob, convertJob, htmlJob}},
	}
	for _, in := range wire.APIs() {
		rows = append(rows, row{string(in), 200, longReplies(in, false), all[:2]}, row{string(in) + "-stream", 200, longReplies(in, true), all[:2]})
	}
	for _, r := range rows {
		for _, size := range []int{r.size, 10 * r.size} {
			b.Run(fmt.Sprint(r.name, "=", size), func(b *testing.B) {
				held := r.hold(b, size)
				for _, j := range r.jobs {
					b.Run(j.name, func(b *testing.B) { measure(b, j.prepare(b, held)) })
				}
			})
		}
	}
}

// measure reports CPU time, the collector's included, and how far the work
// raises the resident set at its peak.
func measure(b *testing.B, work func()) {
	usage := func() (cpu time.Duration, peakKB int) {
		var u syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
		status, err := os.ReadFile("/proc/self/status")
		require.NoError(b, err)
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, err = fmt.Sscan(peak, &peakKB)
		require.NoError(b, err)
		return time.Duration(u.Utime.Nano() + u.Stime.Nano()), peakKB
	}
	debug.FreeOSMemory()
	const resetPeak = "5"
	require.NoError(b, os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0))
	cpuBefore, peakBefore := usage()
	for b.Loop() {
		work()
	}
	cpu, peak := usage()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((cpu-cpuBefore).Seconds()*1000/float64(b.N), "cpu-ms")
	b.ReportMetric(float64(peak-peakBefore)/1024, "added-MB")
}

// A session is the traffic of some loops with a scripted stub.
type session struct {
	config   stub.Config
	cassette *cassettes.Cassette
	// wrong is set if the loops made a mistake, which every job must then find.
	wrong bool
}

func (s session) replayConfig() stub.Config {
	return stub.Config{Cassettes: []*cassettes.Cassette{s.cassette}, Rules: s.config.Rules}
}

func (s session) judgedBy(b *testing.B, config stub.Config, requests *cassettes.Cassette) {
	model, err := stub.New(config)
	require.NoError(b, err)
	resend(b, model, requests)
	if verdict := model.Verdict(); (verdict.Outcome != stub.Pass) != s.wrong {
		b.Fatalf("wrong verdict: %.1000v", verdict)
	}
}

func (s session) check(b *testing.B) stub.Transcript {
	transcript, err := stub.Check(s.cassette, s.config.Rules)
	require.NoError(b, err)
	require.Equal(b, s.wrong, slices.ContainsFunc(transcript, func(e stub.Exchange) bool { return e.Failed() }))
	return transcript
}

// resend repeats recorded requests. They stay valid, since a stub's ids are deterministic.
func resend(b *testing.B, to http.RoundTripper, requests *cassettes.Cassette) {
	client := &http.Client{Transport: to}
	for _, in := range requests.Interactions {
		resp, err := client.Post(in.Request.URL, "application/json", bytes.NewReader(in.Request.Body))
		require.NoError(b, err)
		_, err = io.Copy(io.Discard, resp.Body)
		require.NoError(b, err)
		require.NoError(b, resp.Body.Close())
	}
}

// playback is an upstream that costs next to nothing.
type playback struct{ rest []cassettes.Interaction }

func (p *playback) RoundTrip(r *http.Request) (*http.Response, error) {
	recorded := p.rest[0].Response
	p.rest = p.rest[1:]
	return &http.Response{StatusCode: recorded.Status, Header: recorded.Header, Body: io.NopCloser(bytes.NewReader(recorded.Body)), Request: r}, nil
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
