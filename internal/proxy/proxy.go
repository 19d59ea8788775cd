// Package proxy relays a loop's requests from loopback to their provider,
// through a transport that may record them.
package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"

	"github.com/steptwo/steptwo/internal/child"
)

// Config says where a [Proxy] listens and relays.
type Config struct {
	// Addr is a loopback HOST:PORT. The default is any free port.
	Addr string
	// Transport carries each request, once it has its real URL.
	Transport http.RoundTripper
	// Upstream is the base URL that gets every request. Without it, each goes
	// to the base URL that Env gives for its API, or else to the API's owner,
	// unless its key may be someone else's.
	Upstream string
	// Env is the user's environment.
	Env child.Env
	// OnError, if set, is told of each request that was refused or got no
	// answer. The error holds no credential. Calls may be concurrent.
	OnError func(error)
}

// A Proxy is a running relay.
type Proxy struct {
	// URL is the base URL, as in "http://127.0.0.1:4000".
	URL    string
	config Config
	router router
	server *http.Server
}

// Start listens and serves until [Proxy.Close].
func Start(config Config) (*Proxy, error) {
	listener, err := listen(config.Addr)
	if err != nil {
		return nil, err
	}
	p := &Proxy{URL: "http://" + listener.Addr().String(), config: config}
	if p.router, err = newRouter(config, listener.Addr().(*net.TCPAddr).Port); err != nil {
		listener.Close()
		return nil, err
	}
	p.server = &http.Server{Handler: http.HandlerFunc(p.relay), ErrorLog: silent()}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// silent keeps net/http from logging errors, which may hold URLs with keys.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }

func listen(addr string) (net.Listener, error) {
	if addr == "" {
		addr = ":0"
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: want HOST:PORT", addr)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("cannot listen on %s: real keys pass through the proxy, so it listens on loopback only", addr)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Env returns the user's environment, with SDKs pointed at the proxy.
func (p *Proxy) Env() child.Env { return p.router.environment(p.URL) }

// Close stops at once, and cuts off any reply under way.
func (p *Proxy) Close() { _ = p.server.Close() }

func (p *Proxy) relay(w http.ResponseWriter, r *http.Request) {
	if isForeign(r) {
		p.fail(w, http.StatusForbidden, errors.New("refused a request whose Host or Origin is not this machine"))
		return
	}
	target, err := p.router.resolve(r)
	if err != nil {
		p.fail(w, http.StatusBadRequest, err)
		return
	}
	user := target.User
	target.User = nil
	relay := httputil.ReverseProxy{
		Transport: p.config.Transport, FlushInterval: -1, ErrorLog: silent(),
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL, pr.Out.Host = target, ""
			if user != nil {
				password, _ := user.Password()
				pr.Out.SetBasicAuth(user.Username(), password)
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, context.Canceled) {
				return
			}
			p.fail(w, http.StatusBadGateway, fmt.Errorf("no answer from %s: %s", target.Host, cause(err)))
		},
	}
	relay.ServeHTTP(w, r)
}

// cause says why a request failed, without the URL or the upstream's own bytes,
// which net/http quotes.
func cause(err error) string {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	text, _, _ := strings.Cut(err.Error(), `"`)
	return strings.TrimRight(text, ": ")
}

// isForeign reports whether a request comes from a web page, or through a name
// that someone else has pointed at this machine.
func isForeign(r *http.Request) bool {
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return true
	}
	if r.Header.Get("Origin") == "" {
		return r.Header.Get("Sec-Fetch-Site") == "cross-site"
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err != nil || !isLoopback(origin.Hostname())
}

func (p *Proxy) fail(w http.ResponseWriter, status int, err error) {
	if p.config.OnError != nil {
		p.config.OnError(err)
	}
	Refuse(w, status, err)
}

// Refuse answers in a shape from which every provider's SDK takes the message.
func Refuse(w http.ResponseWriter, status int, err error) {
	message := "steptwo: " + err.Error()
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"message": message, "error": map[string]string{"type": "steptwo_error", "message": message}})
}
