package conversation

import (
	"slices"

	"github.com/steptwo/steptwo/stub/wire"
)

// A thread is what a provider keeps of the request that opened a conversation,
// and later requests leave out.
type thread struct {
	system []wire.Part
	tools  []wire.Tool
}

// opensThread returns the thread that the request opens or continues, or nil.
func (h *History) opensThread() *thread {
	if h.thread != nil || !h.Request.Threaded {
		return h.thread
	}
	// Their places are in this request, and mean nothing in the next.
	kept := &thread{system: slices.Clone(h.Request.System), tools: slices.Clone(h.Request.Tools)}
	for i := range kept.system {
		kept.system[i].At = 0
	}
	for i := range kept.tools {
		tool := &kept.tools[i]
		tool.At, tool.NameAt, tool.SchemaAt = 0, 0, 0
	}
	return kept
}

// resumeThread gives a request the tools and system text of the thread that it continues.
func (h *History) resumeThread(previous *Node) {
	req := h.Request
	if !req.Threaded || previous.thread == nil {
		return
	}
	h.thread = previous.thread
	req.System, req.Tools, req.Remote = h.thread.system, h.thread.tools, false
	asked := previous.Asked
	h.System, h.Instructed, h.Tools, h.ToolSet, h.ToolNames = asked.System, asked.Instructed, asked.Tools, asked.ToolSet, asked.ToolNames
}
