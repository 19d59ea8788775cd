package stub

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// A sideCall is a request for something that applications use beside a model's
// turns, such as a token count.
type sideCall struct {
	jsontree.Writer
	stub *Stub
	api  wire.API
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
func (s *Stub) answerSide(v *visit, header http.Header, body []byte) (_ *response, known bool) {
	call := &sideCall{stub: s, path: strings.TrimSuffix(v.Path, "/")}
	folder := call.path[:strings.LastIndexByte(call.path, '/')+1]
	call.last = call.path[len(folder):]
	i := slices.IndexFunc(sideEndpoints, func(e sideEndpoint) bool {
		return e.method == v.Method && (strings.HasSuffix(call.path, e.suffix) || strings.HasSuffix(folder+"*", e.suffix))
	})
	if i < 0 {
		return v.answerProbe(call.path)
	}
	call.api = cmp.Or(sideEndpoints[i].api, v.speaks(header))
	err := call.run(sideEndpoints[i], body)
	if errors.Is(err, errNotSide) {
		return nil, false
	}
	v.codec = all.For(call.api)
	v.Provider = cmp.Or(v.Provider, v.codec.Traits().Owner)
	if err == nil {
		return &response{status: http.StatusOK, header: v.newHeader("application/json"), body: call.Buf}, true
	}
	if !errors.As(err, &v.Error) {
		v.malformed(http.StatusBadRequest, err)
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
func (v *visit) speaks(header http.Header) wire.API {
	switch {
	case header.Get("Anthropic-Version") != "":
		return wire.Anthropic
	case strings.Contains(v.Path, "/openai/"):
		return wire.OpenAIChat
	case header.Get("X-Goog-Api-Key")+header.Get("X-Goog-Api-Client") != "" || v.url.Query().Has("key") || strings.Contains(v.Path, "/v1beta/"):
		return wire.Gemini
	}
	return wire.OpenAIChat
}

// answerProbe answers what browsers, health checks and connection warmers
// send. None of it says anything about a loop.
func (v *visit) answerProbe(path string) (_ *response, known bool) {
	switch {
	case v.Method != http.MethodGet && v.Method != http.MethodHead && v.Method != http.MethodOptions:
		return nil, false
	case v.Method != http.MethodGet || slices.Contains([]string{"", "/v1", "/health", "/healthz", "/ready", "/readyz", "/ping"}, path):
		return &response{status: http.StatusOK, header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, body: []byte("steptwo is running\n")}, true
	case path == "/robots.txt" || strings.HasPrefix(path, "/favicon.") || strings.HasPrefix(path, "/apple-touch-icon") || strings.HasPrefix(path, "/.well-known/"):
		return &response{status: http.StatusNotFound, header: http.Header{}}, true
	}
	return nil, false
}

// tokensIn estimates as a turn's usage does, so that the two agree.
func tokensIn(text string) int { return len(text)/bytesPerToken + 1 }

func countTokens(opening string) func(*sideCall) error {
	return func(c *sideCall) error {
		c.Raw(opening).Int(tokensIn(c.body.Raw())).Raw("}")
		return nil
	}
}

// getResponse answers with a stored Response, while the transcript holds it.
func (c *sideCall) getResponse() error {
	stored := c.stub.storedResponse(c.last)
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

func (s *Stub) storedResponse(id string) *Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range slices.Backward(s.transcript.exchanges) {
		if e.Turn != nil && e.Turn.ID == id && all.For(e.Request.API).Traits().StoresReplies && !api.Unstored(e.Request) {
			return e
		}
	}
	return nil
}

// answerOther answers a request for another endpoint than generation.
func (s *Stub) answerOther(v *visit, header http.Header, body []byte) *response {
	t, missed := s.chooseOther(v, body)
	if t != nil {
		v.Script = t.cassette.Name
		return s.replay(t.interaction)
	} else if missed {
		return nil
	}
	if resp, known := s.answerSide(v, header, body); known {
		return resp
	}
	v.reject(http.StatusNotFound, rules.UnknownPath.Finding(0, "no API has the endpoint %s %s\n%s", rules.Excerpt(v.Method), rules.Excerpt(v.Path), knownPaths))
	return nil
}

const knownPaths = `a model's turn is a POST to one of
  /v1/chat/completions   /v1/responses   /v1/messages   /api/chat
  /v1beta/models/MODEL:generateContent   /model/MODEL/converse`
