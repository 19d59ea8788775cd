package harness

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"testing"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// vcrRecorder is go-vcr v3's *recorder.Recorder. It is described and not
// imported, so that only the tests that use go-vcr build it.
type vcrRecorder[Matcher, Hook, HookKind any] interface {
	http.RoundTripper
	SetMatcher(Matcher)
	AddHook(Hook, HookKind)
	IsRecording() bool
}

// These are go-vcr v3's recorder.OnRecorderStopHook, and the text of its
// cassette.ErrInteractionNotFound.
const (
	vcrOnStop   = 3
	vcrNotFound = "requested interaction not found"
)

// VCR gives a go-vcr v3 recorder the matcher of [Matches] and the checks of
// [Observe]. Give the SDK the run's Client in place of the recorder's. A request
// that has no recording fails the test, and so does a recording that is not
// played. The recorder is still yours to stop, and its files yours to scrub.
//
// rec is a *recorder.Recorder, from which the type parameters are inferred.
func VCR[
	Request any, Interaction interface{ WasReplayed() bool },
	Matcher ~func(*http.Request, Request) bool, Hook ~func(Interaction) error, HookKind ~int,
](t testing.TB, rec vcrRecorder[Matcher, Hook, HookKind], options ...Option) *Run {
	t.Helper()
	rec.SetMatcher(func(live *http.Request, recorded Request) bool {
		field := reflect.ValueOf(recorded).FieldByName
		return Matches(live, field("Method").String(), field("URL").String(), field("Body").String())
	})
	var r *Run
	r = Observe(t, roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := rec.RoundTrip(req)
		if err != nil && err.Error() == vcrNotFound {
			r.suspect(rules.NotRecorded.Finding(0, "the recorder has nothing left like this %s %s", req.Method, rules.Excerpt(req.URL.Path)))
		}
		return resp, err
	}), options...)
	rec.AddHook(func(recorded Interaction) error {
		if recorded.WasReplayed() || rec.IsRecording() {
			return nil
		}
		id := reflect.ValueOf(recorded).Elem().FieldByName("ID").Int()
		finding := rules.NotPlayed.Finding(0, "interaction %d of the recorder's cassette was never asked for", id)
		if r.suspect(finding); r.dog.dismissed.Load() && !t.Failed() && !t.Skipped() {
			// The recorder was stopped after the run had reported.
			r.report(t, r.Verdict())
		}
		return nil
	}, vcrOnStop)
	return r
}

func (r *Run) suspect(finding wire.Finding) {
	r.engine.Tell(func(j *judge.Judge) { j.Suspect(finding) })
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// Observe judges the traffic that the run's Client sends through a transport,
// such as any recorder, and reports as [Start] does. It writes nothing.
func Observe(t testing.TB, transport http.RoundTripper, options ...Option) *Run {
	t.Helper()
	r := newRun(t.Context(), settingsOf(inObserve, options))
	r.transport = transport
	if err := r.relay("", engine.Overwrite); err != nil {
		t.Fatalf("steptwo: %v", err)
	}
	r.attach(t, nil)
	return r
}

// Matches reports whether a live request is at the same point of a conversation
// as a recorded one: the same API and streaming mode, as many turns, and the same
// calls with the same arguments. Wording, results, added tools and key order do
// not count. A request to any other endpoint needs the same path and body.
//
// It leaves the live request's body readable, as a recorder's matcher must.
func Matches(live *http.Request, method, recordedURL, recordedBody string) bool {
	address, err := url.Parse(recordedURL)
	if err != nil || live.Method != method {
		return false
	}
	var body []byte
	if live.Body != nil && live.Body != http.NoBody {
		body, err = io.ReadAll(live.Body)
		_ = live.Body.Close()
		if live.Body = io.NopCloser(bytes.NewReader(body)); err != nil {
			return false
		}
	}
	now, then := decode(live.URL, body), decode(address, []byte(recordedBody))
	if now == nil || then == nil {
		// Some recorders keep no request bodies.
		return live.URL.Path == address.Path && (recordedBody == "" || play.SameBody([]byte(recordedBody), body))
	}
	// The recorder sends its bytes as they are, so they must be in the form that was asked for.
	sameForm := now.API == then.API && now.Stream == then.Stream && now.PreviousID == then.PreviousID && (len(now.Tools) == 0 || len(then.Tools) > 0)
	return sameForm && play.SamePoint(conversation.Read(then), conversation.Read(now))
}

// decode returns nil for anything but a readable request for a model's turn.
func decode(address *url.URL, body []byte) *wire.Request {
	codec, route := all.Match(address, body)
	if codec == nil {
		return nil
	}
	req, err := api.DecodeRequest(codec, route, body)
	if err != nil {
		return nil
	}
	return req
}
