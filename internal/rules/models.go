package rules

import (
	"slices"
	"strings"
)

// The families of models to which stances are narrowed. A name that does not
// parse is in none of them, so an unknown model is never refused for being one.
var (
	claude          = containing("Claude", "claude")
	claudeTo45      = claudeBetween("Claude 4.5 and earlier", 0, 405)
	claudeFrom46    = claudeBetween("Claude 4.6 and later", 406, latest)
	claudeFrom47    = claudeBetween("Claude 4.7 and later", 407, latest)
	claudeFrom5     = claudeBetween("Claude 5 and later", 500, latest)
	claude55        = claudeBetween("Claude 5.5", 505, 505)
	claudeHaiku45   = claudeLines("Claude Haiku 4.5", span{"haiku", 405, 405})
	claudeNoSystem  = claudeLines("Claude Opus to 4.7, Sonnet to 5, Haiku to 4.5", span{"opus", 0, 407}, span{"sonnet", 0, 500}, span{"haiku", 0, 405})
	claudeBinding   = claudeLines("Claude Opus 5.5 and Fable 5.1", span{"opus", 505, 505}, span{"fable", 501, 501})
	claudeNoForcing = claudeLines("Claude Sonnet 5.5, Opus 5.5, Fable 5.1, Mythos 5.1",
		span{"sonnet", 505, 505}, span{"opus", 505, 505}, span{"fable", 501, 501}, span{"mythos", 501, 501})

	geminiFrom3  = numbered("Gemini 3 and later", "gemini-", 300, latest)
	geminiFrom36 = numbered("Gemini 3.6 and later", "gemini-", 306, latest)

	gpt4o      = containing("GPT-4o", "gpt-4o")
	gpt51To54  = numbered("GPT-5.1 to 5.4", "gpt-", 501, 504).but("-codex", "-pro")
	gpt54And55 = numbered("GPT-5.4 and 5.5", "gpt-", 504, 505).but("-chat")
	gpt56      = numbered("GPT-5.6", "gpt-", 506, 506).but("-chat")
	o3         = starting("o3", "o3")
	o1Mini     = starting("o1-mini", "o1-mini")
	reasoners  = starting("the o-series and GPT-5", "o1", "o3", "o4", "gpt-5").but("-chat", "-search")

	otherMakers    = containing("models that OpenAI does not make", "claude", "gemini", "gemma", "llama", "qwen", "mistral", "deepseek", "kimi", "grok", "glm-", "phi-")
	userFirst      = containing("Nova, Llama, Mistral and Cohere", "amazon.nova", "meta.llama", "mistral.", "cohere.")
	llama          = containing("Llama", "meta.llama")
	groqCompound   = starting("Compound", "groq/compound", "compound-")
	ollamaThinkers = containing("Ollama's thinking models", "qwen3", "gemma4", "gpt-oss", "deepseek-r1").but("coder", "instruct")
	kimiThinker    = containing("Kimi K2.5 and K2.6", "k2.5", "k2.6")
)

// A version is a model's major number times 100, plus its minor one.
type version int

const latest version = 9999

// A span is a range of versions in one line of Claude models, or in all.
type span struct {
	line     string
	from, to version
}

// but leaves out the models whose names have one of these parts.
func (f *family) but(parts ...string) *family {
	excepted := containing("", parts...)
	return &family{f.name + " (not " + strings.Join(parts, " or ") + ")", func(model string) bool { return f.has(model) && !excepted.has(model) }}
}

func containing(name string, parts ...string) *family {
	return &family{name, func(model string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(model, part) })
	}}
}

func starting(name string, prefixes ...string) *family {
	return &family{name, func(model string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
	}}
}

// numbered is the family whose names have a version, written with a dot, after a stem.
func numbered(name, stem string, from, to version) *family {
	return &family{name, func(model string) bool {
		_, rest, found := strings.Cut(model, stem)
		number, _, _ := strings.Cut(rest, "-")
		v := readVersion(strings.Split(number, "."))
		return found && v != 0 && from <= v && v <= to
	}}
}

func claudeBetween(name string, from, to version) *family {
	return claudeLines(name, span{"", from, to})
}

func claudeLines(name string, spans ...span) *family {
	return &family{name, func(model string) bool {
		line, v := readClaude(model)
		return v != 0 && slices.ContainsFunc(spans, func(s span) bool { return (s.line == "" || s.line == line) && s.from <= v && v <= s.to })
	}}
}

// readClaude reads names such as claude-opus-4-7-20260101, claude-3-5-sonnet@20240620
// and global.anthropic.claude-sonnet-5-v1:0. The version is 0 for any other.
func readClaude(model string) (line string, _ version) {
	_, rest, _ := strings.Cut(model, "claude-")
	words := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("-.@:[", r) })
	at := slices.IndexFunc(words, func(word string) bool { return listed("opus sonnet haiku fable mythos", word) })
	switch {
	case at < 0:
		return "", 0
	case at == 0:
		return words[0], readVersion(words[1:])
	}
	return words[at], readVersion(words[:at])
}

// readVersion reads a major number and perhaps a minor one. Longer numbers are dates.
func readVersion(words []string) (v version) {
	for i, scale := range [...]version{100, 1} {
		if i == len(words) || len(words[i]) != 1 || words[i][0] < '0' || words[i][0] > '9' {
			break
		}
		v += scale * version(words[i][0]-'0')
	}
	return v
}
