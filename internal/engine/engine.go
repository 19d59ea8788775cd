// Package engine runs one stub or recording. It takes each request through the
// pipeline (decode, judge, play, encode, log) over HTTP or in process, and lets
// a driver send the judge its own events. Package stub is its public face.
package engine

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/socket"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// Limits on what an engine takes and keeps.
const (
	// MaxRequestSize is the most bytes in a request's body, after decompression.
	MaxRequestSize = socket.MaxMessageSize
	// DefaultMemory is the default of [Config.Memory].
	DefaultMemory = 128 << 20
)

// Config is stub.Config, which describes most of it, with what only our own drivers set.
type Config struct {
	Scenarios []scenarios.Scenario
	Cassettes []*cassettes.Cassette
	judge.Rules
	Recut      play.Recut
	Pace       Pace
	Faults     play.Faults
	Memory     int
	OnExchange func(wire.Exchange)

	ContextWindow int
	Values        map[string]string
	// User says what the driver can do in the user's place. Interrupt, if set,
	// interrupts or kills the loop, and returns once that has taken effect.
	User      play.User
	Interrupt func(kill bool)

	// These are described in [judge.Config] and [play.Config].
	Shared, Optional      bool
	SpareTools, IdleTools bool
	Part                  rules.Cause
	extending             bool
	// Succeeds is the shared engine that this one replaces, or nil.
	Succeeds *Engine
}

// Pace slows replies down. The zero value answers at once.
type Pace struct {
	// Recorded replays cassettes at the speed at which they were recorded.
	Recorded bool
	// FirstToken is the wait before any other reply begins, and
	// TokensPerSecond the speed at which it then streams.
	FirstToken      time.Duration
	TokensPerSecond float64
}

// An Engine is safe for concurrent use.
type Engine struct {
	config Config

	// mu makes placing a request, judging it and choosing its turn one step.
	// Decoding and encoding, which cost far more, run outside it.
	mu    sync.Mutex
	judge *judge.Judge
	// player is nil in a recording.
	player     *play.Player
	transcript transcript
	keys       []string

	store api.Store

	closed    chan struct{}
	closeOnce sync.Once
}

// New returns an engine that plays, or an error that says what is wrong with the configuration.
func New(config Config) (*Engine, error) {
	e, err := newEngine(config, judge.Config{Live: true})
	if err != nil {
		return nil, err
	}
	e.player, err = play.New(e.judge, play.Config{
		FinalTools: config.FinalTools, Recut: config.Recut, Faults: config.Faults, ContextWindow: config.ContextWindow, User: config.User,
		Shared: config.Shared, Optional: config.Optional, SpareTools: config.SpareTools, IdleTools: config.IdleTools,
		Values: config.Values, Extending: config.extending,
	})
	if old := config.Succeeds; old != nil {
		old.Tell(func(*judge.Judge) { e.player.Inherit(old.player) })
		e.config.Succeeds = nil
	}
	if err = cmp.Or(err, e.Load(config.Scenarios, config.Cassettes)); err != nil {
		return nil, err
	}
	return e, nil
}

func newEngine(config Config, by judge.Config) (e *Engine, err error) {
	if config.Memory <= 0 {
		config.Memory = DefaultMemory
	}
	by.Rules, by.Shared, by.Optional, by.Part, by.Memory = config.Rules, config.Shared, config.Optional, config.Part, cmp.Or(by.Memory, config.Memory/2)
	e = &Engine{config: config, closed: make(chan struct{}), transcript: transcript{maxBytes: config.Memory / 2}}
	e.store.Named, e.store.Served, e.store.Memory = e.models, e.served, config.Memory/2
	e.judge, err = judge.New(by)
	return e, err
}

// Load is [play.Player.Load].
func (e *Engine) Load(scripts []scenarios.Scenario, recordings []*cassettes.Cassette) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.player.Load(scripts, recordings)
}

// Attend is [play.Player.Attend].
func (e *Engine) Attend(user play.User) (moot bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.player != nil && e.player.Attend(user)
}

// SetValue is [play.Player.SetValue].
func (e *Engine) SetValue(name, text string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.judge.Requests() > 0 {
		return fmt.Errorf("the value %s must be given before the first request", name)
	}
	err := values.Check(name, text)
	if err == nil && e.player != nil {
		e.player.SetValue(name, text)
	}
	return err
}

// Reach is [play.Player.Reach].
func (e *Engine) Reach() play.Reach {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.player.Reach()
}

// Prompted is [play.Player.Prompted].
func (e *Engine) Prompted(count int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.player != nil {
		e.player.Prompted(count)
	}
}

// Close ends the replies that are waiting or stalled. The verdict and the
// transcript can still be read.
func (e *Engine) Close() { e.closeOnce.Do(func() { close(e.closed) }) }

// Closed is closed by [Engine.Close].
func (e *Engine) Closed() <-chan struct{} { return e.closed }

// Tell lets a driver give the judge an event.
func (e *Engine) Tell(event func(*judge.Judge)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	event(e.judge)
}

// Verdict judges the run so far, as if it had ended in this way.
func (e *Engine) Verdict(end rules.Ending) (verdict wire.Verdict) {
	e.Tell(func(j *judge.Judge) {
		var played judge.Played
		if e.player != nil {
			played = e.player.Played(end)
		}
		verdict = j.Verdict(end, played)
	})
	if len(verdict.Findings) > 0 {
		verdict.Findings = ScrubFindings(verdict.Findings, Scrubber(e.Transcript(), e.Keys()...).Scrub)
	}
	return verdict
}

// Skipped is [play.Player.Skipped].
func (e *Engine) Skipped() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.player == nil {
		return nil
	}
	return e.player.Skipped()
}

// answer takes a live request through the pipeline. bodyErr is why its body
// could not be read.
func (e *Engine) answer(req *http.Request, body []byte, bodyErr error) (resp *response) {
	r := e.judge.Read(req.Method, req.URL, req.Header, body)
	r.Client = cmp.Or(req.Header.Get("X-Stainless-Lang"), req.Header.Get("User-Agent"))
	if bodyErr == nil && r.Codec != nil {
		if s := socket.Of(req); s != nil {
			r.Socket = s.ID
		}
		bodyErr = e.judge.Decode(r, body, isRetry(req.Header), &e.store)
	}
	switch {
	case bodyErr != nil:
		e.judge.Malformed(r, statusOf(bodyErr), bodyErr)
	case r.Codec == nil:
		resp = e.answerOther(r, req.Header, body)
	case r.Error == nil:
		if reply := e.play(r); reply != nil {
			resp = e.encode(r, reply)
			resp.turn = reply.Node
		}
	}
	if resp == nil {
		resp = errorResponse(r)
	}
	r.Status, r.Reply = resp.status, resp.body
	e.Tell(func(j *judge.Judge) {
		j.Close(r)
		e.noteKeys(req)
		e.transcript.add(r.Exchange)
	})
	if e.config.OnExchange != nil {
		told := r.Exchange
		// Findings quote results, and whoever is told is likely to print them.
		if len(told.Findings) > 0 {
			told.Findings = ScrubFindings(told.Findings, Scrubber(wire.Transcript{told}, e.Keys()...).Scrub)
		}
		e.config.OnExchange(told)
	}
	return resp
}

func (e *Engine) play(r *judge.Request) *play.Reply {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.player.Play(r)
}

// isRetry reads the headers in which the SDKs of OpenAI, Anthropic and AWS count their attempts.
func isRetry(header http.Header) bool {
	count, attempt := header.Get("X-Stainless-Retry-Count"), header.Get("Amz-Sdk-Request")
	return count != "" && count != "0" || attempt != "" && !strings.Contains(attempt+";", "attempt=1;")
}

// lose notes that a client left before the end of a turn.
func (e *Engine) lose(n *conversation.Node) {
	if n != nil {
		e.Tell(func(*judge.Judge) { n.Lost = true })
	}
}
