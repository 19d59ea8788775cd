package proxy

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// ForSandbox returns a relay for clients that have a sandbox's base URLs and
// named dummy keys. The real keys come from config.Env, and the clients never hold them.
func ForSandbox(config Config) (http.Handler, error) {
	rt, err := newRouter(config, 0)
	p := &Proxy{config: config, router: rt}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		rt.unsandbox(r)
		if missing := rt.restoreKeys(r); missing != "" && config.Upstream == "" {
			p.fail(w, http.StatusBadRequest, errors.New("recording needs the provider's key: set "+missing+" before the tests start"))
			return
		}
		p.relay(w, r)
	}), err
}

// unsandbox turns the prefix of a guest's path into that of its variable.
func (rt router) unsandbox(r *http.Request) {
	for service := range provider.Services {
		rest, ok := strings.CutPrefix(r.URL.Path, "/"+string(service.Provider.Name)+"/")
		if !ok || !service.Guest {
			continue
		}
		set := slices.IndexFunc(service.URLs, func(v provider.Variable) bool { return rt.bases[v.Name] != nil })
		r.URL.Path, r.URL.RawPath = viaPrefix+service.URLs[max(set, 0)].Name+"/"+rest, ""
		return
	}
}

// restoreKeys replaces each dummy with the user's key, and takes out those that
// stand for none. If that leaves no key, it returns a variable that was wanted.
func (rt router) restoreKeys(r *http.Request) (missing string) {
	query := r.URL.Query()
	for _, fields := range []map[string][]string{r.Header, query} {
		for field, values := range fields {
			scheme, name, ok := strings.Cut(values[0], child.NamedKey())
			if !ok || scheme != "" && !strings.EqualFold(scheme, "Bearer ") {
				continue
			}
			if key := rt.key(name); key != "" {
				fields[field] = []string{scheme + key}
			} else if delete(fields, field); missing == "" || name < missing {
				missing = name
			}
		}
	}
	if strings.Contains(r.URL.RawQuery, child.DummyKey) {
		r.URL.RawQuery = query.Encode()
	}
	// Ollama's clients may send a key that the server does not want.
	if slices.Collect(secret.KeysOf(r)) != nil || ownerOf(r) == wire.ProviderOllama {
		return ""
	}
	return missing
}

// key returns what a client would have sent in place of a variable's dummy. Only
// a provider's key can be asked for, and not any variable.
func (rt router) key(name string) string {
	for service := range provider.Services {
		if !slices.Contains(service.Keys, name) {
			continue
		}
		key := rt.env.Get(name)
		// Google's variables are names for one key, of which a client reads the first that is set.
		for _, other := range service.Keys {
			if strings.HasSuffix(name, "_API_KEY") && strings.HasSuffix(other, "_API_KEY") {
				key = cmp.Or(key, rt.env.Get(other))
			}
		}
		return strings.TrimSpace(key)
	}
	return ""
}
