package secret

import (
	"bytes"
	"regexp"
)

// A shape is a form that gives a key away wherever it stands.
type shape struct {
	prefix, kind string
	min, max     int      // of the whole; a max of 0 is none
	chars        *byteSet // of the rest, if not those of a word
	harmless     bool     // removed, but no secret when alone
}

var (
	inDotted = alnumAnd("-_.")
	inPadded = alnumAnd("+/=")
)

// The first shape whose prefix fits decides.
var shapes = []shape{
	{prefix: "sk-ant-", kind: "Anthropic API key", min: 27},
	{prefix: "sk-or-", kind: "OpenRouter API key", min: 27},
	{prefix: "sk-", kind: "OpenAI-style API key", min: 23},
	{prefix: "AIza", kind: "Google API key", min: 39, max: 39},
	{prefix: "GOCSPX-", kind: "Google client secret", min: 30},
	{prefix: "ya29.", kind: "Google access token", min: 25, chars: &inDotted},
	{prefix: "ABSK", kind: "Bedrock API key", min: 100, max: 200, chars: &inPadded},
	{prefix: "bedrock-api-key-", kind: "Bedrock API key", min: 40, chars: &inPadded},
	{prefix: "gsk_", kind: "Groq API key", min: 40},
	{prefix: "xai-", kind: "xAI API key", min: 60},
	{prefix: "pplx-", kind: "Perplexity API key", min: 45},
	{prefix: "csk-", kind: "Cerebras API key", min: 40},
	{prefix: "nvapi-", kind: "NVIDIA API key", min: 50},
	{prefix: "hf_", kind: "Hugging Face token", min: 37, max: 43},
	{prefix: "r8_", kind: "Replicate token", min: 40, max: 40},
	{prefix: "tvly-", kind: "Tavily API key", min: 37},
	{prefix: "lsv2_", kind: "LangSmith API key", min: 40},
	{prefix: "pcsk_", kind: "Pinecone API key", min: 50},
	{prefix: "ghp_", kind: "GitHub token", min: 40},
	{prefix: "gho_", kind: "GitHub token", min: 40},
	{prefix: "ghu_", kind: "GitHub token", min: 40},
	{prefix: "ghs_", kind: "GitHub token", min: 40},
	{prefix: "ghr_", kind: "GitHub token", min: 40},
	{prefix: "github_pat_", kind: "GitHub token", min: 50},
	{prefix: "glpat-", kind: "GitLab token", min: 26},
	{prefix: "xoxb-", kind: "Slack token", min: 40},
	{prefix: "xoxp-", kind: "Slack token", min: 40},
	{prefix: "xapp-", kind: "Slack token", min: 40},
	{prefix: "sk_live_", kind: "Stripe key", min: 32},
	{prefix: "rk_live_", kind: "Stripe key", min: 32},
	{prefix: "sk_test_", kind: "Stripe key", min: 32},
	{prefix: "whsec_", kind: "webhook secret", min: 30, chars: &inPadded},
	{prefix: "npm_", kind: "npm token", min: 40, max: 40},
	{prefix: "pypi-AgE", kind: "PyPI token", min: 60},
	{prefix: "dckr_pat_", kind: "Docker token", min: 36},
	{prefix: "dop_v1_", kind: "DigitalOcean token", min: 71, max: 71},
	{prefix: "shpat_", kind: "Shopify token", min: 38, max: 38},
	{prefix: "lin_api_", kind: "Linear API key", min: 48},
	{prefix: "ntn_", kind: "Notion token", min: 50},
	{prefix: "hvs.", kind: "Vault token", min: 28, chars: &inDotted},
	{prefix: "SG.", kind: "SendGrid API key", min: 69, max: 69, chars: &inDotted},
	{prefix: "AGE-SECRET-KEY-1", kind: privateKey, min: 74, max: 74},
	{prefix: "AKIA", kind: "AWS key id", min: 20, max: 20, harmless: true},
	{prefix: "ASIA", kind: "AWS key id", min: 20, max: 20, harmless: true},
}

const privateKey = "private key"

// startsShape marks the first two bytes of each shape.
var startsShape = func() (set [1 << 7][1 << 7]bool) {
	for _, shape := range shapes {
		set[shape.prefix[0]][shape.prefix[1]] = true
	}
	return set
}()

var inLongWord = alnumAnd("-_+/.")

// longWords looks at each run of characters that is long enough to be a key.
// It steps over short words without reading most of their bytes. It stops after
// a blob, such as an image, and returns its place.
func (s *scan) longWords(from, to int) (blobStart, blobEnd int) {
	text := s.text[:to]
	for start := from; start+shortestBase64 <= to; {
		i := start + shortestBase64 - 1
		for i >= start && inLongWord[text[i]] {
			i--
		}
		if i >= start {
			start = i + 1
			continue
		}
		end := skip(text, start+shortestBase64, &inLongWord)
		read, blob := s.longWord(start, end)
		if blob {
			return start + longestName, end
		}
		start = max(end, read) + 1
	}
	return to, to
}

// longWord tries each start of a word in a run, such as the parts of a path. It
// returns the end of what it has read, which wrapped base64 takes past the run.
func (s *scan) longWord(start, end int) (read int, blob bool) {
	const mostWords = 64 // each try may read the whole run
	for at, n := start, 0; at+shortestBase64 <= end && n < mostWords; n++ {
		if read = s.shapeAt(at); read == at {
			read = s.base64At(at)
		}
		if end-at <= shortestBase64+2 { // no other word fits
			break
		}
		next := skip(s.text[:end], max(at, read), &inWord)
		if read == at && next-at >= 32 && end-start > 256 && (next == end || s.text[next] != '.') {
			return end, true // any prefix turns up in it by chance
		}
		at = next + 1
	}
	return read, false
}

// shapeAt adds the key that starts at an offset, and returns its end.
func (s *scan) shapeAt(start int) (end int) {
	text := s.text
	if hasPrefix(text[start:], "eyJ") {
		return s.jwtAt(start)
	}
	if !startsShape[text[start]][text[start+1]] {
		return start
	}
	for i := range shapes {
		shape := &shapes[i]
		if !hasPrefix(text[start:], shape.prefix) {
			continue
		}
		// Without a separator, a prefix may be the middle of some base64.
		if isAlnum(shape.prefix[len(shape.prefix)-1]) && amidBase64(text, start) {
			break
		}
		rest, chars := start+len(shape.prefix), shape.chars
		if chars == nil {
			chars = &inWord
		}
		end = rest + len(bytes.TrimRight(text[rest:skip(text, rest, chars)], "."))
		// A slug such as sk-learn-for-the-impatient is no key.
		if size := end - start; size < shape.min || shape.max > 0 && size > shape.max || isSlug(string(text[rest:end])) {
			break
		}
		s.add(start, end, shape.kind, !shape.harmless && LooksReal(string(text[start:end])))
		return end
	}
	return start
}

func amidBase64(text []byte, at int) bool {
	if c := byteAt(text, at-1); c != '/' {
		return c == '+'
	}
	from := at - 1
	for from > max(0, at-40) && inPadded[text[from-1]] {
		from--
	}
	return at-from == 40 && IsGenerated(string(text[from:at]))
}

// jwtAt adds a token of three parts, or the five of an encrypted one.
func (s *scan) jwtAt(start int) (end int) {
	token := bytes.TrimRight(s.text[start:skip(s.text, start, &inDotted)], ".")
	header, _, _ := bytes.Cut(token, []byte("."))
	signature := token[bytes.LastIndexByte(token, '.')+1:]
	if bytes.Count(token, []byte(".")) < 2 || len(signature) < 16 || len(header) < 11 {
		return start
	}
	s.add(start, start+len(token), "JWT", LooksReal(string(signature)))
	return start + len(token)
}

// pemLine matches a line of a key's data, after any line number, diff mark or
// comment mark that a tool put before it.
var pemLine = regexp.MustCompile(`^[ \t\r]*(?:\n(?:[\w./-]*[-:]\d+[-:]|[ \t]*\d+(?:[\t:|]|→| +\|?))?[ \t#>+-]*)?((?:Proc-Type|DEK-Info|Version|Comment): [^\n"]*|[A-Za-z0-9+/=]*)`)

// pemAt adds the data that follows "PRIVATE KEY", up to its end or the text's.
// Each line is a match of its own, so line numbers and counts stay as they were.
func (s *scan) pemAt(at int) (end int) {
	text := s.text
	if hasPrefix(text[at:], " BLOCK") {
		at += len(" BLOCK")
	}
	if !hasPrefix(text[at:], "-----") {
		return at
	}
	if !bytes.Contains(text[max(0, at-40):at], []byte("BEGIN ")) {
		s.pemTail(at)
		return at
	}
	end = at + len("-----")
	for lines := 0; ; {
		m := pemLine.FindSubmatchIndex(text[end:min(len(text), end+8<<10)])
		from, to := end+m[2], end+m[3]
		data := string(text[from:to])
		whole := isAny(byteAt(text, to), "\x00\r\n\"'-") || hasPrefix(text[to:], " -----") || hasPrefix(text[to:], ellipsis)
		switch {
		case m[1] == 0 || data == "END" || data == Placeholder:
			return end
		case data == "" || bytes.Contains(text[from:to], []byte(": ")):
		case len(data) >= 40 || lines > 0 && whole:
			s.add(from, to, privateKey, LooksReal(data))
			s.found[len(s.found)-1].Continues = lines > 0
			lines++
		default:
			return end
		}
		end = to
	}
}

// pemTail adds the lines before a key's last, for a text that lacks the key's start.
func (s *scan) pemTail(at int) {
	from := max(0, at-8<<10)
	end := from + bytes.LastIndexByte(s.text[from:at], '\n')
	if end < from {
		return
	}
	if last := len(s.found) - 1; last >= 0 && s.found[last].Kind == privateKey && s.found[last].End >= end-1 && s.found[last].End <= at {
		return // pemAt has read these lines
	}
	for lines := 0; end > from; lines++ {
		start := from + bytes.LastIndexByte(s.text[from:end], '\n') + 1
		data := bytes.TrimRight(s.text[start:end], "\r")
		if skip(data, 0, &inPadded) < len(data) || len(data) == 0 || string(data) == Placeholder || lines > 0 && len(data) < 16 {
			return
		}
		s.add(start, start+len(data), privateKey, false)
		s.found[len(s.found)-1].Continues = lines > 0
		end = start - 1
	}
}
