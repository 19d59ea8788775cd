package cassettes

import (
	"bytes"
	"encoding/base64"
	"iter"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A credential is a value that its place marks as private.
type credential struct {
	where, kind, value string
}

const (
	kindCredential = "credential"
	kindIdentity   = "account id" // scrubbed, but grants no access
	kindCookie     = "cookie"     // mostly a load balancer's
	kindSession    = "session cookie"
)

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// bareName makes api-key, api_key and apiKey the same.
func bareName(name string) string { return separators.Replace(strings.ToLower(name)) }

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// nameKind says what a header or query parameter holds, or "" if nothing private.
func nameKind(name string) string {
	name = bareName(name)
	switch {
	case contains(name, "idempotency", "ratelimit", "pagetoken", "nexttoken", "continuation", "websocket", "publickey", "cachekey", "surrogate", "partition"):
		return ""
	case hasSuffix(name, "key", "token", "secret", "password", "passwd", "signature", "credential", "credentials", "auth", "authorization", "jwt", "assertion") || name == "sig":
		return kindCredential
	case contains(name, "organization", "organisation", "project", "account", "tenant", "workspace") || hasSuffix(name, "orgid", "keyid", "clientid"):
		return kindIdentity
	}
	return ""
}

// queryKind is nameKind, plus the key of Azure Functions and OAuth redirects.
func queryKind(name string) string {
	if name == "code" {
		return kindCredential
	}
	return nameKind(name)
}

var sigV4Part = regexp.MustCompile(`(?:Credential|Signature)=([^/,\s]+)`)

// headerCredentials appends the bare values in h, without schemes or attributes.
func headerCredentials(found []credential, side string, h http.Header) []credential {
	for name, values := range h {
		if name == "Content-Type" || name == "Accept" { // the commonest by far
			continue
		}
		add := func(kind, value string) {
			found = append(found, credential{side + " header " + name, kind, value})
		}
		kind := nameKind(name)
		for _, value := range values {
			scheme, token, _ := strings.Cut(strings.TrimSpace(value), " ")
			token = strings.TrimSpace(token)
			switch {
			case strings.EqualFold(name, "Cookie"), strings.EqualFold(name, "Set-Cookie"):
				for pair := range strings.SplitSeq(value, ";") {
					key, content, _ := strings.Cut(pair, "=")
					if key = bareName(key); contains(key, "session", "auth", "token", "jwt") && !contains(key, "csrf", "xsrf") {
						add(kindSession, strings.Trim(content, `" `))
					} else {
						add(kindCookie, strings.Trim(content, `" `))
					}
					if strings.EqualFold(name, "Set-Cookie") {
						break // attributes follow
					}
				}
			case kind == "" && !strings.EqualFold(scheme, "Bearer"):
			case strings.HasPrefix(scheme, "AWS4-"):
				parts := sigV4Part.FindAllStringSubmatch(token, -1)
				for i, part := range parts {
					if i == 0 {
						add("AWS signature", part[1])
					} else {
						add(kindIdentity, part[1]) // one made with a dummy key looks as real
					}
				}
			case strings.EqualFold(scheme, "Basic"):
				plain, err := base64.StdEncoding.DecodeString(token)
				if user, password, ok := strings.Cut(string(plain), ":"); ok && err == nil {
					add(kindIdentity, token)
					add(kindCredential, user)
					token = password
				}
				add(kindCredential, token)
			case token != "" && kind != kindIdentity:
				add(kindCredential, token)
			case kind != "":
				add(kind, strings.TrimSpace(value))
			}
		}
	}
	return found
}

// splitURL parts a URL around its user info and query without parsing it, so
// that a malformed one is handled too and the rest stays byte for byte.
func splitURL(raw string) (scheme, user, rest, query string) {
	rest, query, _ = strings.Cut(raw, "?")
	if i := strings.Index(rest, "//"); i >= 0 {
		scheme, rest = rest[:i+2], rest[i+2:]
		host, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(host, '@'); at >= 0 {
			user, rest = rest[:at], rest[at+1:]
		}
	}
	return scheme, user, rest, query
}

// unescape leaves "+" alone, which in a key is more often itself than a space.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func urlCredentials(found []credential, raw string) []credential {
	_, user, _, query := splitURL(raw)
	if user != "" {
		for part := range strings.SplitSeq(user, ":") {
			found = append(found, credential{"URL user info", kindCredential, unescape(part)})
		}
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			if kind := queryKind(unescape(name)); kind != "" {
				found = append(found, credential{"URL parameter " + name, kind, unescape(value)})
			}
		}
	}
	return found
}

// isTokenExchange reports whether a request trades one credential for another,
// by OAuth or AWS STS. Fields such as "code" are private only there.
func isTokenExchange(r *Request) bool {
	_, _, path, _ := splitURL(r.URL)
	if path = strings.ToLower(path); hasSuffix(path, "token", "/credentials") || contains(path, "/oauth", "/security-credentials/") || strings.HasPrefix(path, "sts.") {
		return true
	}
	if len(r.Body) > 32<<10 {
		return false
	}
	if isForm(r.Body) {
		return contains(string(r.Body), "grant_type=", "client_secret=", "Action=AssumeRole")
	}
	if !bytes.Contains(r.Body, []byte(`"grant`)) {
		return false
	}
	var top map[string]jsontext.Value
	return json.Unmarshal(r.Body, &top, lenientJSON) == nil && (top["grant_type"] != nil || top["grantType"] != nil)
}

// fieldKind says what a body's field holds, or "" if nothing private.
func fieldKind(name string, exchange bool) string {
	switch name = bareName(name); name {
	case "accesstoken", "refreshtoken", "idtoken", "clientsecret", "clientassertion", "subjecttoken",
		"apikey", "xapikey", "authorization", "authorizationtoken", "secretaccesskey", "sessiontoken":
		return kindCredential
	case "code", "codeverifier", "devicecode":
		if exchange {
			return kindCredential
		}
	}
	if exchange {
		return nameKind(name)
	}
	return ""
}

// A namedValue is the place of a field's value, still escaped, in a body.
type namedValue struct {
	name       []byte
	start, end int
}

var (
	formStart = regexp.MustCompile(`^[\w.%-]+=`)
	formField = regexp.MustCompile(`([^&=]+)=([^&\s]+)`)
	xmlField  = regexp.MustCompile(`<(\w+)>\s*([^<\s]+)\s*</`)
)

func isForm(body []byte) bool {
	return len(body) > 0 && body[0] != '{' && formStart.Match(body[:min(len(body), 64)])
}

// namedValues yields the text fields of a form, of XML, or of JSON at any depth
// and within any framing.
func namedValues(body []byte) iter.Seq[namedValue] {
	return func(yield func(namedValue) bool) {
		if form := isForm(body); form || bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
			pattern := xmlField
			if form {
				pattern = formField
			}
			for _, m := range pattern.FindAllSubmatchIndex(body, -1) {
				if !yield(namedValue{body[m[2]:m[3]], m[4], m[5]}) {
					return
				}
			}
			return
		}
		for at := 0; at < len(body); {
			colon := bytes.IndexByte(body[at:], ':')
			if colon < 0 {
				return
			}
			before := bytes.TrimRight(body[at:at+colon], " ")
			at = len(body) - len(bytes.TrimLeft(body[at+colon+1:], " \t\r\n"))
			name, quoted := bytes.CutSuffix(before, []byte(`"`))
			if !quoted || at == len(body) || body[at] != '"' {
				continue
			}
			end := at + 1
			for ; end < len(body) && body[end] != '"' && body[end] >= ' '; end++ {
				if body[end] == '\\' {
					end++
				}
			}
			end = min(end, len(body))
			if !yield(namedValue{name[bytes.LastIndexByte(name, '"')+1:], at + 1, end}) {
				return
			}
			at = end
		}
	}
}
