package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// keywords are what code and configuration give a name in place of a value.
	keywords = wordSet(`true false null none nil undefined string text bytes number integer boolean bool object unknown never
		required optional enabled disabled default empty unset missing invalid incorrect expired varchar include omit same-origin
		bearer basic await async function lambda return self this`)
	// standIns are the words of a value such as my-api-key-here.
	standIns = wordSet(`my the a an some api key apikey token secret password pass access auth here goes value test testing fake mock dummy
		sample demo example stub placeholder not no needed unused none set change me changeme replace insert enter todo sk steptwo
		user username new old bearer xxx openai anthropic`)
	// Other tools' marks of a removed value.
	marks = []string{"redact", "filtered", "scrubbed", "placeholder", "masked", "censored", "sanitiz", "****", "...", ellipsis, "••"}

	// template matches $VAR, ${…}, $(…), {{…}}, {name}, <…>, [name], %s, %VAR% and #{…}.
	template = regexp.MustCompile(`^(?:\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_.:]*|\d)|[$#]?\{\{?[\w .:|'"()\[\]$/?=-]*\}?\}|\$\([\w ./-].*\)|<[\w .:/-]+>|\[[A-Za-z _-]+\]|%(?:\(\w+\))?[svq]|%\w+%)$`)
	// syntax matches a part of a template, a regular expression or a Markdown link.
	syntax   = regexp.MustCompile(`\$\{(?:[A-Za-z_][\w.]*(?::?[-?][^}]*)?\}|[A-Za-z][a-z]{2})|\(\?:|\[\^?(?:a-[fz]|A-[FZ]|0-9)|^(?:\$?\{\{|\$\([a-z][a-z-]+)$|\]\((?:https?:|[\w./-]+\.md)`)
	location = regexp.MustCompile(`^(?:[a-z][a-z0-9+.-]*://|arn:|[A-Za-z]:\\[A-Za-z]+\\|(?:~|\.\.?)/[\w./-]*$|/[a-z.][\w.-]*(?:/[\w.@-]+)*/?$|[\w./-]+\.(?:pem|key|json|txt|ya?ml|p12|crt|pub)$)`)
	constant = regexp.MustCompile(`^[A-Z]+[0-9]?(?:_[A-Z]+[0-9]?)+$`)
	uuid     = regexp.MustCompile(`[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
)

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func letterRuns(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return r < 'a' || r > 'z' })
}

// IsPlaceholder reports whether a value only stands in for a credential.
func IsPlaceholder(value string) bool {
	if containsAny(strings.ToLower(value), marks...) || strings.HasPrefix(Placeholder, value) || strings.Trim(value, value[:1]) == "" ||
		strings.ContainsAny(value, "${<[%(") && template.MatchString(value) {
		return true
	}
	if strings.Contains(strings.ToLower(value), "xxxxx") && noise(value) < 6 { // a random key may hold that by chance
		return true
	}
	list := words(value)
	if len(list) == 0 {
		return false
	}
	return slices.Contains(list, "your") && noise(value) < 6 ||
		skip([]byte(value), 0, &inWord) == len(value) && !slices.ContainsFunc(list, func(word string) bool { return !standIns[word] })
}

// LooksReal reports whether a value looks like a working credential: generated,
// and with no sign of having been typed for a test or a manual.
func LooksReal(value string) bool {
	if !IsGenerated(value) || IsPlaceholder(value) || strings.Contains(value, " ") || containsAny(strings.ToLower(value),
		"dummy", "example", "hidden", "removed", "changeme", "xxxxx", "apikey", "invalid", "secret", "000000", "123456", "abcdef", "deadbeef", "aaaaaa") {
		return false
	}
	// Short words count only whole: a long random key holds some by chance.
	return !slices.ContainsFunc(letterRuns(value), func(word string) bool {
		return slices.Contains([]string{"test", "testing", "fake", "mock", "sample", "demo", "none", "needed", "unused", "stub"}, word)
	})
}

// isSyntax reports whether what was read as a value is a piece of something else.
func isSyntax(value string) bool {
	return strings.ContainsAny(value, "{[(") && syntax.MatchString(value)
}

// isLocation reports whether a value says where a secret is kept.
func isLocation(value string) bool {
	return strings.ContainsAny(value, "/:.") && location.MatchString(value) && (value[0] != '/' || noise(value) < 4 || isSlug(value))
}

// isConstant reports whether a value is the name of a variable, as OPENAI_API_KEY is.
func isConstant(value string) bool { return constant.MatchString(value) }

// noise counts the places where a value goes on as words and numbers do not:
// between a digit and a letter, at a capital that starts no word, and at a
// symbol that is no separator.
func noise(value string) (n int) {
	for i := 1; i < len(value); i++ {
		before, c := value[i-1], value[i]
		startsWord := i+2 < len(value) && isLower(value[i+1]) && isLower(value[i+2])
		if isDigit(before) && isLetter(c) || isLetter(before) && isDigit(c) || isLower(before) && isUpper(c) && !startsWord ||
			isUpper(before) && isLower(c) && i > 1 && isUpper(value[i-2]) && !startsWord || isAny(c, "!#$%&*+?@^~|<>{}[]();") {
			n++
		}
	}
	return n
}

// IsGenerated reports whether a value has the look of something random.
func IsGenerated(value string) bool {
	switch {
	case len(value) < 12 || strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }):
		return false
	case uuid.MatchString(value):
		return true
	case skip([]byte(value), 0, &inLongWord) < len(strings.TrimRight(value, "=")):
		return noise(value) >= 4
	}
	// Without symbols, names such as gpt-4o-2024-08-06 and v2/a1.png are as noisy.
	return len(value) >= 16 && (noise(value) >= 3 && !isSlug(value) || noise(value)*3 >= len(value))
}

// isWordy reports whether most of a value's letters are in words that can be
// pronounced, as an identifier's are.
func isWordy(value string) bool {
	inWords, all := 0, 0
	for _, word := range words(value) {
		letters := strings.TrimRight(word, "0123456789")
		all += min(len(word), len(letters)+1) // a number is one step, as in ed25519
		run, longest := 0, 0
		for _, c := range []byte(letters) {
			if run++; isAny(c, "aeiouy") {
				run = 0
			} else if isDigit(c) {
				run = len(word)
			}
			longest = max(longest, run)
		}
		if len(letters) >= 3 && longest < min(len(letters), 4+len(letters)/8) || shortWords[letters] {
			inWords += len(letters)
		}
	}
	return inWords*4 >= all*3 && all > 0
}

var shortWords = wordSet("os re ed hs db id in to of by is as cfg ctx str pwd jwt sql rsa ssh tls http https b64encode b64decode")

// isSlug reports whether s is all short words.
func isSlug(s string) bool {
	run, odd := 0, false
	for _, c := range []byte(s) {
		if run++; !isAlnum(c) {
			run, odd = 0, false
		}
		if odd = odd || run > 1 && !isLower(c); run >= 12 && odd || run >= 16 {
			return false
		}
	}
	return true
}

// isPassphrase tells "correct horse battery" from "The user's password".
func isPassphrase(value string) bool {
	list := letterRuns(value)
	prose := isUpper(value[0]) && noise(value) == 0 || !isAlnum(value[0]) && noise(value) < 4 || value[0] == ' '
	return !prose && len(value) <= 64 && len(list) > 0 && !strings.Contains(value, "\n") && !slices.ContainsFunc(list, func(word string) bool {
		return len(word) > 2 && (standIns[word] || keywords[word]) || word == "is" || word == "of" || word == "to" || word == "for"
	})
}

// isDistinctive reports whether a value can be removed wherever it stands
// without taking ordinary text along, as "postgres" or "billing-service" would.
func isDistinctive(value string) bool {
	if len(value) < shortestKnown || IsPlaceholder(value) {
		return false
	}
	if strings.Trim(value, "0123456789") == "" {
		return len(value) >= 12
	}
	return !isPlain(strings.ToLower(value[:1]) + value[1:])
}

// isPlain reports whether a text is a few short words in small letters.
func isPlain(text string) bool {
	run := 0
	for i := range len(text) {
		if run++; isAny(text[i], "-_./ ") {
			run = 0
		} else if !isLower(text[i]) || run >= 12 {
			return false
		}
	}
	return len(text) < 20
}
