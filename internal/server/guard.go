package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A guard decides who may use the server. Transcripts hold prompts, and any
// web page that the user opens can send requests to loopback.
type guard struct {
	exposed        bool
	origins, hosts []string
	// token is a digest, so that comparing takes the same time for any guess.
	token []byte
}

func newGuard(config Config) (*guard, error) {
	g := &guard{exposed: config.Exposed}
	for _, origin := range config.AllowOrigins {
		origin = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(origin)), "/")
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || u.Scheme+"://"+u.Host != origin) {
			return nil, fmt.Errorf("%q is not an origin: want one like http://localhost:5173, or *", origin)
		}
		g.origins = append(g.origins, origin)
	}
	for _, host := range config.AllowHosts {
		g.hosts = append(g.hosts, hostname(strings.TrimSpace(host)))
	}
	if config.Token != "" {
		g.token = digest(config.Token)
	}
	return g, nil
}

func digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

// IsLoopback reports whether only this machine can reach a listener's address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// knowsHost reports whether a name is one that no stranger's DNS can point here.
func (g *guard) knowsHost(host string) bool {
	name := hostname(host)
	if _, err := netip.ParseAddr(name); err == nil || slices.Contains(g.hosts, name) {
		return true
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	// Containers and clusters find each other by names like these.
	private := last == name || last == "internal" || last == "local"
	return last == "localhost" || name == "" || name == "host.docker.internal" || g.exposed && private
}

// admit returns why a request is turned away, or nil. It sets the headers that
// an allowed origin needs.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) *refusal {
	if !g.knowsHost(r.Host) {
		return refusalf(http.StatusForbidden, "the server is not known by the name %q; allow it with --allow-host", hostname(r.Host))
	}
	origin := strings.ToLower(first(r.Header["Origin"]))
	switch site := first(r.Header["Sec-Fetch-Site"]); {
	case origin == "":
		// Following a link to the page shows it to the user alone.
		link := r.Method == http.MethodGet && r.URL.Path == controlPrefix && r.Header.Get("Sec-Fetch-Dest") == "document"
		if site != "" && site != "same-origin" && site != "none" && !link {
			return refusalf(http.StatusForbidden, "requests from other web sites are refused")
		}
	case site == "same-origin" || origin == "http://"+strings.ToLower(r.Host):
	case slices.Contains(g.origins, origin) || slices.Contains(g.origins, "*"):
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		header.Set("Access-Control-Expose-Headers", "*")
		header.Set("Vary", "Origin")
	default:
		return refusalf(http.StatusForbidden, "requests from the origin %q are refused; allow it with --allow-origin", origin)
	}
	return nil
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}

func answerPreflight(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Allow-Private-Network", "true")
	header.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}

var errNoToken = refusalf(http.StatusUnauthorized, "this needs the server's token: send `Authorization: Bearer TOKEN`, or open %s#token=TOKEN", controlPrefix)

// authorize reports whether a request to the control API may go ahead. The
// page itself is empty, and fetches what it shows with the token.
func (g *guard) authorize(w http.ResponseWriter, r *http.Request) bool {
	if g.token == nil || r.URL.Path == controlPrefix+"health" || strings.HasPrefix(controlPrefix, r.URL.Path) {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(digest(token), g.token) == 1 {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	return false
}
