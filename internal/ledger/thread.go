package ledger

import (
	"slices"

	"github.com/steptwo/steptwo/stub/wire"
)

// A Thread is what a provider keeps of the request that opened a conversation,
// and later requests leave out.
type Thread struct {
	system []wire.Part
	tools  []wire.Tool
}

// Thread returns the thread that the request opens or continues, or nil.
func (h *History) Thread() *Thread {
	if h.thread != nil || !h.Request.Threaded {
		return h.thread
	}
	// Their places are in this request, and mean nothing in the next.
	thread := &Thread{system: slices.Clone(h.Request.System), tools: slices.Clone(h.Request.Tools)}
	for i := range thread.system {
		thread.system[i].At = 0
	}
	for i := range thread.tools {
		tool := &thread.tools[i]
		tool.At, tool.NameAt, tool.SchemaAt = 0, 0, 0
	}
	return thread
}

// Resume gives a request that continues a known thread its tools and system text.
func (l *Ledger) Resume(h *History) {
	req := h.Request
	if !req.Threaded || req.PreviousID == "" {
		return
	}
	previous := l.Stored(req.PreviousID)
	if previous == nil || previous.Thread == nil {
		return
	}
	h.thread = previous.Thread
	req.System, req.Tools, req.Remote = h.thread.system, h.thread.tools, false
	asked := previous.Asked
	h.System, h.Instructed, h.Tools, h.ToolSet = asked.System, asked.Instructed, asked.Tools, asked.ToolSet
}
