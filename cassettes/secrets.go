package cassettes

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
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
			if cred.kind == kindIdentity || cred.kind == kindCookie || !looksReal(cred) {
				continue
			}
			for key := range shapedKeys([]byte(cred.value)) {
				cred.kind = cmp.Or(key.kind, cred.kind)
			}
			found = append(found, Secret{i, cred.where, cred.kind})
		}
		slices.SortFunc(found, func(a, b Secret) int {
			return cmp.Or(strings.Compare(a.Where, b.Where), strings.Compare(a.Kind, b.Kind))
		})
		secrets = append(secrets, slices.Compact(found)...)
	}
	return secrets
}

func looksReal(c credential) bool {
	if c.kind == kindPrivateKey {
		return true
	}
	isKeyID := len(c.value) == 20 && (strings.HasPrefix(c.value, "AKIA") || strings.HasPrefix(c.value, "ASIA"))
	return (isKeyID || looksRandom(c.value)) && !isPlaceholder(c.value)
}

const kindPrivateKey = "private key"

// placedCredentials lists the values that headers and the URL mark as private.
func placedCredentials(in *Interaction) []credential {
	found := urlCredentials(nil, in.Request.URL)
	found = headerCredentials(found, "request", in.Request.Header)
	return headerCredentials(found, "response", in.Response.Header)
}

// exposed lists every candidate, by place and by shape.
func exposed(in *Interaction) []credential {
	found := placedCredentials(in)
	byShape := func(text []byte, side, part, name string) {
		for key := range shapedKeys(text) {
			if !key.harmless {
				found = append(found, credential{side + part + name, key.kind, string(text[key.start:key.end])})
			}
		}
	}
	if len(found) == 0 {
		byShape([]byte(in.Request.URL), "URL", "", "")
	}
	exchange := isTokenExchange(&in.Request)
	message := func(side string, h http.Header, body []byte) {
		for name, values := range h {
			for _, value := range values {
				byShape([]byte(value), side, " header ", name)
			}
		}
		byShape(body, side, " body", "")
		// Searching from a rare letter is many times faster than from a dash.
		if bytes.Contains(body, []byte("VATE KEY-----")) && privateKey.Match(body) {
			found = append(found, credential{side + " body", kindPrivateKey, ""})
		}
		if !exchange {
			return
		}
		for f := range namedValues(body) {
			if kind := fieldKind(string(f.name), true); kind != "" {
				found = append(found, credential{side + " body", kind, unescape(string(body[f.start:f.end]))})
			}
		}
	}
	message("request", in.Request.Header, in.Request.Body)
	message("response", in.Response.Header, in.Response.Body)
	return found
}
