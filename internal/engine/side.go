package engine

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A sideCall is a request for something that applications use beside a model's
// turns, such as a token count.
type sideCall struct {
	jsontree.Writer
	engine *Engine
	api    wire.API
	// path has no closing slash, and last is its final segment.
	path, last string
	body       jsontree.Node
}

// A sideEndpoint is known by the end of its path, so that any prefix will do.
type sideEndpoint struct {
	method string
	// suffix may end in "/*", which stands for any one segment.
	suffix string
	// api is empty where several APIs share the path.
	api wire.API
	// answer writes the reply. A *wire.Error is the provider's answer to a
	// sound request; any other error is a fault of the request.
	answer func(*sideCall) error
}

var sideEndpoints = []sideEndpoint{
	{http.MethodPost, "/api/embed", wire.Ollama, (*sideCall).embedOllama},
	{http.MethodPost, "/api/embeddings", wire.Ollama, (*sideCall).embedOllamaPrompt},
	{http.MethodPost, "/embeddings", wire.OpenAIChat, (*sideCall).embedOpenAI},
	{http.MethodPost, ":embedContent", wire.Gemini, (*sideCall).embedGemini},
	{http.MethodPost, ":batchEmbedContents", wire.Gemini, (*sideCall).embedGeminiBatch},
	{http.MethodPost, ":predict", wire.Gemini, (*sideCall).embedVertex},
	{http.MethodPost, "/invoke", wire.Bedrock, (*sideCall).embedTitan},

	{http.MethodPost, "/messages/count_tokens", wire.Anthropic, countTokens(`{"input_tokens":`)},
	{http.MethodPost, "/count-tokens:rawPredict", wire.Anthropic, countTokens(`{"input_tokens":`)},
	{http.MethodPost, "/responses/input_tokens", wire.OpenAIResponses, countTokens(`{"object":"response.input_tokens","input_tokens":`)},
	{http.MethodPost, ":countTokens", wire.Gemini, countTokens(`{"totalTokens":`)},
	{http.MethodPost, "/count-tokens", wire.Bedrock, countTokens(`{"inputTokens":`)},

	{http.MethodGet, "/models", "", (*sideCall).listModels},
	{http.MethodGet, "/models/*", "", (*sideCall).getModel},
	{http.MethodGet, "/api/tags", wire.Ollama, (*sideCall).listModels},
	{http.MethodPost, "/api/show", wire.Ollama, (*sideCall).showModel},
	{http.MethodGet, "/api/version", wire.Ollama, (*sideCall).version},
	{http.MethodGet, "/responses/*", wire.OpenAIResponses, (*sideCall).getResponse},
}

// errNotSide is returned for a path that serves other work too, when it is that.
var errNotSide = errors.New("not a side endpoint")

// answerSide answers a side endpoint or a probe, and reports whether the
// request was one. The response is nil if it set an error instead.
func (e *Engine) answerSide(r *judge.Request, header http.Header, body []byte) (_ *response, known bool) {
	call := &sideCall{engine: e, path: strings.TrimSuffix(r.Path, "/")}
	folder := call.path[:strings.LastIndexByte(call.path, '/')+1]
	call.last = call.path[len(folder):]
	i := slices.IndexFunc(sideEndpoints, func(known sideEndpoint) bool {
		return known.method == r.Method && (strings.HasSuffix(call.path, known.suffix) || strings.HasSuffix(folder+"*", known.suffix))
	})
	if i < 0 {
		return answerProbe(r.Method, call.path)
	}
	call.api = cmp.Or(sideEndpoints[i].api, speaks(r.URL, header))
	err := call.run(sideEndpoints[i], body)
	if errors.Is(err, errNotSide) {
		return nil, false
	}
	r.Codec = all.For(call.api)
	r.Provider = cmp.Or(r.Provider, r.Codec.Traits().Owner)
	if err == nil {
		return &response{status: http.StatusOK, header: newHeader(r, "application/json"), body: call.Buf}, true
	}
	if !errors.As(err, &r.Error) {
		e.judge.Malformed(r, http.StatusBadRequest, err)
	}
	return nil, true
}

func (c *sideCall) run(endpoint sideEndpoint, body []byte) error {
	if endpoint.method == http.MethodPost {
		doc, err := jsontree.Parse(body)
		if err != nil {
			return err
		}
		defer doc.Release()
		if c.body = doc.Root(); c.body.Kind() != jsontree.Object {
			return errors.New("the body is not a JSON object")
		}
	}
	return endpoint.answer(c)
}

// speaks tells from a request's headers which API it means by a shared path.
func speaks(u *url.URL, header http.Header) wire.API {
	switch {
	case header.Get("Anthropic-Version") != "":
		return wire.Anthropic
	case strings.Contains(u.Path, "/openai/"):
		return wire.OpenAIChat
	case header.Get("X-Goog-Api-Key")+header.Get("X-Goog-Api-Client") != "" || u.Query().Has("key") || strings.Contains(u.Path, "/v1beta/"):
		return wire.Gemini
	}
	return wire.OpenAIChat
}

// answerProbe answers what browsers, health checks and connection warmers
// send. None of it says anything about a loop.
func answerProbe(method, path string) (_ *response, known bool) {
	switch {
	case method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions:
		return nil, false
	case method != http.MethodGet || slices.Contains([]string{"", "/v1", "/health", "/healthz", "/ready", "/readyz", "/ping"}, path):
		return &response{status: http.StatusOK, header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, body: []byte("steptwo is running\n")}, true
	case path == "/robots.txt" || strings.HasPrefix(path, "/favicon.") || strings.HasPrefix(path, "/apple-touch-icon") || strings.HasPrefix(path, "/.well-known/"):
		return &response{status: http.StatusNotFound, header: http.Header{}}, true
	}
	return nil, false
}

// tokensIn estimates as a turn's usage does, so that the two agree.
func tokensIn(text string) int { return play.Tokens(len(text)) }

func countTokens(opening string) func(*sideCall) error {
	return func(c *sideCall) error {
		c.Raw(opening).Int(tokensIn(c.body.Raw())).Raw("}")
		return nil
	}
}

// getResponse answers with a stored Response, while the transcript holds it.
func (c *sideCall) getResponse() error {
	stored := c.engine.storedResponse(c.last)
	if stored == nil {
		return &wire.Error{Status: http.StatusNotFound, Type: "invalid_request_error", Message: "Response with id '" + c.last + "' not found."}
	}
	if !stored.Request.Stream {
		c.Buf = stored.Reply
		return nil
	}
	all.For(c.api).EncodeReply(&c.Writer, &api.Reply{Request: stored.Request, Turn: stored.Turn})
	return nil
}

func (e *Engine) storedResponse(id string) *wire.Exchange {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, kept := range slices.Backward(e.transcript.exchanges) {
		if kept.Turn != nil && kept.Turn.ID == id && all.For(kept.API).Traits().StoresReplies && !api.Unstored(kept.Request) {
			return kept
		}
	}
	return nil
}

// answerOther answers a request for another endpoint than generation.
func (e *Engine) answerOther(r *judge.Request, header http.Header, body []byte) *response {
	e.mu.Lock()
	recorded := e.player.Other(r, body)
	e.mu.Unlock()
	if recorded != nil {
		return e.replay(recorded)
	} else if r.Error != nil {
		return nil
	}
	resp, known := e.answerSide(r, header, body)
	if !known {
		e.judge.Reject(r, http.StatusNotFound, rules.UnknownPath(r.Method, r.Path))
	}
	return resp
}
