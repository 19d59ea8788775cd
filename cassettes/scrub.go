package cassettes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "REDACTED"

// A Redaction names more to remove from URLs, headers and bodies. It adds to
// the built-in scrubbing, which cannot be turned off. Set any of the first
// three fields.
type Redaction struct {
	Text    string         // this text, also when it is URL- or JSON-escaped
	Pattern *regexp.Regexp // its matches, or their first group if it has one
	Name    string         // the value of this header, query parameter or body field, and its echoes
	With    string         // the replacement, taken literally; "REDACTED" if empty
}

// Scrubbed returns a copy of the interaction as [Cassette.Save] would write it
// in a cassette of its own.
func (in Interaction) Scrubbed(redact ...Redaction) Interaction {
	s := newScrubber(redact)
	s.learn(&in)
	return s.scrub(in)
}

// Scrubbed returns a copy of the cassette as [Cassette.Save] would write it: a
// credential in any interaction is removed from all of them.
func (c *Cassette) Scrubbed(redact ...Redaction) *Cassette {
	s, clean := c.scrubber(redact), *c
	clean.Interactions = make([]Interaction, len(c.Interactions))
	for i, in := range c.Interactions {
		clean.Interactions[i] = s.scrub(in)
	}
	return &clean
}

// A scrubber first learns the private values of a run from their places, and
// then removes them wherever they stand.
type scrubber struct {
	redactions []Redaction
	// Values are indexed by how they begin, so that one pass finds any of them:
	// SigV4 brings a new one with every request.
	known  map[uint64][]knownValue
	starts [1 << 10]uint64 // a bit for each first two bytes
}

type knownValue struct{ text, with string }

const shortestEcho = 8

func newScrubber(redact []Redaction) *scrubber {
	return &scrubber{redactions: redact, known: map[uint64][]knownValue{}}
}

// spellings lists the ways in which a value is written inside other text.
func spellings(value string) []string {
	quoted, _ := jsontext.AppendQuote(nil, value)
	inJSON := string(quoted[1 : len(quoted)-1])
	forHTML := strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`)
	list := []string{value, url.QueryEscape(value), url.PathEscape(value), inJSON, forHTML.Replace(inJSON),
		strings.ReplaceAll(inJSON, "/", `\/`), strings.ReplaceAll(inJSON, "=", `\u003d`), strings.ReplaceAll(inJSON, "+", `\u002B`)}
	slices.Sort(list)
	return slices.Compact(list)
}

// remember notes a value, unless it is so plain that its echoes would be
// ordinary text, as with the dummy keys "test" and "ollama".
func (s *scrubber) remember(value, with string) {
	plainWord := len(value) < 12 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	dummy := len(value) < 14 && isPlaceholder(value) && !strings.ContainsAny(value, "0123456789")
	if len(value) < shortestEcho || plainWord || dummy || value == with {
		return
	}
	for _, text := range spellings(value) {
		head := binary.LittleEndian.Uint64([]byte(text[:shortestEcho]))
		if !slices.ContainsFunc(s.known[head], func(k knownValue) bool { return k.text == text }) {
			s.known[head] = append(s.known[head], knownValue{text, with})
			s.starts[uint16(head)>>6] |= 1 << (head & 63)
		}
	}
}

// named returns the replacement that the user gave for a name, or "".
func (s *scrubber) named(name string) string {
	for _, r := range s.redactions {
		if r.Name != "" && strings.EqualFold(r.Name, name) {
			return cmp.Or(r.With, redacted)
		}
	}
	return ""
}

var cookieID = regexp.MustCompile(`^[\w-]*\d[\w-]*$`)

func (s *scrubber) learn(in *Interaction) {
	for _, c := range placedCredentials(in) {
		// Short cookies are settings, such as a time zone, that prompts hold too.
		if c.kind != kindCookie || len(c.value) >= 20 || cookieID.MatchString(c.value) {
			s.remember(c.value, redacted)
		}
	}
	for i, h := range []http.Header{in.Request.Header, in.Response.Header} {
		for name, values := range h {
			for _, value := range values {
				if with := s.named(name); with != "" {
					s.remember(value, with)
				} else if i == 0 && !keepsHeader(name) && looksRandom(value) && !isSlug([]byte(value)) && !strings.EqualFold(name, "Host") {
					s.remember(value, redacted) // a gateway's key can have any name
				}
			}
		}
	}
	_, _, _, query := splitURL(in.Request.URL)
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); s.named(name) != "" {
			s.remember(unescape(value), s.named(name))
		}
	}
	exchange := isTokenExchange(&in.Request)
	for _, text := range [][]byte{[]byte(in.Request.URL), in.Request.Body, in.Response.Body} {
		for _, e := range slices.Concat(s.fieldEdits(text, exchange), patternEdits(text, accountPatterns)) {
			value := string(text[e.start:e.end])
			s.remember(value, e.with)
			s.remember(unescape(value), e.with)
			if plain, err := jsontext.AppendUnquote(nil, `"`+value+`"`); err == nil {
				s.remember(string(plain), e.with)
			}
		}
	}
}

// learnEnvironment notes the keys that a tool's output may hold though no
// header ever does, such as AWS's secret key or another provider's.
func (s *scrubber) learnEnvironment(env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		named := hasSuffix(strings.ToUpper(name), "_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_TOKEN_BEDROCK")
		if named && looksReal(credential{value: value}) && !isSlug([]byte(value)) {
			s.remember(value, redacted)
		}
	}
}

// keepsHeader is the allow-list: what replay, retries and support requests need.
func keepsHeader(name string) bool {
	switch name = strings.ToLower(name); name {
	case "accept", "content-type", "location", "retry-after", "retry-after-ms", "x-should-retry",
		"anthropic-version", "anthropic-beta", "openai-beta", "openai-version", "x-stainless-retry-count",
		"request-id", "x-request-id", "apim-request-id", "x-amzn-requestid", "x-amzn-errortype", "x-amzn-errormessage",
		"x-goog-upload-command", "x-goog-upload-status", "x-goog-upload-url":
		return true
	}
	return nameKind(name) == "" && slices.ContainsFunc([]string{"x-ratelimit-", "anthropic-ratelimit-", "x-amzn-bedrock-"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// scrub returns a copy that shares no memory with in.
func (s *scrubber) scrub(in Interaction) Interaction {
	req, res := &in.Request, &in.Response
	exchange := isTokenExchange(req)
	req.URL = s.scrubURL(req.URL)
	req.Header, res.Header = s.scrubHeader(req.Header), s.scrubHeader(res.Header)
	req.Body = s.scrubBody(req.Body, nil, exchange)

	var ends []int
	if res.chunksCover() {
		end := 0
		for _, c := range res.Chunks {
			end += c.Size
			ends = append(ends, end)
		}
	}
	res.Body = s.scrubBody(res.Body, ends, exchange)
	old := res.Chunks
	res.Chunks = nil
	var next Chunk
	start := 0
	for i, end := range ends {
		next.After += old[i].After // an emptied chunk passes its delay on
		if next.Size = end - start; next.Size > 0 {
			res.Chunks = append(res.Chunks, next)
			next, start = Chunk{}, end
		}
	}
	return in
}

func (s *scrubber) scrubHeader(h http.Header) http.Header {
	out := http.Header{}
	for name, values := range h {
		if !keepsHeader(name) {
			continue
		}
		for _, value := range values {
			if strings.Contains(value, "://") || strings.EqualFold(name, "Location") {
				value = s.scrubURL(value)
			} else {
				value = s.scrubText(value)
			}
			out.Add(name, cmp.Or(s.named(name), value))
		}
	}
	return out
}

var urlProject = regexp.MustCompile(`(/v\d\w*/projects/)[^/:]+`)

func (s *scrubber) scrubURL(raw string) string {
	raw, _, _ = strings.Cut(raw, "#")
	scheme, _, rest, query := splitURL(raw)
	rest = urlProject.ReplaceAllString(rest, "${1}"+redacted)
	if query == "" {
		return s.scrubText(scheme + rest)
	}
	parameters := strings.Split(query, "&")
	for i, pair := range parameters {
		if name, _, ok := strings.Cut(pair, "="); ok && (queryKind(unescape(name)) != "" || s.named(name) != "") {
			parameters[i] = name + "=" + cmp.Or(s.named(name), redacted)
		}
	}
	return s.scrubText(scheme + rest + "?" + strings.Join(parameters, "&"))
}

func (s *scrubber) scrubText(text string) string {
	return string(applyEdits([]byte(text), ordered(s.textEdits([]byte(text))), nil))
}

// fieldEdits replaces the values of a body's private fields.
func (s *scrubber) fieldEdits(body []byte, exchange bool) (edits []edit) {
	for f := range namedValues(body) {
		with := s.named(string(f.name))
		if with == "" {
			if !exchange && f.end-f.start < 16 || fieldKind(string(f.name), exchange) == "" {
				continue
			}
			if with = redacted; bytes.HasPrefix(body[f.start:f.end], []byte("Bearer ")) {
				f.start += len("Bearer ")
			}
			if !exchange && bytes.ContainsRune(body[f.start:f.end], ' ') && !bytes.HasPrefix(body[f.start:], []byte("Basic ")) {
				continue // prose, such as a parameter's description
			}
		}
		edits = append(edits, edit{f.start, f.end, with})
	}
	return edits
}

// Each built-in pattern begins with a literal, which keeps the search fast.
var (
	accountPatterns = []Redaction{
		{Pattern: regexp.MustCompile(`arn(?::|%3[Aa])aws[\w-]*(?::|%3[Aa])[\w-]+(?::|%3[Aa])[\w-]*(?::|%3[Aa])(\d{12})`), With: "000000000000"},
		{Pattern: regexp.MustCompile(`projects(?:\\?/|%2[Ff])([\w.:-]+)(?:\\?/|%2[Ff])(?:locations|serviceAccounts)\b`)},
	}
	keyPatterns = []Redaction{
		{Pattern: privateKey},
		{Pattern: regexp.MustCompile(`X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)=([\w%/+=.@-]+)`)},
		{Pattern: regexp.MustCompile(`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}`)},
	}
)

func patternEdits(text []byte, redactions []Redaction) (edits []edit) {
	for _, r := range redactions {
		with := cmp.Or(r.With, redacted)
		if r.Pattern != nil {
			for _, m := range r.Pattern.FindAllSubmatchIndex(text, -1) {
				if len(m) > 2 && m[2] >= 0 {
					m = m[2:]
				}
				edits = append(edits, edit{m[0], m[1], with})
			}
		}
		if r.Text == "" {
			continue
		}
		for _, spelling := range spellings(r.Text) {
			for at := 0; ; {
				i := bytes.Index(text[at:], []byte(spelling))
				if i < 0 {
					break
				}
				edits = append(edits, edit{at + i, at + i + len(spelling), with})
				at += i + len(spelling)
			}
		}
	}
	return edits
}

// textEdits finds what is private in any text: known values, and key shapes.
func (s *scrubber) textEdits(text []byte) []edit {
	edits := slices.Concat(patternEdits(text, s.redactions), patternEdits(text, accountPatterns), patternEdits(text, keyPatterns))
	for key := range shapedKeys(text) {
		edits = append(edits, edit{key.start, key.end, redacted})
	}
	for i := 0; len(s.known) > 0 && i+shortestEcho <= len(text); i++ {
		head := binary.LittleEndian.Uint64(text[i:])
		if s.starts[uint16(head)>>6]&(1<<(head&63)) == 0 {
			continue
		}
		for _, k := range s.known[head] {
			end := i + len(k.text)
			if end <= len(text) && string(text[i:end]) == k.text && !insideNumber(text, i, end) {
				edits = append(edits, edit{i, end, k.with})
			}
		}
	}
	return edits
}

// insideNumber reports whether a span of digits is, or is part of, a JSON
// number, which a replacement would make invalid.
func insideNumber(text []byte, start, end int) bool {
	if len(bytes.Trim(text[start:end], "0123456789")) > 0 {
		return false
	}
	before := bytes.TrimRight(text[max(start-32, 0):start], "0123456789.- ")
	return bytes.HasSuffix(before, []byte(`":`)) || bytes.HasSuffix(before, []byte(",")) || bytes.HasSuffix(before, []byte("["))
}
