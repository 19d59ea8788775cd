package rules

import (
	"slices"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/stub/wire"
)

// An echo compares the turn that the model sent (said) with the request's copy of it (back).
type echo struct {
	said  []wire.Part
	calls []echoedCall
	// extra holds the calls in the copy that were never made.
	extra []*wire.Part
}

type echoedCall struct {
	said *wire.Part
	// back is nil for a call that the copy lacks.
	back *wire.Part
}

// echoed returns the comparison, or nil if there is no turn to repeat.
func (p *pass) echoed() *echo {
	m := p.Parent
	// A turn that moves to another API cannot be repeated exactly, and one that the
	// request names by id is not repeated at all.
	if p.echo != nil || m == nil || m.Failed || m.Asked.API != p.req.API || m.Shown != conversation.Echoed && m.Shown != conversation.Omitted || slices.ContainsFunc(m.Echo, api.IsReference) {
		return p.echo
	}
	p.echo = newEcho(m.Said(), m.Echo)
	return p.echo
}

// echoedOnAnyAPI is echoed, even if the conversation has moved to another API.
// Calls must survive such a move, though signatures cannot.
func (p *pass) echoedOnAnyAPI() *echo {
	if m := p.Parent; m != nil && !m.Failed && m.Asked.API != p.req.API && m.Shown == conversation.Echoed && !m.Recorded {
		return newEcho(m.Said(), m.Echo)
	}
	return p.echoed()
}

func newEcho(said []wire.Part, copied []*wire.Part) *echo {
	calls, copies, extra := conversation.Copies(said, copied)
	e := &echo{said: said, calls: make([]echoedCall, len(calls)), extra: extra}
	for i := range calls {
		e.calls[i] = echoedCall{calls[i], copies[i]}
	}
	return e
}

// fullEcho returns the comparison if the copy has every call, and else nil. A loop that
// drops a call often drops its text too, and call-dropped reports that once.
func (p *pass) fullEcho() *echo {
	e := p.echoed()
	if e == nil || len(p.Parent.Echo) == 0 && len(e.calls) > 0 || slices.ContainsFunc(e.calls, func(c echoedCall) bool { return c.back == nil }) {
		return nil
	}
	return e
}
