package stub

import (
	"slices"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// An Exchange is one request, its reply and its findings. Treat it as read-only.
type Exchange struct {
	// Index counts from 0 over all of a stub's requests, or a file's interactions.
	Index int
	// Line is where a recorded exchange begins in its file.
	Line int
	// Conversation and Step count from 1. Conversation is 0 for a request that
	// belongs to none.
	Conversation, Step int
	// Script names the scenario or cassette that the reply came from.
	Script string
	// Aside is set for a request that had no part in any script, such as one
	// for a title.
	Aside bool

	// Method and Path say what was asked for. The query is left out, since it
	// may hold a key.
	Method, Path string
	Provider     wire.Provider
	// API is empty for another endpoint than generation.
	API wire.API
	// Request is nil for another endpoint than generation, or an unreadable body.
	Request *wire.Request
	// Prior is the earlier turn that the request goes on from, or nil.
	Prior *wire.Turn
	// Echo points at the parts of Request that repeat Prior. It is empty if the
	// request leaves that turn out, or only names it.
	Echo []*wire.Part

	Status int
	// Turn is nil unless the reply is a model's turn, and Error nil unless it is a failure.
	Turn  *wire.Turn
	Error *wire.Error
	// Reply is the reply's body.
	Reply []byte

	// Broken is set when the stub failed this reply on purpose, so that Turn,
	// if there is one, did not arrive whole.
	Broken bool
	// Probes holds what the script asks of a probe tool, by the index of the
	// call among Turn's. It is nil for most turns.
	Probes map[int]scenarios.Probe

	Findings []wire.Finding

	// results are the request's answers to Prior.
	results []*wire.Part
}

// Failed reports whether any of the exchange's findings fails.
func (e *Exchange) Failed() bool { return anyFails(e.Findings) }

func anyFails(findings []wire.Finding) bool {
	return slices.ContainsFunc(findings, func(f wire.Finding) bool { return f.Fails })
}

// A Transcript is a run's exchanges, in the order in which they were answered.
type Transcript []Exchange

// Transcript returns the exchanges so far, as far back as [Config.Memory] allows.
func (s *Stub) Transcript() Transcript {
	s.mu.Lock()
	defer s.mu.Unlock()
	exchanges := make(Transcript, len(s.transcript.exchanges))
	for i, exchange := range s.transcript.exchanges {
		exchanges[i] = *exchange
	}
	return exchanges
}

// ClearTranscript frees the exchanges so far. Verdicts and turns stay right.
func (s *Stub) ClearTranscript() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transcript.exchanges, s.transcript.bytes = nil, 0
}

// Size estimates the bytes that the stub keeps in its transcript, and apart
// from that in order to judge.
func (s *Stub) Size() (transcript, state int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.progress
	return s.transcript.bytes, s.ledger.Bytes() + p.shelf.newerBytes + p.shelf.olderBytes + 1024*len(p.list) + 32*(len(p.lapsed)+len(s.luck.attempts))
}

// transcript keeps the latest exchanges.
type transcript struct {
	exchanges       []*Exchange
	count           int
	bytes, maxBytes int
}

func (t *transcript) add(exchange *Exchange) {
	exchange.Index = t.count
	t.count++
	t.exchanges = append(t.exchanges, exchange)
	for t.bytes += sizeOf(exchange); t.bytes > t.maxBytes && len(t.exchanges) > 1; {
		t.bytes -= sizeOf(t.exchanges[0])
		t.exchanges[0] = nil
		t.exchanges = t.exchanges[1:]
	}
}

// sizeOf estimates the memory that an exchange holds.
func sizeOf(exchange *Exchange) int {
	size := 1024 + len(exchange.Path) + len(exchange.Reply) + 1024*len(exchange.Findings)
	if req := exchange.Request; req != nil {
		size += len(req.Body) + 192*(len(req.Messages)+len(req.Tools))
	}
	return size
}
