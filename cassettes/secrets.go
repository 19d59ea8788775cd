package cassettes

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
)

// A Secret says where a cassette holds a credential. It never has the value.
type Secret struct {
	Index int    // of the interaction
	Where string // such as "request header Authorization" or "response body"
	Kind  string // such as "Anthropic API key", or just "credential"
}

// Secrets lists the places that hold what looks like a working credential.
// Placeholders do not count, nor do things that grant no access, such as
// organisation ids and load balancers' cookies, though [Cassette.Save] removes
// those too.
func (c *Cassette) Secrets() []Secret {
	var secrets []Secret
	for i := range c.Interactions {
		var found []Secret
		for _, cred := range exposed(&c.Interactions[i]) {
			found = append(found, Secret{i, cred.where, cred.kind})
		}
		slices.SortFunc(found, func(a, b Secret) int {
			return cmp.Or(strings.Compare(a.Where, b.Where), strings.Compare(a.Kind, b.Kind))
		})
		secrets = append(secrets, slices.Compact(found)...)
	}
	return secrets
}

// exposed lists an interaction's working credentials.
func exposed(in *Interaction) (found []credential) {
	for _, c := range placedCredentials(in) {
		// A segment of a path may as well be a tenant's id.
		if c.kind != kindIdentity && c.kind != kindCookie && c.where != inPath && looksReal(c) {
			found = append(found, credential{where: c.where, kind: issuer(c)})
		}
	}
	add := func(where string, matches []secret.Match) {
		for _, m := range matches {
			if m.Sure && !slices.ContainsFunc(found, func(c credential) bool { return strings.HasPrefix(c.where, where) }) {
				found = append(found, credential{where: where, kind: m.Kind})
			}
		}
	}
	add("URL", secret.Find([]byte(in.Request.URL)))
	exchange := isTokenExchange(&in.Request)
	message := func(side string, h http.Header, body []byte) {
		for name, values := range h {
			for _, value := range values {
				if len(value) < 20 { // as most are, and no key is
					continue
				}
				if matches := secret.Find([]byte(value)); len(matches) > 0 && !contains(name, "Cookie") {
					add(side+" header "+name, matches)
				}
			}
		}
		for _, m := range secret.Find(body) {
			if m.Sure {
				found = append(found, credential{where: side + " body", kind: m.Kind})
			}
		}
		if !exchange {
			return
		}
		for f := range namedValues(body) {
			if exchangedKind(string(f.name)) == kindCredential && secret.LooksReal(unescape(string(body[f.start:f.end]))) {
				add(side+" body", []secret.Match{{Kind: kindCredential, Sure: true}})
			}
		}
	}
	message("request", in.Request.Header, in.Request.Body)
	message("response", in.Response.Header, in.Response.Body)
	return found
}

func looksReal(c credential) bool {
	if c.kind == kindSigV4 {
		return len(secret.Find([]byte(c.value))) > 0 && !strings.Contains(c.value, "EXAMPLE")
	}
	return secret.LooksReal(c.value)
}

// issuer names a credential by its shape, if it has one.
func issuer(c credential) string {
	if shaped := secret.Find([]byte(c.value)); len(shaped) > 0 && c.kind == kindCredential {
		return shaped[0].Kind
	}
	return c.kind
}
