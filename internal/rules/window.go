package rules

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

var overWindow = define(Rule{
	ID: "over-window", Summary: "sent a request that does not fit the context window", Class: wire.Advice, Cause: Loop,
	Why: "The provider refuses it for as long as it is that large, or silently drops the oldest messages. Token counts are estimates.",
	Fix: "watch the usage that replies report, and summarise or trim the history before it fills the window",
})

// An Overflow is how a provider takes a request that does not fit the window.
type Overflow struct {
	// Error is nil where the provider silently drops the oldest input.
	Error    *wire.Error
	InStream bool
	// Finding applies if the request really is too large, and a scenario did not just play the error.
	Finding wire.Finding
}

// Room returns how many tokens of a window are left for a request's input.
func (c *Case) Room(window int) int {
	for _, overflow := range c.Profile.overflows {
		if overflow.WithOutput {
			return window - c.outputLimit(window)
		}
	}
	return window
}

// Fills reports whether a turn's usage takes nine tenths of the room in the window. Loops keep a margin of about that much.
func (c *Case) Fills(n *conversation.Node) bool {
	window := cmp.Or(n.Window, c.Profile.Window)
	return window > 0 && 10*(n.Turn.InputTokens+n.Turn.OutputTokens) >= 9*c.Room(window)
}

// outputLimit returns the request's token limit. One that alone fills the window counts
// as 0, since a loop with max_tokens 32000 could never fit a test's window of 8000.
func (c *Case) outputLimit(window int) int {
	limit, _ := strconv.Atoi(c.Request.Setting(wire.MaxTokens).Value)
	return pick(limit > 0 && limit < window, limit, 0)
}

// Overflow returns what becomes of a request with this many tokens, or nil if it is served as any other.
func (c *Case) Overflow(input, window int) *Overflow {
	for _, known := range c.Profile.overflows {
		output := pick(known.WithOutput, c.outputLimit(window), 0)
		if name, value, _ := strings.Cut(known.Unless, "="); name != "" && api.Named(c.Request, name) == value {
			return nil
		} else if input+output > window {
			return c.overflow(known, input, output, window)
		}
	}
	return nil
}

func (c *Case) overflow(known *provider.Overflow, input, output, window int) *Overflow {
	o := &Overflow{InStream: known.InStream && c.Request.Stream}
	o.Finding = overWindow.Finding(0, "the request has about %d tokens%s, and the window is %d; %s %s", input,
		pick(output > 0, " and asks for up to "+strconv.Itoa(output)+" more", ""), window, c.Profile.Provider, pick(known.Message == "", "drops the oldest, and does not say so", "refuses it"))
	if known.Message != "" {
		number := strconv.Itoa
		fill := strings.NewReplacer("{max}", number(window), "{in}", number(input), "{out}", number(output), "{n}", number(input+output), "{over}", number(input+output-window))
		o.Error = &wire.Error{Status: http.StatusBadRequest, Message: fill.Replace(known.Message), Param: known.Param, Code: known.Code, Type: known.Type}
	}
	return o
}

// StillOversized says that a loop goes on sending what does not fit.
func StillOversized(times int) wire.Finding {
	finding := RepeatedRequest.Finding(0, "the request has been refused %d times for a full context window, and is no smaller", times)
	finding.Fix = "do not retry that error as it is: make the history smaller first, or return it"
	return finding
}

func tellsOfOverflow(failure *wire.Error) bool {
	return failure.Status == http.StatusRequestEntityTooLarge || phrase.ContainsAny(failure.Message+failure.Code,
		"context", "too long", "too large", "too many tokens", "maximum number of tokens", "token limit", "token count")
}

// MayTrim reports whether the loop has a reason to drop or shorten old history.
func (c *Case) MayTrim() bool {
	if c.Policy.May(Trim, "") || c.Retries != nil && c.Retries.Turn.Error != nil && tellsOfOverflow(c.Retries.Turn.Error) {
		return true
	}
	m := c.Parent
	if m == nil || m.MayTrimAfter() {
		return m != nil
	}
	// Some agents begin to make room when half of the window is used.
	tokens := m.Turn.InputTokens + m.Turn.OutputTokens
	for _, parts := range [...][]*wire.Part{m.Results, m.Added} {
		for _, part := range parts {
			tokens += api.PartTokens(*part)
		}
	}
	return 2*tokens >= cmp.Or(m.Window, c.Profile.Window)
}
