package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/socket"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/stub/wire"
)

// RecordEnv makes a test record its cassette.
const RecordEnv = "STEPTWO_RECORD"

// A Mode is what becomes of a cassette.
type Mode uint8

// The modes. Extend replays what the cassette holds, and records the rest.
const (
	Replay Mode = iota
	Overwrite
	Extend
)

// ModeOf returns what [RecordEnv] asks for this cassette.
func ModeOf(path string) (Mode, error) {
	value := os.Getenv(RecordEnv)
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "", "0", "false", "no", "off":
	case "1", "true", "yes", "on", "all":
		return Overwrite, nil
	case "extend":
		return Extend, nil
	case "missing":
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return Overwrite, nil
		}
	default:
		return Replay, fmt.Errorf("%s is %q: set it to 1 to record, missing to record only new cassettes, extend to record only new requests, or 0 to replay", RecordEnv, value)
	}
	return Replay, nil
}

// A Recording is a recorder whose exchanges an engine judges as they finish.
type Recording struct {
	*cassettes.Recorder
	Engine   *Engine
	upstream http.RoundTripper
	// unexcused allows no rule, and so sees the refusals that the user expects.
	// It is nil if there can be none.
	unexcused *judge.Judge
	// extension is nil unless a cassette is being extended.
	extension *extension
}

// Record opens a recorder. With no Path it only judges.
func Record(config Config, recorder *cassettes.Recorder, mode Mode) (*Recording, error) {
	e, err := newEngine(config, judge.Config{Saving: recorder.Path != "", Memory: judge.OfflineMemory})
	r := &Recording{Recorder: recorder, Engine: e}
	if err == nil && recorder.Path != "" && len(config.Allow) > 0 {
		r.unexcused, err = judge.Offline(judge.Rules{Provider: config.Provider})
	}
	if recorder.Values = config.Values; err == nil && mode == Extend {
		r.extension, err = extend(config, recorder)
	}
	if err != nil {
		return nil, err
	}
	recorder.Complete, recorder.Accept = holdsWholeTurn, r.accept
	r.upstream = cmp.Or(recorder.Upstream, http.DefaultTransport)
	recorder.Upstream = socket.Transport{Base: r.upstream}
	return r, recorder.Open()
}

// RoundTrip relays and records a request, or each of those on the socket that it opens.
func (r *Recording) RoundTrip(req *http.Request) (*http.Response, error) {
	if s := socket.For(req); s != nil {
		return s.Relay(req, r.upstream, r.Recorder, r.Engine.closed)
	}
	return r.Recorder.RoundTrip(req)
}

// accept judges an exchange, and says whether a cassette may end with it: it
// is no error, or is the refusal that an allowed rule foretells.
func (r *Recording) accept(recorded cassettes.Interaction) bool {
	var exchange wire.Exchange
	expected := false
	r.Engine.Tell(func(j *judge.Judge) {
		exchange = j.Recorded(&recorded).Exchange
		r.Engine.transcript.add(exchange)
		expected = r.unexcused != nil && slices.ContainsFunc(r.unexcused.Recorded(&recorded).Findings, func(f wire.Finding) bool {
			return f.Refusal != nil && f.Refusal.Status == exchange.Status && slices.Contains(j.Policy.Allow, f.Rule)
		})
	})
	if notify := r.Engine.config.OnExchange; notify != nil {
		notify(exchange)
	}
	return expected || !endsInError(&exchange)
}

// endsInError counts errors under status 200 too, as in a stream that has begun.
func endsInError(e *wire.Exchange) bool {
	spoke := e.Turn != nil && (len(e.Turn.Parts) > 0 || e.Turn.Finish != "")
	return e.Status >= http.StatusBadRequest || e.Turn != nil && e.Turn.Error != nil || e.API != "" && !spoke && api.IsError(e.Reply)
}

func holdsWholeTurn(recorded cassettes.Interaction) bool {
	codec, _ := all.Match(judge.ParseURL(recorded.Request.URL), recorded.Request.Body)
	if codec == nil {
		return false
	}
	turn, err := api.DecodeReply(codec, recorded.Response.Body)
	return err == nil && turn.Finish != ""
}

// A RejectedError says that a recording has failing findings, and so was put
// aside instead of becoming the cassette.
type RejectedError struct {
	// Path is where it was written.
	Path string
}

func (e *RejectedError) Error() string {
	return fmt.Sprintf("the recording has failing findings, so it was saved as %s; fix the loop or allow the rule, and record again", e.Path)
}

// Close writes the cassette, or sets a recording with failing findings aside.
func (r *Recording) Close() error {
	defer r.Engine.Close()
	switch verdict := r.Engine.Verdict(rules.Ending{}); {
	case verdict.Outcome == wire.Fail && verdict.Requests > 0:
		path, err := r.SetAside()
		return cmp.Or[error](err, &RejectedError{Path: path})
	case r.extension == nil || r.extension.relayed.Load() > 0:
		return r.Recorder.Close()
	}
	if r.Discard(); r.extension.dropped() > 0 {
		return fmt.Errorf("%s was kept: no request was new, and it holds %s that none asked for", r.Path, rules.Count(r.extension.dropped(), "turn"))
	}
	return nil
}

// Save ends a test's recording, and says what became of it. That of a test
// which did not pass is set aside, and the note is empty if it has no exchange.
func (r *Recording) Save(passed bool) (note string, _ error) {
	if passed {
		err := r.Close()
		return strings.Join(append([]string{"recorded " + r.Path}, r.Notes()...), "; "), err
	}
	aside, err := r.SetAside()
	if errors.Is(err, cassettes.ErrEmpty) {
		return "", nil
	}
	return fmt.Sprintf("the test did not pass, so %s is unchanged; the recording is in %s", r.Path, aside), err
}

// Notes is [cassettes.Recorder.Notes], with what became of a cassette that was extended.
func (r *Recording) Notes() []string {
	if r.extension == nil {
		return r.Recorder.Notes()
	}
	return append(r.Recorder.Notes(), r.extension.note(r.Path))
}

// SetValue is [Engine.SetValue] for the cassette that is written.
func (r *Recording) SetValue(name, text string) error {
	err := r.Engine.SetValue(name, text)
	if err == nil && r.extension != nil {
		err = r.extension.replay.SetValue(name, text)
	}
	if err == nil {
		r.Values = values.Merged(r.Values, map[string]string{name: text})
	}
	return err
}
