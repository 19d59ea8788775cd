package secret

import (
	"bytes"
	"regexp"
	"strings"
)

// bearer adds the token that follows the word Bearer, and returns its end.
func (s *scan) bearer(at int) int {
	start := skipAny(s.text, at, " ")
	end := skip(s.text, start, &inToken)
	token := strings.TrimRight(string(s.text[start:end]), ".")
	if start == at || len(token) < shortestKnown || noise(token) < 2 && !IsGenerated(token) || IsPlaceholder(token) ||
		strings.Contains(strings.TrimRight(token, "="), "=") {
		return at
	}
	s.add(start, start+len(token), Credential, LooksReal(token))
	return end
}

var schemeWord = regexp.MustCompile(`^(?i:bearer|basic|token|bot|key|api-?key|negotiate|ntlm|sso-key|ssws) +`)

// scheme handles a value such as "Basic dXNlcg==", and reports whether it was one.
func (s *scan) scheme(a *assignment) bool {
	size := ahead(schemeWord, " ", s.text, a.start)
	if size == 0 || a.link >= adjacency && !a.quoted {
		return false
	}
	token := *a
	if token.start += size; !a.quoted && !token.readBare(s.text, token.start) || token.start >= token.end {
		return true
	}
	value := token.value(s.text)
	if key.admits(value) && !isSyntax(value) && !strings.ContainsAny(strings.TrimRight(value, "="), " =") && (noise(value) > 0 || strings.ContainsAny(value, "-0123456789")) {
		s.found = append(s.found, Match{Start: token.start, End: token.end, Kind: Credential, Sure: LooksReal(value), Value: value})
	}
	return true
}

var (
	cookiePair = regexp.MustCompile(`^(?:; ?)?([\w.-]+)=([\w%+/=.:~|!*@$-]*)`)
	// sessionCookie matches the names of cookies that sign a user in.
	sessionCookie = regexp.MustCompile(`(?i)sess|auth|token|jwt|sid$`)
)

// cookies adds the values in a Cookie or Set-Cookie line that may be sessions.
func (s *scan) cookies(a *assignment) {
	for a.end = a.start; ; {
		m := cookiePair.FindSubmatchIndex(s.text[a.end:min(len(s.text), a.end+longestValue)])
		if m == nil {
			return
		}
		name, value := s.text[a.end+m[2]:a.end+m[3]], string(s.text[a.end+m[4]:a.end+m[5]])
		if doubtful.admits(value) || sessionCookie.Match(name) && key.admits(value) {
			s.add(a.end+m[4], a.end+m[5], Cookie, false)
		}
		a.end += m[1]
	}
}

var userAndPassword = regexp.MustCompile(`^[ =]['"]?[\w.@-]+:([^\s'"\\]+)`)

// userFlag adds the password of curl's -u user:password.
func (s *scan) userFlag(start, end int) {
	line := s.text[max(0, start-300):start]
	if !bytes.Contains(line, []byte("curl ")) || !bytes.HasSuffix(line, []byte(" ")) {
		return
	}
	if m := userAndPassword.FindSubmatchIndex(s.text[end:min(len(s.text), end+300)]); m != nil {
		if value := string(s.text[end+m[2] : end+m[3]]); password.admits(value) && !isSyntax(value) {
			s.add(end+m[2], end+m[3], Password, LooksReal(value))
		}
	}
}

var (
	// userInfo takes any symbol in a password, as people do not escape them.
	userInfo = regexp.MustCompile(`^([^\s/:@"\\?#]*)(?::([^\s"\\]*))?@(?:[\w.-]+|\[[\da-f:]+\]|\$\{?\w+\}?)(?:[:/?\s"'\x60,;)<\\]|$)`)
	portOnly = regexp.MustCompile(`^\d*[/?#,')]`)
	// webhook matches the URLs whose path is all that a sender needs.
	webhook = regexp.MustCompile(`^(?:hooks\.slack\.com/\w+/\w+/\w+/|discord(?:app)?\.com/api/webhooks/\d+/|api\.telegram\.org/(?:file/)?bot\d+:)([\w-]{16,})`)
)

// urlAt looks at the URL whose "://" is at an offset. Its parameters are
// assignments like any other.
func (s *scan) urlAt(at int) {
	if !hasPrefix(s.text[at:], "://") {
		return
	}
	at += len("://")
	rest := s.text[at:min(len(s.text), at+512)]
	if end := bytes.IndexAny(rest, " \n\""); end >= 0 {
		rest = rest[:end]
	}
	if end := bytes.Index(rest, []byte("://")); end >= 0 {
		rest = rest[:end]
	}
	if m := webhook.FindSubmatchIndex(rest); m != nil && !IsPlaceholder(string(rest[m[2]:m[3]])) {
		s.add(at+m[2], at+m[3], "webhook secret", LooksReal(string(rest[m[2]:m[3]])))
	}
	if !bytes.Contains(rest, []byte("@")) {
		return
	}
	m := userInfo.FindSubmatchIndex(rest)
	if m == nil || m[4] >= 0 && portOnly.Match(rest[m[4]:m[5]]) && (m[4] == m[5] || isDigit(rest[m[4]])) {
		return
	}
	if user := string(rest[m[2]:m[3]]); doubtful.admits(user) && (m[4] < 0 || !IsGenerated(string(rest[m[4]:m[5]]))) {
		s.add(at+m[2], at+m[3], Credential, false) // a token in the user's place
	}
	if m[4] < m[5] {
		if value := string(percentEscapes.decode(rest[m[4]:m[5]])); !IsPlaceholder(value) && !isSyntax(value) {
			s.found = append(s.found, Match{Start: at + m[4], End: at + m[5], Kind: Password, Sure: LooksReal(value), Value: value})
		}
	}
}

var (
	stringField = regexp.MustCompile(`^[\s,{]*"([\w-]+)"\s*:\s*"([^"\\]*)(?:\\.[^"\\]*)*"`)
	urlPiece    = regexp.MustCompile(`[/=]([\w%+.~-]{16,}=*)`)
)

// toolServer looks at the "headers" or the URL of an MCP server. Its key can
// have any name there, or be a part of the path.
func (s *scan) toolServer(start, end int) {
	text := s.text
	at := skipAny(text, end+len(`":`), " \t\r\n")
	if !hasPrefix(text[end:], `":`) || byteAt(text, start-1) != '"' || at == len(text) {
		return
	}
	around := text[max(0, start-300):min(len(text), end+600)]
	if !bytes.Contains(around, []byte(`"mcp`)) && !bytes.Contains(around, []byte(`"server_label"`)) {
		return
	}
	if text[start] != 'h' {
		address := text[at:stringEnd(text, at+1)]
		_, path, _ := bytes.Cut(address, []byte("."))
		if text[start] == 'u' && !bytes.Contains(address, []byte("mcp")) && !bytes.Contains(address, []byte("/sse")) {
			return // a link in a result nearby
		}
		at += len(address) - len(path)
		for _, m := range urlPiece.FindAllSubmatchIndex(path, -1) {
			if value := string(path[m[2]:m[3]]); doubtful.admits(value) {
				s.add(at+m[2], at+m[3], Credential, false)
			}
		}
		return
	}
	for {
		m := stringField.FindSubmatchIndex(text[at:min(len(text), at+longestValue)])
		if m == nil {
			return
		}
		if CouldBeKey(string(text[at+m[2]:at+m[3]]), string(stringEscapes.decode(text[at+m[4]:at+m[1]-1]))) {
			s.add(at+m[4], at+m[1]-1, Credential, false)
		}
		at += m[1]
	}
}

// labelling matches the names of headers that identify something and grant nothing.
var labelling = regexp.MustCompile(`(?i)id$|host|origin|referer|agent|accept|content|match|etag|trace|span|baggage|request|session|conversation|thread|idempot|version|beta|sha256|md5|date|organi[sz]ation|project|account|tenant|workspace`)

// CouldBeKey reports whether a header of an unknown name may hold a key, as a
// gateway's or a tool server's may: its value is generated, and is no id.
func CouldBeKey(name, value string) bool {
	return doubtful.admits(value) && !strings.ContainsAny(value, `"`) && !labelling.MatchString(name)
}
