package openairesponses

import (
	"net/http"
	"strconv"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub/wire"
)

func (codec) Endpoints() []api.Endpoint { return endpoints }

var endpoints = []api.Endpoint{
	{Method: http.MethodPost, Path: "/responses/input_tokens", Answer: api.CountTokens(Codec, `{"object":"response.input_tokens","input_tokens":`)},
	{Method: http.MethodGet, Path: "/responses/*", Answer: stored(getResponse), Delivers: true},
	{Method: http.MethodPost, Path: "/responses/*/cancel", Answer: stored(cancelResponse)},
	{Method: http.MethodDelete, Path: "/responses/*", Answer: stored(deleteResponse)},
	{Method: http.MethodGet, Path: "/responses/*/input_items", Answer: stored(listInput)},

	{Method: http.MethodPost, Path: "/conversations", Answer: createConversation},
	{Method: http.MethodGet, Path: "/conversations/*", Answer: held(describeConversation)},
	{Method: http.MethodPost, Path: "/conversations/*", Answer: held(describeConversation)},
	{Method: http.MethodDelete, Path: "/conversations/*", Answer: held(deleteConversation)},
	{Method: http.MethodGet, Path: "/conversations/*/items", Answer: held(listItems)},
	{Method: http.MethodPost, Path: "/conversations/*/items", Answer: held(addItems)},
	{Method: http.MethodGet, Path: "/conversations/*/items/*", Answer: held(getItem)},
	{Method: http.MethodDelete, Path: "/conversations/*/items/*", Answer: held(deleteItem)},
}

func notFound(what, id string) *wire.Error {
	return &wire.Error{Status: http.StatusNotFound, Type: "invalid_request_error", Message: what + " with id '" + id + "' not found."}
}

// stored returns an answer about the response that a path names. The store has
// an object of that name only once it has been cancelled or deleted.
func stored(answer func(*api.Call, *wire.Exchange)) func(*api.Call) error {
	return func(c *api.Call) error {
		served := c.Served(c.IDs[0])
		if served == nil || c.IsDeleted(c.IDs[0]) || served.API != traits.API || api.Unstored(served.Request) && !served.Request.Background {
			return notFound("Response", c.IDs[0])
		}
		answer(c, served)
		return nil
	}
}

// getResponse gives a background response's turn at the first poll, so that a test need not wait.
func getResponse(c *api.Call, served *wire.Exchange) {
	req, query := *served.Request, c.URL.Query()
	switch req.Stream = query.Get("stream") == "true"; {
	case c.Use(c.IDs[0], false, func(o *api.Object) { c.Raw(o.JSON) }):
	case req.Stream:
		var frames api.Frames
		api.Encode(Codec, &frames, &api.Reply{Request: &req, Turn: served.Turn})
		c.Buf, c.ContentType = frames.Buf, frames.ContentType
		if after, err := strconv.Atoi(query.Get("starting_after")); err == nil && after >= 0 {
			c.Buf = c.Buf[frames.Ends[min(after, len(frames.Ends)-1)]:]
		}
	case !served.Request.Stream && !req.Background && !served.Broken:
		c.Buf = served.Reply
	default:
		r := responseWriter{w: &c.Writer, req: &req, turn: served.Turn}
		r.response(r.finalStatus())
	}
}

func cancelResponse(c *api.Call, served *wire.Exchange) {
	r := responseWriter{w: &c.Writer, req: served.Request, turn: served.Turn}
	r.response("cancelled")
	c.Use(c.IDs[0], true, func(o *api.Object) { o.JSON = string(c.Buf) })
	c.Cancelled = served.Turn.ID
}

func deleteResponse(c *api.Call, _ *wire.Exchange) {
	c.Use(c.IDs[0], true, func(o *api.Object) { o.Deleted = true })
	c.Raw(`{"id":`).Str(c.IDs[0]).Raw(`,"object":"response.deleted","deleted":true}`)
}

func listInput(c *api.Call, served *wire.Exchange) {
	ids := mint.Source(mint.MixText(0, served.Turn.ID))
	writePage(c, inputOf(served.Request, func(prefix string) string { return ids.ID(prefix, 48, mint.Hexadecimal) }))
}
