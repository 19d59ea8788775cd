package engine

import "github.com/steptwo/steptwo/stub/wire"

// Transcript returns the exchanges so far, as far back as the memory allows.
func (e *Engine) Transcript() wire.Transcript {
	e.mu.Lock()
	defer e.mu.Unlock()
	exchanges := make(wire.Transcript, len(e.transcript.exchanges))
	for i, exchange := range e.transcript.exchanges {
		exchanges[i] = *exchange
	}
	return exchanges
}

// ClearTranscript frees the exchanges so far. Verdicts and turns stay right.
func (e *Engine) ClearTranscript() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.transcript.exchanges, e.transcript.bytes = nil, 0
}

// Size estimates the bytes kept in the transcript, and apart from that in order to judge.
func (e *Engine) Size() (transcript, state int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.transcript.bytes, e.judge.Bytes()
}

// transcript keeps the latest exchanges.
type transcript struct {
	exchanges       []*wire.Exchange
	bytes, maxBytes int
}

func (t *transcript) add(exchange wire.Exchange) {
	t.exchanges = append(t.exchanges, &exchange)
	for t.bytes += sizeOf(&exchange); t.bytes > t.maxBytes && len(t.exchanges) > 1; {
		t.bytes -= sizeOf(t.exchanges[0])
		t.exchanges[0] = nil
		t.exchanges = t.exchanges[1:]
	}
}

// sizeOf estimates the memory that an exchange holds.
func sizeOf(exchange *wire.Exchange) int {
	size := 1024 + len(exchange.Path) + len(exchange.Reply) + 1024*len(exchange.Findings)
	if req := exchange.Request; req != nil {
		size += len(req.Body) + 192*(len(req.Messages)+len(req.Tools))
	}
	return size
}
