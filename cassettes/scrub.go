package cassettes

import (
	"cmp"
	"hash/maphash"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/secret"
)

const redacted = secret.Placeholder

// A Redaction names more to remove from URLs, headers and bodies. It adds to
// the built-in scrubbing, which cannot be turned off. Set any of the first
// three fields.
type Redaction struct {
	Text    string         // this text, also when it is escaped or in base64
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

// Removed counts the different values that were kept out of a recording, by
// kind, such as "password" or "Anthropic API key".
type Removed map[string]int

// String lists the counts, as in "1 GitHub token, 2 passwords".
func (r Removed) String() string {
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(r)) {
		text := strconv.Itoa(r[kind]) + " " + kind
		if r[kind] != 1 {
			text += "s"
		}
		counts = append(counts, text)
	}
	return cmp.Or(strings.Join(counts, ", "), "nothing")
}

// kindRedaction is the kind of what a [Redaction] names.
const kindRedaction = "redacted value"

// A scrubber first learns the private values of a run from their places, and
// then removes them wherever they stand. Its memory is bounded.
type scrubber struct {
	redactions []Redaction
	known      *secret.Scrubber
	// Each request repeats the history, so a value is counted once, by its hash.
	counted map[uint64]bool
	removed Removed
}

func newScrubber(redact []Redaction) *scrubber {
	s := &scrubber{redactions: redact, known: &secret.Scrubber{}, counted: map[uint64]bool{}, removed: Removed{}}
	for _, r := range redact {
		s.known.Remember(secret.Known{Value: r.Text, Kind: kindRedaction, With: r.With, Pinned: true})
	}
	return s
}

const mostCounted = 100_000

var countSeed = maphash.MakeSeed()

func (s *scrubber) count(kind, value string) {
	if hash := maphash.String(countSeed, value); !s.counted[hash] && len(s.counted) < mostCounted && !secret.IsPlaceholder(value) {
		s.counted[hash] = true
		s.removed[kind]++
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

func (s *scrubber) learn(in *Interaction) {
	remember := func(value, kind, with string) { s.known.Remember(secret.Known{Value: value, Kind: kind, With: with}) }
	for _, c := range placedCredentials(in) {
		// Other cookies are settings, such as a time zone, that prompts hold too.
		if c.kind != kindIdentity && (c.kind != kindCookie || secret.IsGenerated(c.value)) {
			remember(c.value, issuer(c), "")
		}
	}
	for i, h := range []http.Header{in.Request.Header, in.Response.Header} {
		for name, values := range h {
			for _, value := range values {
				if with := s.named(name); with != "" {
					remember(value, kindRedaction, with)
				} else if i == 0 && !keepsHeader(name) && !strings.EqualFold(name, "Cookie") && secret.CouldBeKey(name, value) {
					remember(value, kindCredential, "")
				}
			}
		}
	}
	_, _, _, query := splitURL(in.Request.URL)
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); s.named(name) != "" {
			remember(unescape(value), kindRedaction, s.named(name))
		}
	}
	exchange := isTokenExchange(&in.Request)
	for _, body := range [][]byte{in.Request.Body, in.Response.Body} {
		text, frames := unframed(body)
		for _, m := range slices.Concat(s.fieldMatches(text, exchange), searchBody(text, len(frames) > 0, secret.Find)) {
			if m.Kind != kindIdentity {
				remember(m.Value, m.Kind, m.With)
			}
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
	placed := placedCredentials(&in)
	for _, c := range placed {
		if c.kind != kindIdentity && c.kind != kindCookie {
			s.count(issuer(c), c.value)
		}
	}
	req.URL = s.scrubURL(req.Method, req.URL)
	req.Header, res.Header = s.scrubHeader(req.Header), s.scrubHeader(res.Header)
	req.Body = s.scrubBody(req.Body, nil, exchange, s.find)

	find := s.find
	if res.Status >= 400 { // an error may name the account, and holds no turn
		find = func(text []byte) []secret.Match { return append(s.find(text), accountNames(text, placed)...) }
	}
	res.edit(func(ends []int) []byte { return s.scrubBody(res.Body, ends, exchange, find) })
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
				value = s.scrubURL(http.MethodGet, value)
			} else {
				value = s.scrubText(value)
			}
			out.Add(name, cmp.Or(s.named(name), value))
		}
	}
	return out
}

var urlProject = regexp.MustCompile(`(/v\d\w*/projects/)[^/:]+`)

func (s *scrubber) scrubURL(method, raw string) string {
	raw, _, _ = strings.Cut(raw, "#")
	scheme, _, rest, query := splitURL(raw)
	for _, token := range pathTokens(method, rest) {
		rest = strings.Replace(rest, "/"+token+"/", "/"+redacted+"/", 1)
	}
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

// scrubText is for a URL or a header's value.
func (s *scrubber) scrubText(value string) string {
	text := []byte(value)
	return string(applyEdits(text, s.edits(append(s.find(text), accountNames(text, nil)...)), nil))
}

// find returns what is private in any text.
func (s *scrubber) find(text []byte) []secret.Match {
	var found []secret.Match
	for _, r := range s.redactions {
		if r.Pattern != nil {
			found = append(found, patternMatches(text, r, kindRedaction)...)
		}
	}
	return append(found, s.known.Find(text)...)
}

// fieldMatches returns the values of the fields that the user named, and of a
// token exchange's private ones.
func (s *scrubber) fieldMatches(body []byte, exchange bool) (found []secret.Match) {
	if !exchange && !slices.ContainsFunc(s.redactions, func(r Redaction) bool { return r.Name != "" }) {
		return nil
	}
	for f := range namedValues(body) {
		m := secret.Match{Start: f.start, End: f.end, Kind: kindRedaction, With: s.named(string(f.name))}
		if m.With == "" {
			if m.Kind = exchangedKind(string(f.name)); !exchange || m.Kind == "" {
				continue
			}
		}
		if m.Value = string(body[f.start:f.end]); isForm(body) {
			m.Value = unescape(m.Value)
		} else if plain, err := jsontext.AppendUnquote(nil, `"`+m.Value+`"`); err == nil {
			m.Value = string(plain)
		}
		found = append(found, m)
	}
	return found
}

// Each pattern begins with a literal, which keeps the search fast.
var accountPatterns = []Redaction{
	{Pattern: regexp.MustCompile(`arn(?::|%3[Aa])aws[\w-]*(?::|%3[Aa])[\w-]+(?::|%3[Aa])[\w-]*(?::|%3[Aa])(\d{12})`), With: "000000000000"},
	{Pattern: regexp.MustCompile(`projects(?:\\?/|%2[Ff])([\w.:-]+)(?:\\?/|%2[Ff])(?:locations|serviceAccounts)(?:\\?/|%2[Ff])`)},
	{Pattern: regexp.MustCompile(`org[-_][A-Za-z0-9]{24,26}\b`)},
	{Pattern: regexp.MustCompile(`proj_[A-Za-z0-9]{24}\b`)},
}

// accountNames finds the ids of accounts and projects, by their forms and from
// the exchange's own headers.
func accountNames(text []byte, placed []credential) (found []secret.Match) {
	for _, r := range accountPatterns {
		found = append(found, patternMatches(text, r, kindIdentity)...)
	}
	for _, c := range placed {
		if c.kind == kindIdentity && secret.IsGenerated(c.value) {
			found = append(found, patternMatches(text, Redaction{Pattern: regexp.MustCompile(regexp.QuoteMeta(c.value))}, kindIdentity)...)
		}
	}
	return found
}

func patternMatches(text []byte, r Redaction, kind string) (found []secret.Match) {
	for _, m := range r.Pattern.FindAllSubmatchIndex(text, -1) {
		if len(m) > 2 && m[2] >= 0 {
			m = m[2:]
		}
		found = append(found, secret.Match{Start: m[0], End: m[1], Kind: kind, With: r.With, Value: string(text[m[0]:m[1]])})
	}
	return found
}
