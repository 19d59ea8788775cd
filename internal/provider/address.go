package provider

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Service is one address of a provider, as SDKs find it in the environment.
type Service struct {
	// Provider is set on registration.
	Provider *Provider
	// Home is where SDKs go by default, with {region} for the user's AWS region.
	// It is empty where only the user can know. Regional, if set, may give
	// another for a request's path.
	Home     string
	Regional func(path string) string
	// Version is the path under Home at which the API begins.
	Version string
	// Guest marks a service that speaks another provider's API at the same paths. Its
	// variables get the provider's name as a path prefix, to tell its requests apart.
	Guest bool
	// URLs lists the official SDK's variable first, and then those of LangChain,
	// LiteLLM and others.
	URLs []Variable
	// Keys name the variables that hold its credentials.
	Keys []string
}

// A Variable holds a base URL. Path is what its readers expect after the host.
type Variable struct{ Name, Path string }

// Services yields the services of every provider.
func Services(yield func(*Service) bool) {
	for _, p := range providers {
		for i := range p.Services {
			if !yield(&p.Services[i]) {
				return
			}
		}
	}
}

// At returns the provider behind a URL: its host where that is a real one, else
// the provider whose path it has, else the API's owner.
func At(u *url.URL, route api.Route, traits *api.Traits) wire.Provider {
	host, port, standIn := strings.ToLower(u.Hostname()), u.Port(), StandIn(u)
	for _, p := range providers {
		hosts := func(pattern string) bool { return matches(pattern, host) }
		if port != "" && p.Port == port || !standIn && slices.ContainsFunc(p.Hosts, hosts) {
			return p.Name
		}
	}
	if standIn && !secret.IsRedaction(host) {
		return cmp.Or(route.Provider, traits.Owner)
	}
	return generic.Name
}

// matches is for a pattern with at most one *. It runs for every request, where path.Match is too slow.
func matches(pattern, host string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(host, prefix)
	return ok && (rest == "" || wild) && strings.HasSuffix(rest, suffix)
}

// OfRecorded refines [At] for a recording. If the provider that was guessed lacks the
// model, some compatible host answered, unless the URL has the host of an API's owner.
func OfRecorded(u *url.URL, guessed wire.Provider, in wire.API, model string) wire.Provider {
	if p := Named(guessed); (StandIn(u) || !p.ownsAPI()) && p.lacks(in, strings.ToLower(model)) {
		return generic.Name
	}
	return guessed
}

func (p *Provider) ownsAPI() bool {
	return slices.ContainsFunc(all.Codecs(), func(codec api.Codec) bool { return codec.Traits().Owner == p.Name })
}

// StandIn reports whether a URL's host is this machine or a name kept for tests.
func StandIn(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	last := host[strings.LastIndexAny(host, ".:")+1:]
	if last == host || last == "localhost" || last == "test" || last == "invalid" {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// Signs identify a provider's SDK in a request that was sent to a local address.
type Signs struct {
	Headers []string
	// Query is a parameter's name. Prefix begins the path, and Within is anywhere in it.
	Query, Prefix, Within string
}

// Signed returns the provider whose signs a request has, or nil. A header outranks
// a path. A cloud outranks an API's owner, since Azure's clients are OpenAI's SDK too.
func Signed(u *url.URL, header http.Header) (best *Provider) {
	top := 0
	for _, p := range providers {
		signs, strength := p.Signs, 0
		switch {
		case slices.ContainsFunc(signs.Headers, func(name string) bool { return header.Get(name) != "" }), signs.Query != "" && u.Query().Has(signs.Query):
			strength = 2
		case signs.Prefix != "" && strings.HasPrefix(u.Path, signs.Prefix), signs.Within != "" && strings.Contains(u.Path, signs.Within):
			strength = 1
		}
		if strength > 0 && !p.ownsAPI() {
			strength += 2
		}
		if strength > top {
			best, top = p, strength
		}
	}
	return best
}
