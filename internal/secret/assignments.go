package secret

import (
	"bytes"
	"regexp"
	"strings"
)

// A link is the way in which a text gives a name its value.
type link int

const (
	equals    link = iota // NAME=value, as in a shell, a URL or a call
	spaced                // name = value, as in code and INI files
	colon                 // name: value
	flag                  // --name value
	element               // <name>value</name>
	adjacency             // "name", "value" and name value
	sentence              // the name is value
)

// An assignment is a name and the place of its value.
type assignment struct {
	name       string
	class      class
	link       link
	inURL      bool
	quoted     bool
	start, end int
}

// name looks at a word that holds a stem, and returns the end of what it has read.
func (s *scan) name(start, end int) (read int) {
	text := s.text
	switch word := text[start:end]; string(word) {
	case "Bearer", "bearer", "BEARER":
		return s.bearer(end)
	case "--user":
		s.userFlag(start, end)
		return end
	case "headers", "server_url", "url":
		s.toolServer(start, end)
		return end
	case "KEY", "KEY-----":
		if bytes.HasSuffix(text[:start], []byte("PRIVATE ")) {
			return s.pemAt(start + len("KEY"))
		}
	default:
		// Most fields with a stem hold a number, as input_tokens does.
		if hasPrefix(text[end:], `":`) && !isAny(byteAt(text, skipAny(text, end+2, " ")), "\"'") || !namesSecret(word) {
			return end
		}
	}
	a := assignment{name: string(text[start:end])}
	if a.class = classOf(a.name); a.class == innocent || !a.findValue(text, start, end) {
		return end
	}
	if a.class == cookie {
		s.cookies(&a)
		return a.end
	}
	if s.scheme(&a) {
		return end
	}
	kind, ok := a.judge(text, start)
	if !ok {
		return end
	}
	value := a.value(text)
	sure := a.class >= key && a.link < adjacency && LooksReal(value) && !isWordy(value) && (a.quoted || a.exported() || skip(text, a.start, &inToken) >= a.end)
	s.found = append(s.found, Match{Start: a.start, End: a.end, Kind: kind, Sure: sure, Value: value})
	return a.end
}

// namesSecret is a quick test that turns away most of the words that share a
// stem, such as "created" and "input_tokens".
func namesSecret(word []byte) bool {
	var room [longestName]byte
	for i, c := range word {
		room[i] = c | 0x20
	}
	lower := room[:len(word)]
	for i := range lower {
		rest := lower[i:]
		switch rest[0] {
		case 'k', 'j':
			if hasPrefix(rest, "key") || hasPrefix(rest, "jwt") {
				return true
			}
		case 't':
			if hasPrefix(rest, "token") && !hasPrefix(rest, "tokens") || hasPrefix(word[i:], "TokenS") {
				return true
			}
		case 'a', 'c':
			if hasPrefix(rest, "auth") || hasPrefix(rest, "cred") || hasPrefix(rest, "cookie") {
				return true
			}
		case 's':
			if hasPrefix(rest, "secret") || hasPrefix(rest, "sig") || hasPrefix(rest, "salt") {
				return true
			}
		case 'p':
			if hasPrefix(rest, "pass") || hasPrefix(rest, "pw") || string(rest) == "pat" {
				return true
			}
		}
	}
	return false
}

var (
	// valueField follows the name in {"name": "DB_PASS", "value": …}, and in its YAML and XML forms.
	valueField = regexp.MustCompile(`^["']?,?\s+(?:\d+[\t:|→] *)?["']?[vV]alue["']? ?[:=] ?|^["'],["'][vV]alue["']: ?`)
	// typed follows the name in `apiKey: string = "…"` and `apiKey string = "…"`.
	typed = regexp.MustCompile(`^:? &?(?:str|string|String) = `)
	// nextLine is where YAML puts a block's text.
	nextLine = regexp.MustCompile(`^[|>][+-]?\r?\n +`)
	// nextPair ends a value in a form or a connection string.
	nextPair = regexp.MustCompile(`[&;,](?:amp;)?[A-Za-z_][A-Za-z_-]+(?:=|$)`)
)

// ahead returns the size of what a pattern matches at an offset. Looking for a
// text that each match holds saves most runs of the pattern.
func ahead(pattern *regexp.Regexp, holds string, text []byte, at int) int {
	if text = text[at:min(len(text), at+48)]; !bytes.Contains(text, []byte(holds)) {
		return 0
	}
	return len(pattern.Find(text))
}

// findValue reads from the end of the name to the end of its value.
func (a *assignment) findValue(text []byte, nameStart, nameEnd int) bool {
	before := byteAt(text, nameStart-1)
	closed := skipAny(text, nameEnd, "\"'`*")
	if closed > nameEnd && byteAt(text, closed) == ']' {
		closed++
	}
	at := skipAny(text, closed, " \t")
	c, next := byteAt(text, at), byteAt(text, at+1)
	quotedName, inCode := byteAt(text, nameEnd) == '"', false
	switch field, kind := ahead(valueField, "alue", text, nameEnd), ahead(typed, " = ", text, nameEnd); {
	case field > 0:
		a.link, at, quotedName = colon, nameEnd+field, text[nameEnd+field-2] == '"' || text[nameEnd+field-3] == '"'
	case kind > 0:
		a.link, at = spaced, nameEnd+kind
	case c == '=' && next == '>', (c == ':' || c == '?') && next == '=':
		a.link, at = spaced, skipAny(text, at+2, " \t")
	case c == '=' && at == nameEnd:
		a.link, at = equals, at+1
		inCode = hasAnySuffix(text[:nameStart], "this.", "self.", "process.env.")
		a.inURL = hasAnySuffix(text[:nameStart], "?", "&", "&amp;")
	case c == '=' && next != '=':
		a.link, at = spaced, skipAny(text, at+1, " \t")
	case c == ':' && next != ':':
		if at++; hasPrefix(text[at:], "** ") { // Markdown
			at += 2
		}
		inCode = isAny(before, "{,") && next != ' ' // minified
		a.link, at = colon, skipAny(text, at, " \t")
		at += ahead(nextLine, "\n ", text, at)
	case c == '>' && at == nameEnd && (before == '<' || before == ':'):
		a.link, a.start = element, skipAny(text, at+1, " \t\r\n")
		for a.end = a.start; byteAt(text, a.end) > ' ' && !isAny(text[a.end], `<"`); {
			a.end++
		}
		return hasPrefix(text[skipAny(text, a.end, " \t\r\n"):], "</")
	case c == ',' && closed == nameEnd+1 && before == text[nameEnd]:
		a.link, at, quotedName = adjacency, skipAny(text, at+1, " "), true
	case at == nameEnd || closed > nameEnd:
		return false
	case strings.HasPrefix(a.name, "--") && c != '-':
		a.link = flag
	case hasPrefix(text[at:], "is ") || hasPrefix(text[at:], "is: "):
		a.link, at = sentence, skipAny(text, at+len("is"), ": *")
	default:
		a.link = adjacency
	}
	if a.link == spaced && isAny(byteAt(text, at), "rbfu") && isAny(byteAt(text, at+1), `"'`) { // Python's prefixes
		at++
	}
	if isAny(byteAt(text, at), "\"'`") {
		return a.readQuoted(text, at, quotedName)
	}
	// In JSON and in code, a bare value is a number or a variable.
	return !quotedName && !inCode && a.readBare(text, at)
}

// These bound the search for a value's end. Session tokens take some kilobytes.
const (
	longestPassword = 256
	longestValue    = 16 << 10
)

var inEscapedToken = alnumAnd("-_+/.~%")

func (a *assignment) readQuoted(text []byte, at int, quotedName bool) bool {
	quote := text[at]
	if quote == '"' && !quotedName && closesString(text, at) {
		return false
	}
	a.quoted, a.start = true, at+1
	text = text[:min(len(text), at+longestValue)]
	if quote == '"' {
		a.end = stringEnd(text, a.start)
		return true
	}
	for a.end = a.start; a.end < len(text) && text[a.end] != quote && text[a.end] != '\n'; a.end++ {
		if closesString(text, a.end) {
			break
		}
	}
	a.end = escapeAround(text, a.end)
	return true
}

func (a *assignment) readBare(text []byte, at int) bool {
	// Minified code has no spaces, and only a token is longer than a password.
	a.start, a.end = at, at
	limit := skip(text[:min(len(text), at+longestValue)], at, &inEscapedToken) + longestPassword
	for byteAt(text, a.end) > ' ' && a.end < limit && !closesString(text, a.end) && !hasPrefix(text[a.end:], ellipsis) {
		if a.inURL && isAny(text[a.end], "&#\"'<>`)") {
			break
		}
		a.end++
	}
	value, trailing := text[at:a.end], "\"'`,;:.)]}\\*"
	if a.exported() {
		trailing = "\"'`,;\\"
	} else if i := bytes.IndexAny(value, "&;,"); i >= 0 && a.link == equals {
		if pair := nextPair.FindIndex(value[i:]); pair != nil {
			value = value[:i+pair[0]]
		}
	}
	a.end = escapeAround(text, at+len(bytes.TrimRight(value, trailing)))
	return a.end > a.start
}

// exported reports whether the assignment is written as a shell or a .env file has it.
func (a *assignment) exported() bool {
	return a.link == equals && !a.inURL && a.name == strings.ToUpper(a.name)
}

// closesString reports whether the byte at an offset is a double quote that
// ends a JSON string, going by what follows it. No value may run past one.
func closesString(text []byte, at int) bool {
	if text[at] != '"' {
		return false
	}
	at = skipAny(text, at+1, " \t\r")
	if !isAny(byteAt(text, at), ",:]}\n\x00") {
		return false
	}
	for end := min(len(text), at+64); at < end && !isAny(text[at], "\"\n\x00"); at++ {
		if !isAny(text[at], ",:[]{} \t\r0123456789.+-Etruefalsn") {
			return false
		}
	}
	return true
}

// value returns the value without its escapes.
func (a *assignment) value(text []byte) string {
	value := text[a.start:a.end]
	switch {
	case a.inURL:
		value = percentEscapes.decode(value)
	case a.quoted && text[a.start-1] == '"':
		value = stringEscapes.decode(value)
	}
	return string(value)
}

// judge says whether the value is a secret, and of which kind.
func (a *assignment) judge(text []byte, nameStart int) (kind string, ok bool) {
	value, c := a.value(text), a.class
	switch {
	case c == signature:
		return Signature, a.link == equals && !a.quoted && (a.inURL || a.name == "Signature") && len(value) >= 16 && noise(value) >= 3
	case a.name == "PASS" && a.link != equals: // a test's outcome
		return "", false
	case c == bareKey:
		context := bytes.ToLower(text[max(0, nameStart-80):nameStart])
		context = context[bytes.LastIndexByte(context, '}')+1:]
		if !a.inURL && !containsAny(string(context), "authentication", `"auth"`, "auth:", "credential") && !bytes.HasSuffix(context, []byte("api ")) {
			return "", false
		}
		c = doubtful
	case c == doubtful && a.link == equals && byteAt(text, nameStart-1) == ';' && strings.EqualFold(a.name, "pwd"):
		c = password // of an ODBC connection string
	}
	switch {
	case a.link >= adjacency && noise(value) == 0, !c.admits(value), isSyntax(value), repeatsName(a.name, value), !a.quoted && !a.inURL && a.link != element && a.isCode(text, value):
		return "", false
	case !a.quoted && !a.exported() && (c == doubtful || a.link >= adjacency && c != password) && skip(text, a.start, &inToken) < a.end && !a.inURL:
		return "", false // so weak a hint needs the characters of a token
	case a.link == spaced && c == key && a.name != strings.ToUpper(a.name) && isConstant(strings.ToUpper(value)) && isWordy(value):
		return "", false // code that names a field, as in accountKey = "service_account"
	case a.link >= adjacency:
		// Only the value can tell "the password is hunter22" from "the password is wrong".
		chosen := c == password && len(value) >= 6 && strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
		return c.kind(), IsGenerated(value) && noise(value) >= 4 && (c >= key || !uuid.MatchString(value)) ||
			chosen && (noise(value) >= 3 || a.link == sentence && noise(value) > 0)
	}
	return c.kind(), true
}

// repeatsName reports whether a value only spells its name again, as in
// CLIENT_SECRET = "clientSecret".
func repeatsName(name, value string) bool {
	if len(value) > 2*len(name) {
		return false
	}
	return strings.HasSuffix(strings.Join(words(name), ""), strings.Join(words(value), "")) && isWordy(value)
}

var (
	// reference matches key, self.api_key, $this->token and *cfg.Token at the start of a value.
	reference = regexp.MustCompile(`^(?:[&*!@$:(]|\[\])?[A-Za-z_][\w$]*(?:(?:\??\.#?|::|->)[A-Za-z_$][\w$]*)*[!?]?`)
	// arguments matches what follows one in getKey(…), os.environ[…] and Option<String>.
	arguments = regexp.MustCompile(`^[(\[<{),](?:["'/]|[\w"'$&*.,:=+?/()\[\]<>{}-]*$)`)
)

// isCode reports whether an unquoted value is an expression, a type or the
// first word of a sentence, rather than a literal.
func (a *assignment) isCode(text []byte, value string) bool {
	if isAny(value[0], "{[(<") && noise(value) < 4 || isAny(value[0], "{[(/") && a.link == spaced && !inToken[value[1]] || value[0] > '~' {
		return true
	}
	head := reference.FindString(value)
	if rest := value[len(head):]; head == "" {
		return false
	} else if rest != "" {
		if a.exported() {
			return isWordy(head) && isAny(rest[0], "([") && isAny(text[a.end-1], ")]") && arguments.MatchString(rest)
		}
		return arguments.MatchString(rest) && (isWordy(head) || a.link == spaced || len(head) <= 2 && noise(value) < 6) ||
			isAny(rest[0], "([") && strings.Contains(head, ".") && (isWordy(head) || a.link == spaced)
	}
	last := value[strings.LastIndexAny(value, ".:>")+1:]
	numbered := strings.ContainsAny(last, "0123456789!")
	switch {
	case !isWordy(value) && (len(value) >= 12 || noise(value) >= 3):
		return false
	case last != value && (!numbered || len(words(last)) > 1):
		return true
	case a.exported() || a.link == flag && a.class == password:
		return false
	case isAny(byteAt(text, a.end), ",);") && a.link != equals:
		return !numbered || len(words(value)) > 1
	case numbered:
		return false
	}
	// A plain word is a literal where it ends a line of YAML or of a properties file.
	rest := skipAny(text, a.end, " \t\r")
	endsLine := isAny(byteAt(text, rest), "\n#\x00") || closesString(text, rest) || a.link == equals && isAny(text[a.end], ";&")
	return !endsLine || a.link == spaced || len(value) < 6 || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") != "" || classOf(value) != innocent
}
