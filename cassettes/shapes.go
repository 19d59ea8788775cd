package cassettes

import (
	"iter"
	"regexp"
	"strings"
)

// A shape is a form that gives a key away wherever it stands.
type shape struct {
	prefix, kind string
	min, max     int  // of the whole; a max of 0 is none
	harmless     bool // scrubbed, but no secret when alone
}

// shortestKey is the least min of the shapes.
const shortestKey = 20

// The first shape whose prefix fits decides.
var shapes = []shape{
	{prefix: "sk-ant-", kind: "Anthropic API key", min: 27},
	{prefix: "sk-or-", kind: "OpenRouter API key", min: 27},
	{prefix: "sk-", kind: "OpenAI-style API key", min: 23},
	{prefix: "AIza", kind: "Google API key", min: 39, max: 39},
	{prefix: "GOCSPX-", kind: "Google client secret", min: 30},
	{prefix: "ABSK", kind: "Bedrock API key", min: 100, max: 200},
	{prefix: "bedrock-api-key-", kind: "Bedrock API key", min: 40},
	{prefix: "gsk_", kind: "Groq API key", min: 40},
	{prefix: "xai-", kind: "xAI API key", min: 60},
	{prefix: "pplx-", kind: "Perplexity API key", min: 45},
	{prefix: "csk-", kind: "Cerebras API key", min: 40},
	{prefix: "nvapi-", kind: "NVIDIA API key", min: 50},
	{prefix: "hf_", kind: "Hugging Face token", min: 37, max: 43},
	{prefix: "r8_", kind: "Replicate token", min: 40, max: 40},
	{prefix: "tvly-", kind: "Tavily API key", min: 37},
	{prefix: "lsv2_", kind: "LangSmith API key", min: 40},
	{prefix: "ghp_", kind: "GitHub token", min: 40},
	{prefix: "gho_", kind: "GitHub token", min: 40},
	{prefix: "ghu_", kind: "GitHub token", min: 40},
	{prefix: "ghs_", kind: "GitHub token", min: 40},
	{prefix: "github_pat_", kind: "GitHub token", min: 50},
	{prefix: "glpat-", kind: "GitLab token", min: 26},
	{prefix: "xoxb-", kind: "Slack token", min: 40},
	{prefix: "xoxp-", kind: "Slack token", min: 40},
	{prefix: "sk_live_", kind: "Stripe key", min: 32},
	{prefix: "AKIA", min: 20, max: 20, harmless: true},
	{prefix: "ASIA", min: 20, max: 20, harmless: true},
	{prefix: "org-", min: 28, max: 28, harmless: true},
	{prefix: "org_", min: 30, max: 30, harmless: true},
	{prefix: "proj_", min: 29, max: 29, harmless: true},
}

var googleToken = shape{prefix: "ya29.", kind: "Google access token"}

var inWord = func() (set [256]bool) {
	for c := range set {
		set[c] = isAlnum(byte(c)) || c == '-' || c == '_'
	}
	return set
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// A shapedKey is a place in a text that has a known shape.
type shapedKey struct {
	*shape
	start, end int
}

// shapedKeys yields the words of text that have a key's shape. Only a word's
// start counts, so nothing inside a signature or a base64 blob does. It steps
// over short words without reading most of their bytes.
func shapedKeys(text []byte) iter.Seq[shapedKey] {
	return func(yield func(shapedKey) bool) {
		for start := 0; start+shortestKey <= len(text); {
			i := start + shortestKey - 1
			for i >= start && inWord[text[i]] {
				i--
			}
			if i >= start {
				start = i + 1
				continue
			}
			end := start + shortestKey
			for end < len(text) && inWord[text[end]] {
				end++
			}
			key := shapeAt(text, start, end)
			if key.shape != nil && !yield(key) {
				return
			}
			start = max(end, key.end) + 1
		}
	}
}

func shapeAt(text []byte, start, end int) shapedKey {
	for _, lead := range []string{"ya29.", "ya29.c."} {
		if from := start - len(lead); from >= 0 && string(text[from:start]) == lead {
			for end+1 < len(text) && (inWord[text[end]] || text[end] == '.' && inWord[text[end+1]]) {
				end++
			}
			return shapedKey{&googleToken, from, end}
		}
	}
	if start > 0 {
		switch text[start-1] { // the tail of an escape is not part of the word
		case '\\':
			if start++; text[start-1] == 'u' {
				start += 4
			}
		case '%':
			start += 2
		case '+':
			if text[start] == 'A' { // amid base64
				return shapedKey{}
			}
		}
	}
	word := text[start:end]
	for i := range shapes {
		s := &shapes[i]
		if word[0] != s.prefix[0] || len(word) < len(s.prefix) || string(word[:len(s.prefix)]) != s.prefix {
			continue
		}
		if s.prefix == "ABSK" || s.prefix == "bedrock-api-key-" { // the rest is standard base64
			if start > 0 && text[start-1] == '/' {
				break
			}
			for end < len(text) && (isAlnum(text[end]) || strings.IndexByte("+/=", text[end]) >= 0) {
				end++
			}
		}
		// A slug such as sk-learn-for-the-impatient is no key.
		if size := end - start; size >= s.min && (s.max == 0 || size <= s.max) && !isSlug(word[len(s.prefix):]) {
			return shapedKey{s, start, end}
		}
		break
	}
	return shapedKey{}
}

// isSlug reports whether s is all short words.
func isSlug(s []byte) bool {
	run := 0
	for _, c := range s {
		if run++; !isAlnum(c) {
			run = 0
		}
		if run >= 12 && (isDigit(c) || c <= 'Z') || run >= 16 {
			return false
		}
	}
	return true
}

var privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\+[rn])*([A-Za-z0-9+/](?:[A-Za-z0-9+/=\s]|\\+[rn/]){60,})`)

// isPlaceholder reports whether a value says that it stands in for a credential.
func isPlaceholder(value string) bool {
	if strings.ContainsAny(value, "<>{}[]*$… ") || strings.Contains(value, "...") {
		return true
	}
	lower := strings.ToLower(value)
	if contains(lower, "redact", "filtered", "scrub", "dummy", "example", "placeholder", "masked", "hidden", "removed", "censored", "sanitiz",
		"changeme", "apikey", "invalid", "secret", "xxxxx", "000000", "123456", "abcdef", "deadbeef", "aaaaaa") {
		return true
	}
	// Short words count only whole: a long random key holds some by chance.
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "test", "testing", "fake", "mock", "your", "sample", "demo", "none", "needed", "unused", "stub":
			return true
		}
	}
	return false
}

// looksRandom reports whether a value has the look of something generated: its
// characters keep changing between digits, capitals and small letters, as those
// of words do not.
func looksRandom(value string) bool {
	changes, previous := 0, byte(0)
	for _, c := range []byte(value) {
		class := byte(0)
		if isAlnum(c) {
			class = c >> 5 // 1 for digits, 2 for capitals, 3 for small letters
		}
		if class != 0 && previous != 0 && class != previous && (previous != 2 || class != 3) {
			changes++
		}
		previous = class
	}
	return len(value) >= 16 && changes >= 4
}
