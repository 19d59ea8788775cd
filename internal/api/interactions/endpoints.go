package interactions

import (
	"net/http"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) Endpoints() []api.Endpoint { return endpoints }

var endpoints = []api.Endpoint{
	{Method: http.MethodGet, Path: "/interactions/*", Answer: stored(get), Delivers: true},
	{Method: http.MethodPost, Path: "/interactions/*/cancel", Answer: stored(cancel)},
	{Method: http.MethodDelete, Path: "/interactions/*", Answer: stored(remove)},
}

// recall returns the error for a request that goes on from a deleted interaction.
func recall(store *api.Store, req *wire.Request) *wire.Error {
	if req.PreviousID != "" && store.IsDeleted(req.PreviousID) {
		return notFound()
	}
	return nil
}

func notFound() *wire.Error {
	return &wire.Error{Status: http.StatusNotFound, Message: "Requested entity was not found."}
}

// stored returns an answer about the interaction that a path names. The store has
// an object of that name only once it has been cancelled or deleted.
func stored(answer func(*api.Call, *api.Reply)) func(*api.Call) error {
	return func(c *api.Call) error {
		served := c.Served(c.IDs[0])
		if served == nil || served.API != traits.API || api.Unstored(served.Request) || c.IsDeleted(c.IDs[0]) {
			return notFound()
		}
		// A copy, since get sets Stream.
		answer(c, &api.Reply{Request: new(*served.Request), Turn: served.Turn})
		return nil
	}
}

// get gives a background interaction's turn at the first poll, so that a test need not wait.
func get(c *api.Call, reply *api.Reply) {
	switch reply.Request.Stream = c.URL.Query().Get("stream") == "true"; {
	case c.Use(c.IDs[0], false, func(o *api.Object) { c.Raw(o.JSON) }):
	case reply.Request.Stream:
		var frames api.Frames
		api.Encode(Codec, &frames, reply)
		c.Buf, c.ContentType = frames.Buf, frames.ContentType
	default:
		writeInteraction(&c.Writer, reply, reply.Request.Messages)
	}
}

func cancel(c *api.Call, reply *api.Reply) {
	writeHead(&c.Writer, reply, "cancelled").Raw(times + "}")
	c.Use(c.IDs[0], true, func(o *api.Object) { o.JSON = string(c.Buf) })
	c.Cancelled = reply.Turn.ID
}

func remove(c *api.Call, _ *api.Reply) {
	c.Use(c.IDs[0], true, func(o *api.Object) { o.Deleted = true })
	c.Raw("{}")
}
