package cassettes

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"iter"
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

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

var inWord = func() (set [256]bool) {
	for c := range set {
		set[c] = isAlnum(byte(c)) || c == '-' || c == '_'
	}
	return set
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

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
