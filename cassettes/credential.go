package cassettes

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
)

// A credential is a value that its place marks as private.
type credential struct {
	where, kind, value string
}

const (
	kindCredential = secret.Credential
	kindCookie     = secret.Cookie // mostly a load balancer's
	kindSession    = "session cookie"
	kindSigV4      = "AWS signature"
	// kindIdentity grants no access. It is removed from URLs, headers and
	// errors, and never from what the loop or the model said.
	kindIdentity = "account name"
)

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// bareName makes api-key, api_key and apiKey the same.
func bareName(name string) string { return separators.Replace(strings.ToLower(name)) }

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

// sigV4Key matches the key's id. A signature made with a dummy key looks as real as any.
var sigV4Key = regexp.MustCompile(`Credential=([^/,\s]+)`)

// placedCredentials lists the values that headers and the URL mark as private.
func placedCredentials(in *Interaction) []credential {
	found := urlCredentials(nil, &in.Request)
	found = headerCredentials(found, "request", in.Request.Header)
	return headerCredentials(found, "response", in.Response.Header)
}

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
				if id := sigV4Key.FindStringSubmatch(token); id != nil {
					add(kindSigV4, id[1])
				}
			case strings.EqualFold(scheme, "Basic"):
				plain, err := base64.StdEncoding.DecodeString(token)
				if user, password, ok := strings.Cut(string(plain), ":"); ok && err == nil {
					found = userCredentials(found, side+" header "+name, user, password)
					continue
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

// userCredentials appends a password, and the user's name if that is a token.
func userCredentials(found []credential, where, user, password string) []credential {
	if password == "" || secret.IsGenerated(user) {
		found = append(found, credential{where, kindCredential, user})
	}
	return append(found, credential{where, kindCredential, password})
}

var apiVersion = regexp.MustCompile(`^v\d\w{0,8}$`)

// pathTokens returns the segments of a path in which a gateway takes its key.
// They are generated, as are the ids of files and responses, but those follow
// both the API's version and their collection's name.
func pathTokens(method, address string) (tokens []string) {
	segments := strings.Split(address, "/")
	version := slices.IndexFunc(segments, apiVersion.MatchString)
	for i := 1; i < len(segments)-1; i++ {
		before := strings.ToLower(segments[i-1])
		member := i > 1 && hasSuffix(before, "s", "model") && !hasSuffix(before, "keys", "tokens", "secrets")
		if (i < version || method == http.MethodPost && !member) && secret.IsGenerated(segments[i]) {
			tokens = append(tokens, segments[i])
		}
	}
	return tokens
}

const inPath = "URL path"

func urlCredentials(found []credential, req *Request) []credential {
	_, userInfo, address, query := splitURL(req.URL)
	if userInfo != "" {
		user, password, _ := strings.Cut(userInfo, ":")
		found = userCredentials(found, "URL user info", unescape(user), unescape(password))
	}
	for _, token := range pathTokens(req.Method, address) {
		found = append(found, credential{inPath, kindCredential, unescape(token)})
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
	var top map[string]json.RawMessage
	return json.Unmarshal(r.Body, &top) == nil && (top["grant_type"] != nil || top["grantType"] != nil)
}

// exchangedKind says what a field of a token exchange holds, or "" if nothing private.
func exchangedKind(name string) string {
	if slices.Contains([]string{"code", "codeverifier", "devicecode"}, bareName(name)) {
		return kindCredential
	}
	return nameKind(name)
}
