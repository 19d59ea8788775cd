// Package server is the standalone server behind `steptwo serve`: one shared
// stub, any number of isolated runs, and the control API that manages them.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/toolserver"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

// The defaults of [Config].
const (
	DefaultMemory  = 6 << 20
	DefaultMaxRuns = 4096
	DefaultTimeout = 30 * time.Second
)

const (
	controlPrefix = "/_steptwo/"
	runPrefix     = "/_run/"
)

// Config says what a server plays, and to whom.
type Config struct {
	// Stub configures the shared stub, and gives runs their defaults. Its
	// Memory bounds the shared stub, and again the transcripts of all runs together.
	Stub engine.Config
	// ScenarioPaths and CassettePaths are files and folders to play, and to
	// read again when they change. No other file is ever read.
	ScenarioPaths, CassettePaths []string
	// Tools, if any, replace those of the scenarios in files.
	Tools []scenarios.Tool
	// MaxRuns is the most isolated runs that are kept.
	MaxRuns int

	// Exposed says that the listener is not on loopback. The control API then
	// needs a token, which is generated if Token is empty.
	Exposed bool
	Token   string
	// AllowOrigins are the web origins that may use the server, or "*".
	// AllowHosts are further names by which it may be reached.
	AllowOrigins, AllowHosts []string

	// Log gets a line for each request, unless Quiet is set, and news of files.
	Log   io.Writer
	Quiet bool
	// Timeout is how long a client may take to send a request or accept a
	// write. A sixth of it is allowed for a pause in a large body, and for draining.
	// A run that has had no request for this long is idle.
	Timeout time.Duration
}

// A Server is an http.Handler. It is safe for concurrent use.
type Server struct {
	config  Config
	guard   *guard
	log     *logger
	control *http.ServeMux
	bodies  *semaphore.Weighted

	// mu guards the library, and keeps a reload apart from a reset.
	mu      sync.Mutex
	library *library
	state   atomic.Pointer[state]
	// version changes with all that the page shows.
	version atomic.Int64
	started time.Time
}

// state is all that a reset forgets.
type state struct {
	shared *engine.Engine
	model  http.Handler
	runs   *registry
	// reset is when it replaced another, or zero.
	reset time.Time
	// used is when the shared stub last had a request, in Unix nanoseconds.
	used atomic.Int64
}

// New reads the files and returns a server. Call Close when done with it.
func New(config Config) (*Server, error) {
	config.Stub.Memory = cmp.Or(config.Stub.Memory, DefaultMemory)
	config.MaxRuns, config.Timeout = cmp.Or(config.MaxRuns, DefaultMaxRuns), cmp.Or(config.Timeout, DefaultTimeout)
	if config.Exposed && config.Token == "" {
		config.Token = rand.Text()
	}
	if config.Exposed {
		// Its clients are on other machines, or outside its container, and have other folders.
		config.Stub.Values = values.Merged(map[string]string{values.Cwd: "", values.Home: ""}, config.Stub.Values)
	}
	s := &Server{bodies: semaphore.NewWeighted(bodyBudget), started: time.Now()}
	var err error
	if s.guard, err = newGuard(config); err != nil {
		return nil, err
	}
	if s.library, err = openLibrary(config); err != nil {
		return nil, err
	}
	config.Stub.Optional = config.Stub.Optional || s.library.hasFolder()
	s.config = config
	if _, err := s.reset(); err != nil {
		return nil, err
	}
	s.version.Store(time.Now().UnixNano())
	s.control, s.log = s.routes(), newLogger(config.Log)
	for _, line := range s.library.passedOver {
		s.log.printf("%s", line)
	}
	return s, nil
}

// Token returns what the control API demands, or "" if it is open.
func (s *Server) Token() string { return s.config.Token }

// reset starts afresh, and returns the state that it replaced.
func (s *Server) reset() (old *state, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	config := s.config.Stub
	config.Scenarios, config.Cassettes = s.library.contents()
	config.Shared, config.SpareTools, config.IdleTools = true, true, len(s.config.Tools) > 0
	fresh := &state{runs: newRegistry(s.config)}
	if old := s.state.Load(); old != nil {
		fresh.reset, config.Succeeds = time.Now(), old.shared
	}
	config.OnExchange = func(exchange stub.Exchange) {
		fresh.used.Store(time.Now().UnixNano())
		s.version.Add(1)
		s.logExchange("", &exchange)
	}
	if fresh.shared, err = engine.New(config); err != nil {
		return nil, err
	}
	fresh.model = child.StandIn(toolserver.Beside(fresh.shared))
	return s.state.Swap(fresh), nil
}

// close ends the replies that are waiting.
func (st *state) close() {
	st.shared.Close()
	for _, held := range st.runs.list() {
		held.stub.Close()
	}
}

// ServeHTTP answers a model's API, a run's, or the control API.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := s.guard.admit(w, r); refusal != nil {
		s.refuse(w, r, refusal)
		return
	}
	if isPreflight(r) {
		answerPreflight(w, r)
		return
	}
	controls := strings.HasPrefix(r.URL.Path, controlPrefix) || r.URL.Path == strings.TrimSuffix(controlPrefix, "/")
	if controls && !s.guard.authorize(w, r) {
		s.refuse(w, r, errNoToken)
		return
	}
	if weightOf(r) > smallBody {
		// net/http looks at the original's body to decide what is left of it.
		r = new(*r)
		release, err := s.admitBody(w, r)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer release()
	}
	switch {
	case controls:
		s.control.ServeHTTP(w, r)
	case strings.HasPrefix(r.URL.Path, runPrefix):
		s.serveRun(w, r)
	default:
		s.state.Load().model.ServeHTTP(w, r)
	}
}

func (s *Server) serveRun(w http.ResponseWriter, r *http.Request) {
	id, rest, _ := strings.Cut(r.URL.Path[len(runPrefix):], "/")
	found := s.state.Load().runs.use(id)
	if found == nil {
		s.refuse(w, r, gone(id))
		return
	}
	inner, u := *r, *r.URL
	u.Path, u.RawPath, inner.URL = "/"+rest, "", &u
	found.model.ServeHTTP(w, &inner)
}

// Serve answers on a listener and follows the files until ctx ends. It then
// gives the requests under way a short time to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	timeout := s.config.Timeout
	web := &http.Server{
		Handler: s, ReadTimeout: timeout, IdleTimeout: 4 * timeout, MaxHeaderBytes: maxHeaderSize,
		ErrorLog: log.New(s.log, "", 0),
	}
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { s.watch(ctx) })
	background.Go(func() {
		<-ctx.Done()
		draining, cancel := context.WithTimeout(context.Background(), timeout/6)
		defer cancel()
		if web.Shutdown(draining) != nil {
			_ = web.Close()
		}
	})
	err := web.Serve(impatientListener{listener, timeout})
	stop()
	background.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Close ends waiting replies and writes the rest of the log. Verdicts can
// still be read.
func (s *Server) Close() {
	s.state.Load().close()
	s.log.close()
}
