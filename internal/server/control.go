package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/proxy"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxControlBody bounds a request to the control API, inline cassette included.
const maxControlBody = 8 << 20

// An operation is one of those in docs/control-api.yaml.
type operation struct {
	method, path string
	status       int
	handle       handler
}

// A handler returns the value to send as JSON, or nil if it has answered by itself.
type handler func(*Server, http.ResponseWriter, *http.Request) (any, *refusal)

var operations = []operation{
	{http.MethodGet, "", http.StatusOK, (*Server).page},
	{http.MethodGet, "page.json", http.StatusOK, (*Server).pageData},
	{http.MethodGet, "health", http.StatusOK, (*Server).health},
	{http.MethodGet, "report", http.StatusOK, (*Server).report},
	{http.MethodGet, "transcript", http.StatusOK, (*Server).sharedTranscript},
	{http.MethodPost, "reset", http.StatusOK, (*Server).resetAll},
	{http.MethodGet, "runs", http.StatusOK, (*Server).listRuns},
	{http.MethodPost, "runs", http.StatusCreated, (*Server).createRun},
	{http.MethodGet, "runs/{id}", http.StatusOK, reading(heldRun.verdict)},
	{http.MethodDelete, "runs/{id}", http.StatusOK, (*Server).deleteRun},
	{http.MethodPost, "runs/{id}/finish", http.StatusOK, (*Server).finishRun},
	{http.MethodGet, "runs/{id}/calls", http.StatusOK, reading(heldRun.calls)},
	{http.MethodPost, "runs/{id}/calls", http.StatusOK, (*Server).beginCall},
	{http.MethodPost, "runs/{id}/calls/{call}", http.StatusOK, (*Server).endCall},
	{http.MethodGet, "runs/{id}/transcript", http.StatusOK, reading(heldRun.exchanges)},
}

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	for _, op := range operations {
		mux.HandleFunc(op.method+" "+controlPrefix+cmp.Or(op.path, "{$}"), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			reply, refusal := op.handle(s, w, r)
			if op.method != http.MethodGet {
				s.version.Add(1)
			}
			if refusal != nil {
				s.refuse(w, r, refusal)
			} else if reply != nil {
				writeJSON(w, op.status, reply)
			}
		})
	}
	return mux
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true)) != nil {
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(w, "\n")
}

// A refusal is the server's own error, as opposed to a provider's.
type refusal struct {
	status  int
	message string
}

func refusalf(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// refuse puts the message where each SDK looks for one.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, refusal *refusal) {
	s.logExchange("", &stub.Exchange{Status: refusal.status, Method: r.Method, Path: r.URL.Path, Error: &wire.Error{Message: refusal.message}})
	proxy.Refuse(w, refusal.status, errors.New(refusal.message))
}

// readJSON reads a body that may be empty, and returns its size.
func readJSON(w http.ResponseWriter, r *http.Request, into any) (int, *refusal) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxControlBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return 0, refusalf(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MB; serve large files with --scenario or --cassette", maxControlBody>>20)
	}
	if err == nil {
		body, err = textfile.Decode(body)
	}
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		err = json.Unmarshal(body, into, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true))
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		err = fmt.Errorf("%.200s is not a field of this request%s", wrong.JSONPointer, fieldsOf(wrong.GoType))
	} else if ok {
		err = fmt.Errorf("%.200s has the wrong type", cmp.Or(string(wrong.JSONPointer), "the body"))
	}
	if err != nil {
		return 0, refusalf(http.StatusBadRequest, "%v", err)
	}
	return len(body), nil
}

// fieldsOf lists a struct's JSON names, as the end of a sentence.
func fieldsOf(object reflect.Type) string {
	if object == nil || object.Kind() != reflect.Struct {
		return ""
	}
	var names []string
	for field := range object.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return "; choose from " + strings.Join(names, ", ")
}

func (s *Server) health(http.ResponseWriter, *http.Request) (any, *refusal) {
	return map[string]string{"status": "ok"}, nil
}

func (s *Server) overall(st *state) overall {
	_, all := st.judge(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	all.Problems = s.library.problems
	return all
}

func (s *Server) report(http.ResponseWriter, *http.Request) (any, *refusal) {
	return s.overall(s.state.Load()), nil
}

func (s *Server) resetAll(http.ResponseWriter, *http.Request) (any, *refusal) {
	s.mu.Lock()
	s.reload()
	s.mu.Unlock()
	old, err := s.reset()
	if err != nil {
		return nil, refusalf(http.StatusInternalServerError, "%v", err)
	}
	old.close()
	return s.overall(old), nil
}

func (s *Server) sharedTranscript(http.ResponseWriter, *http.Request) (any, *refusal) {
	return transcriptOf(s.state.Load().shared), nil
}

// reading makes the handler of an operation that only looks at a run.
func reading(view func(heldRun, *http.Request) any) handler {
	return func(s *Server, _ http.ResponseWriter, r *http.Request) (any, *refusal) {
		if held, ok := s.state.Load().runs.get(r.PathValue("id")); ok {
			return view(held, r), nil
		}
		return nil, gone(r.PathValue("id"))
	}
}

func (h heldRun) exchanges(*http.Request) any { return transcriptOf(h.stub) }

func (h heldRun) verdict(r *http.Request) any { return h.judged(r, h.result().Verdict) }

func transcriptOf(played *engine.Engine) any {
	transcript := played.Transcript()
	return map[string]any{"exchanges": report.Entries(transcript, played.Keys()...), "usage": transcript.Usage()}
}

// runInfo says which run a reply is about, and where its model is.
type runInfo struct {
	ID           string    `json:"id"`
	Name         string    `json:"name"`
	URL          string    `json:"url"`
	KnownFailure bool      `json:"known_failure"`
	Created      time.Time `json:"created"`
}

func (r *run) info(request *http.Request) runInfo {
	return runInfo{r.id, r.name, "http://" + request.Host + runPrefix + r.id, r.known, r.created.UTC()}
}

func (r *run) judged(request *http.Request, verdict stub.Verdict) any {
	return struct {
		runInfo
		stub.Verdict
		Text string `json:"text"`
	}{r.info(request), verdict, verdict.String()}
}

func (s *Server) createRun(w http.ResponseWriter, r *http.Request) (any, *refusal) {
	var req runRequest
	size, refusal := readJSON(w, r, &req)
	if refusal != nil {
		return nil, refusal
	}
	runs := s.state.Load().runs
	created, err := s.newRun(runs, &req, size)
	if err != nil {
		return nil, refusalf(http.StatusBadRequest, "%v", err)
	}
	if refusal := runs.add(created); refusal != nil {
		return nil, refusal
	}
	w.Header().Set("Location", controlPrefix+"runs/"+created.id)
	info := created.info(r)
	return struct {
		runInfo
		Env     map[string]string `json:"env"`
		Prompts []string          `json:"prompts"`
		Probes  []declaration     `json:"probes"`
	}{info, environment(info.URL), created.prompts, declarations(created.stub)}, nil
}

// variables are a sandbox's, with a mark for the run's address. Listing them takes longer than making a run.
var variables = sync.OnceValue(func() child.Env { return child.Env(nil).Sandboxed("http://{address}") })

// environment returns the variables that point SDKs at a base URL.
func environment(baseURL string) map[string]string {
	env := make(map[string]string, len(variables()))
	for _, entry := range variables() {
		// The client's own list of hosts is not known here, and must not be replaced.
		if name, value, _ := strings.Cut(entry, "="); !strings.EqualFold(name, "NO_PROXY") {
			env[name] = strings.Replace(value, "{address}", strings.TrimPrefix(baseURL, "http://"), 1)
		}
	}
	return env
}

func (s *Server) listRuns(_ http.ResponseWriter, r *http.Request) (any, *refusal) {
	var runs []any
	for _, held := range s.state.Load().runs.list() {
		runs = append(runs, held.verdict(r))
	}
	return map[string][]any{"runs": runs}, nil
}

func (s *Server) finishRun(w http.ResponseWriter, r *http.Request) (any, *refusal) {
	var req struct {
		Error   jsontext.Value `json:"error"`
		Prompts int            `json:"prompts"`
	}
	if _, refusal := readJSON(w, r, &req); refusal != nil {
		return nil, refusal
	}
	var ending *error
	if len(req.Error) > 0 {
		var message string
		if json.Unmarshal(req.Error, &message, jsontext.AllowInvalidUTF8(true)) != nil {
			return nil, refusalf(http.StatusBadRequest, "/error must be the text of the loop's error, or null if it had none")
		}
		if ending = new(error); req.Error.Kind() != 'n' {
			*ending = fmt.Errorf("%.1000s", cmp.Or(message, "an error with no message"))
		}
	}
	runs := s.state.Load().runs
	if held, ok := runs.get(r.PathValue("id")); ok && req.Prompts > 0 {
		held.stub.Prompted(req.Prompts)
	}
	held, ok := runs.finish(r.PathValue("id"), ending)
	if !ok {
		return nil, gone(r.PathValue("id"))
	}
	return held.verdict(r), nil
}

func (s *Server) deleteRun(_ http.ResponseWriter, r *http.Request) (any, *refusal) {
	removed, final := s.state.Load().runs.remove(r.PathValue("id"))
	if removed == nil {
		return nil, gone(r.PathValue("id"))
	}
	return removed.judged(r, final.Verdict), nil
}
