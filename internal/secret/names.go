package secret

import (
	"slices"
	"strings"
)

// A class is what a name says about the value that it is given.
type class int

const (
	// innocent names say nothing.
	innocent class = iota
	// A bareKey is mostly a map's or a cache's, and a signature mostly a
	// model's. Their surroundings decide.
	bareKey
	signature
	// A doubtful name, such as token, holds a secret if the value looks generated.
	doubtful
	// A key, such as api_key, holds a secret whatever the value looks like.
	key
	// A password may be short too.
	password
	cookie
)

const longestName = 80

// nameStems has three letters of each word that classOf knows.
var nameStems = []string{"key", "tok", "sec", "pas", "pwd", "_pw", "aut", "sig", "cre", "coo", "jwt", "pat", "sal"}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// These stand before "key", "token" or "secret" in the name of a credential.
	granting = wordSet(`api access secret private auth authorization bearer refresh session security client app consumer master
		signing encryption account subscription license admin service webhook bot oauth personal shared jwt id identity subject deploy`)
	// These stand there in the name of something else.
	notGranting = wordSet(`public publishable pub cache idempotency partition sort range hash row foreign object s3 file project issue
		routing lookup group unique index dedup dedupe translation i18n message item storage surrogate websocket site host
		page next prev previous continuation pagination cursor sync resume delta cancel cancellation change lock request
		turn trace correlation sequence version parent ancestry
		eos bos pad unk sep cls mask stop start end first last max min per`)
	// These end the name of something about a credential, as in API_KEY_FILE.
	describing = wordSet(`id ids name names file path dir url uri endpoint type kind length len size count limit ttl timeout expiry expires
		at in header field label prefix suffix env var ref arn version algorithm alg mode method policy format hint pattern regex
		enabled required provider source sock socket user username scope scopes usage details fingerprint sha sha256 digest address`)
	passwordWords = wordSet("password passwd passphrase passcode")
	// A "pass" after one of these is no password.
	otherPasses = wordSet("first second third last next single multi one two render forward backward compiler boarding by must should did all test tests")
)

// words splits a name of any style, and drops the number that may end it.
func words(name string) (list []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		parts := i == len(name) || !isAlnum(name[i])
		hump := !parts && i > start && isUpper(name[i]) && (!isUpper(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if (parts || hump) && start < i {
			list = append(list, strings.ToLower(name[start:i]))
		}
		if parts {
			start = i + 1
		} else if hump {
			start = i
		}
	}
	return list
}

// classOf judges a variable's, field's, flag's, header's or parameter's name.
func classOf(name string) class {
	list := words(name)
	for len(list) > 1 && strings.Trim(list[len(list)-1], "0123456789") == "" {
		list = list[:len(list)-1]
	}
	if len(list) == 0 || describing[list[len(list)-1]] {
		return innocent
	}
	shouted := name == strings.ToUpper(name)
	if c := classOfEnd(list, shouted); c != innocent {
		return c
	}
	// A word may follow, as in SECRET_KEY_BASE and api_key_prod.
	for end := len(list) - 1; end > 0; end-- {
		if c := classOfEnd(list[:end], shouted); c == key || c == password {
			return doubtful
		}
	}
	return innocent
}

// classOfEnd judges a name by its last two words.
func classOfEnd(list []string, shouted bool) class {
	whole, before := list[len(list)-1], ""
	last := strings.TrimRight(whole, "0123456789")
	if len(list) > 1 {
		before = list[len(list)-2]
	}
	for _, end := range [...]string{"password", "passwd", "token", "secret", "key"} { // as in PGPASSWORD and apikey
		if head, ok := strings.CutSuffix(last, end); ok && head != "" && (end != "key" || granting[head] || strings.HasSuffix(head, "api")) {
			before, last = head, end
		}
	}
	switch {
	case passwordWords[last]:
		return password
	case last == "pass" || last == "pwd" || last == "pw" || last == "sshpass":
		if before == "" && last != "sshpass" && (last != "pass" || !shouted) || otherPasses[before] {
			return doubtful
		}
		return password
	case last == "key" || last == "token" || last == "secret":
		switch {
		case notGranting[before] && last != "secret" && !slices.Contains(list, "api"):
			return innocent
		case granting[before] || strings.HasSuffix(before, "api") || last != "key" && shouted || last == "secret" && before != "":
			return key
		case last == "key" && before == "" && whole == last && !shouted:
			return bareKey
		}
		return doubtful
	case last == "authorization":
		return key
	case last == "auth" || last == "credential" || last == "credentials" || last == "creds" || last == "jwt" || last == "salt" || last == "pat" && before != "":
		return doubtful
	case last == "sig" || last == "signature":
		return signature
	case last == "cookie":
		return cookie
	}
	return innocent
}

// admits reports whether a literal value under a name of this class is a secret.
func (c class) admits(value string) bool {
	if c < doubtful || c == cookie || len(value) < 4 || IsPlaceholder(value) || isLocation(value) {
		return false
	}
	if strings.ContainsAny(value, " \t\n") {
		return c != doubtful && isPassphrase(value)
	}
	switch c {
	case password:
		return !keywords[strings.ToLower(value)] && !isConstant(value)
	case key:
		return len(value) >= shortestKnown && !keywords[strings.ToLower(value)] && !isConstant(value)
	}
	return IsGenerated(value)
}

func (c class) kind() string {
	if c == password {
		return Password
	}
	return Credential
}
