package schema

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A textKind is a sort of string that a format or a property's name suggests.
type textKind struct {
	formats string // separated by spaces
	names   string // words of a property's name, separated by spaces
	use     use
	// nth returns the ith string, lengthened by pad where the kind allows.
	nth func(i int, pad string) string
}

// use says what a tool does with a kind of string.
type use int

const (
	free   use = iota // any text will do, so it can hold a flavour
	parsed            // it has a syntax
	acted             // it is run, opened or contacted, so only our own values are safe
)

// The first kind is the default. Hosts, addresses and telephone numbers are
// from ranges reserved for documentation.
var textKinds = [...]textKind{
	{"", "", free, around("", "")},
	{"", "city cities location place destination origin town", free,
		among("Paris,Tokyo,Lima,Cairo,Oslo,Sydney,Toronto,Nairobi,Madrid,Seoul,Denver,Mumbai")},
	{"", "country countries nationality", free,
		among("France,Japan,Peru,Egypt,Norway,Australia,Canada,Kenya,Spain,Korea,Chile,India")},
	{"", "query queries search question topic prompt", free,
		among("tide tables,maple syrup,lunar eclipse,origami cranes,coral reefs,steam engines,alpine flowers")},
	{"", "message text content body description summary note comment reason answer subject title", free, around("A note about ", ".")},
	{"", "address addresses street", free, numbered("%d Example Street", 1, 9999)},
	{"", "language lang locale", parsed, cycle("en,fr,ja,es,de,pt,ko")},
	{"", "currency currencies", parsed, cycle("EUR,JPY,USD,GBP,CHF,CAD,NOK")},
	{"", "timezone tz zone", parsed, cycle("Europe/Paris,Asia/Tokyo,America/Lima,Africa/Cairo,Europe/Oslo,Australia/Sydney,America/Toronto")},
	{"", "unit", parsed, cycle("celsius,fahrenheit,kelvin")},
	{"", "expression expr formula equation", parsed, numbered("%d + 40", 2, 1<<30)},
	{"", "zip zipcode postcode postal", parsed, numbered("%05d", 10001, 80000)},
	{"decimal double float int32 int64", "", parsed, numbered("%d", 2, 1<<30)},
	{"date", "date day birthday", parsed, moment(time.DateOnly)},
	{"date-time", "datetime timestamp time", parsed, moment(time.RFC3339)},
	{"time", "", parsed, moment("15:04:05Z07:00")},
	{"duration", "", parsed, numbered("PT%dS", 1, 1<<30)},
	{"uuid uuid4", "uuid guid", parsed, numbered("00000000-0000-4000-8000-%012d", 1, 1<<30)},
	{"json-pointer", "", parsed, around("/", "")},
	{"relative-json-pointer", "", parsed, around("0/", "")},
	{"regex", "regex pattern glob", acted, around("no-such-", "")},
	{"json json-string", "json", parsed, around(`{"word":"`, `"}`)},
	{"byte base64", "", parsed, func(i int, pad string) string { return base64.StdEncoding.EncodeToString([]byte(word(i) + pad)) }},
	{"uri url iri uri-reference iri-reference uri-template", "url uri link href website endpoint webhook", acted, around("https://example.invalid/", "")},
	{"email idn-email", "email mail recipient cc bcc", acted, around("", "@example.com")},
	{"hostname idn-hostname", "host hostname domain server", acted, around("", ".invalid")},
	{"ipv4", "ip", acted, numbered("192.0.2.%d", 1, 254)},
	{"ipv6", "", acted, numbered("2001:db8::%x", 1, 0xfffe)},
	{"phone", "phone telephone mobile", acted, numbered("+120255501%02d", 0, 100)},
	{"path file-path", "path file filename filepath", acted, around("no-such-file-", ".txt")},
	{"directory-path", "dir directory directories folder cwd workdir", acted, around("no-such-folder-", "")},
	{"", "command cmd shell bash script", acted, around("echo ", "")},
	{"", "code python javascript", acted, around(`print("`, `")`)},
	{"", "sql", acted, around("SELECT '", "'")},
}

var kindIndex = sync.OnceValues(func() (byFormat, byName map[string]int) {
	byFormat, byName = map[string]int{}, map[string]int{}
	for i, kind := range textKinds {
		for format := range strings.FieldsSeq(kind.formats) {
			byFormat[format] = i
		}
		for name := range strings.FieldsSeq(kind.names) {
			byName[name], byName[name+"s"] = i, i
		}
	}
	return byFormat, byName
})

// kindOf returns an index into textKinds, and whether the format decided it.
func kindOf(format, name string) (index int, byFormat bool) {
	formats, names := kindIndex()
	if i, ok := formats[format]; ok {
		return i, true
	}
	words := nameWords(name)
	for at, word := range slices.Backward(words) {
		// "Code" is a program alone or in "source code", but not in "zip code".
		i, ok := names[word]
		if !ok || word == "code" && at > 0 && words[at-1] != "source" {
			continue
		}
		// The last word names the thing, as in "file content", unless it is
		// vague, as in "email address" and "SQL query".
		if index == 0 || textKinds[i].use == acted {
			index = i
		}
		if word != "address" && word != "query" && word != "location" {
			break
		}
	}
	return index, false
}

var words = strings.Fields("amber birch cedar dune ember fjord garnet heron indigo juniper kelp lotus maple nectar onyx pebble quartz")

// word returns a different word for each i.
func word(i int) string { return nth(words, i, "") }

func nth(list []string, i int, separator string) string {
	if i < len(list) {
		return list[i]
	}
	return list[i%len(list)] + separator + strconv.Itoa(i/len(list)+1)
}

func around(prefix, suffix string) func(int, string) string {
	return func(i int, pad string) string { return prefix + word(i) + pad + suffix }
}

// among numbers the choices once they run out.
func among(choices string) func(int, string) string {
	list := strings.Split(choices, ",")
	return func(i int, pad string) string { return nth(list, i, " ") + pad }
}

// cycle repeats the choices once they run out.
func cycle(choices string) func(int, string) string {
	list := strings.Split(choices, ",")
	return func(i int, _ string) string { return list[i%len(list)] }
}

func numbered(format string, first, count int) func(int, string) string {
	return func(i int, _ string) string { return fmt.Sprintf(format, first+i%count) }
}

func moment(layout string) func(int, string) string {
	return func(i int, _ string) string {
		return time.Date(2031, time.March, 4+i%100_000, 9, 30+i%800, 0, 0, time.UTC).Format(layout)
	}
}

func hasWord(name string, wanted ...string) bool {
	return slices.ContainsFunc(nameWords(name), func(word string) bool { return slices.Contains(wanted, word) })
}

func soundsDestructive(value any) bool {
	text, _ := value.(string)
	return hasWord(text, "delete", "del", "remove", "rm", "drop", "destroy", "purge", "wipe", "erase", "kill",
		"terminate", "truncate", "overwrite", "reset", "shutdown", "reboot", "force", "uninstall", "revoke")
}

// harmlessBoolean is false, except for a switch that makes a tool do less.
func harmlessBoolean(name string) bool {
	return hasWord(name, "dry", "dryrun", "simulate", "preview", "readonly", "sandbox") &&
		!hasWord(name, "no", "disable", "skip", "bypass") || slices.Equal(nameWords(name), []string{"read", "only"})
}

const smallStart = 2

// numberStart returns the first number to give a property.
func numberStart(name string) int {
	switch {
	case hasWord(name, "pid", "pids", "pgid") || hasWord(name, "process") && hasWord(name, "id"):
		return 1<<22 + 1 // Above any Linux process id.
	case hasWord(name, "year"):
		return 2001
	}
	return smallStart
}

// nameWords splits a name such as "startDate" or "file_paths" into lower-case words.
func nameWords(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range name {
		isLower, isUpper := 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z'
		if isUpper && afterLower || !isLower && !isUpper {
			spaced.WriteByte(' ')
		}
		if isLower || isUpper {
			spaced.WriteRune(r)
		}
		afterLower = isLower
	}
	return strings.Fields(strings.ToLower(spaced.String()))
}
