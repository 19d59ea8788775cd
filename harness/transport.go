package harness

import (
	"io"
	"net"
	"net/http"

	"github.com/steptwo/steptwo/internal/proxy"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/socket"
)

func (r *Run) serve() (url string, stop func(), _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: transport{r}, ReadHeaderTimeout: DefaultTimeout}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() {
		// The server closes the listener only if Serve has begun.
		_, _ = server.Close(), listener.Close()
	}, nil
}

func (r *Run) serveProxy() (url string, stop func(), _ error) {
	relay, err := proxy.Start(proxy.Config{
		Transport: transport{r}, Upstream: r.upstream, Env: r.environment,
		OnError: func(err error) {
			finding := rules.NotRecorded.Finding(0, "a request was not relayed: %v", err)
			finding.Fix = "check the provider's address, which harness.Upstream sets"
			// Once requests get through, a failure is the recording's to judge.
			if r.Verdict().Requests == 0 {
				r.blame(finding)
			}
		},
	})
	if err != nil {
		return "", nil, err
	}
	return relay.URL, relay.Close, nil
}

// A transport hands requests to a run, and tells the watchdog of them.
type transport struct{ *Run }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.dog.refusal(); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		t.dog.stopIfRetrying()
		return nil, err
	}
	if s := socket.For(req); s != nil && t.recording == nil {
		return s.Open(req, t, t.engine.Closed())
	}
	t.dog.expect()
	defer t.dog.waiting.Add(-1)
	resp, err := t.backend.RoundTrip(req)
	if err == nil && resp.ContentLength < 0 {
		resp.Body = watchedBody{resp.Body, &t.dog}
	}
	return resp, err
}

// redirect sends a request to the run's upstream, in place of its own host.
func (t transport) redirect(req *http.Request) (*http.Response, error) {
	moved, err := proxy.Redirect(req, t.upstream)
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	return t.RoundTrip(moved)
}

func (t transport) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := t.dog.refusal(); err != nil {
		// SDKs do not retry a 400.
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if s := socket.For(req); s != nil {
		// A loop that only holds a socket open is not waiting for a reply.
		s.Serve(w, req, t, t.engine.Closed())
		return
	}
	t.dog.expect()
	defer t.dog.waiting.Add(-1)
	t.engine.ServeHTTP(watchedWriter{w, &t.dog}, req)
}

// A watchedBody and a watchedWriter tell a slow stream from a stalled one.
type watchedBody struct {
	io.ReadCloser
	dog *watchdog
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.dog.waiting.Add(1)
	defer b.dog.waiting.Add(-1)
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.dog.markActive()
	}
	return n, err
}

type watchedWriter struct {
	http.ResponseWriter
	dog *watchdog
}

func (w watchedWriter) FlushError() error {
	w.dog.markActive()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
