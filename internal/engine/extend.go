package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"sync/atomic"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/stub/wire"
)

// An extension answers, from the cassette that is being extended, the requests that it holds.
type extension struct {
	replay *Engine
	// held counts the cassette's sound turns.
	held int
	// turns counts those of them that were replayed, and relayed the requests that it did not hold.
	turns, relayed atomic.Int64
}

// extend has a recorder relay only what its file does not hold. It returns nil if there is no file yet.
func extend(config Config, recorder *cassettes.Recorder) (*extension, error) {
	old, err := cassettes.Load(recorder.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	x := &extension{}
	if x.replay, err = New(Config{Cassettes: []*cassettes.Cassette{old}, Rules: config.Rules, Values: config.Values, Memory: 2 * judge.OfflineMemory, extending: true}); err != nil {
		return nil, err
	}
	// The replayed turns keep the text of a value that is not given, and so its name too.
	for _, name := range values.Lacking(config.Values, old.Values) {
		recorder.Values = values.Merged(recorder.Values, map[string]string{name: old.Values[name]})
	}
	x.held = x.replay.player.SoundTurns()
	recorder.Replay, recorder.Synthetic = x.answer, recorder.Synthetic || old.Synthetic
	return x, nil
}

func (x *extension) answer(req cassettes.Request) *cassettes.Response {
	e := x.replay
	r := e.judge.Read(req.Method, judge.ParseURL(req.URL), req.Header, req.Body)
	var recorded *cassettes.Interaction
	if r.Codec == nil {
		e.Tell(func(*judge.Judge) { recorded = e.player.Other(r, req.Body) })
	} else if e.judge.Decode(r, req.Body, isRetry(req.Header), &e.store) == nil && r.Error == nil {
		// A warm-up's id must be one that the provider knows, and it adds nothing to a cassette.
		if r.Request.Wants == wire.WantWarmUp {
			e.play(r)
			return nil
		}
		// After a failing departure, such as a call that now fails, the model would say something else.
		if reply := e.play(r); reply != nil && reply.Verbatim != nil && !r.Failed() {
			recorded = reply.Verbatim
			x.turns.Add(1)
		}
	}
	if recorded == nil {
		x.relayed.Add(1)
		return nil
	}
	response := recorded.Response
	response.Header = replayedHeader(&response)
	return &response
}

// dropped counts the turns that no request asked for.
func (x *extension) dropped() int { return x.held - int(x.turns.Load()) }

func (x *extension) note(path string) string {
	if x.relayed.Load() == 0 {
		return path + " is unchanged: it holds every request that was sent"
	}
	text := fmt.Sprintf("replayed %s and relayed %s", rules.Count(int(x.turns.Load()), "turn"), rules.Count(int(x.relayed.Load()), "request"))
	if x.dropped() > 0 {
		text += fmt.Sprintf("; dropped %s that the conversation no longer has", rules.Count(x.dropped(), "turn"))
	}
	return text
}
