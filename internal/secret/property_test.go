package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A wrapping is a way in which a text travels, with its inverse.
type wrapping struct {
	name   string
	wrap   func(string) string
	unwrap func(string) (string, error)
}

func (w wrapping) GoString() string { return w.name }

func unquoteResult(text string) (string, error) {
	var result struct{ Content string }
	err := json.Unmarshal([]byte(text), &result)
	return result.Content, err
}

func unbase64(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return string(data), err
}

var (
	colours = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	inJSON  = []wrapping{
		{"JSON", func(s string) string { return `{"content":` + quote(s) + `,"n":1}` }, unquoteResult},
		{"PHP's JSON", func(s string) string { return `{"content": ` + strings.ReplaceAll(quote(s), "/", `\/`) + "\n}" }, unquoteResult},
		{"Gson's JSON", func(s string) string { return `{"content":` + strings.ReplaceAll(quote(s), "=", `\u003d`) + `}` }, unquoteResult},
		{"Go's %q", strconv.Quote, strconv.Unquote},
	}
	innermost = []wrapping{
		{"plain", func(s string) string { return s }, func(s string) (string, error) { return s, nil }},
		{"colour", func(s string) string { return "ok\x1b[1;32m" + s + "\x1b[0m" }, func(s string) (string, error) { return s, nil }},
		{"grep's colour", func(s string) string { return s[:len(s)/2] + "\x1b[01;31m\x1b[K" + s[len(s)/2:] },
			func(s string) (string, error) { return colours.ReplaceAllString(s, ""), nil }},
		{"percent", func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }, url.QueryUnescape},
		{"base64", func(s string) string { return base64.StdEncoding.EncodeToString([]byte("a line of text\n" + s)) }, unbase64},
		{"wrapped base64", func(s string) string {
			return regexp.MustCompile(".{76}").ReplaceAllString(base64.StdEncoding.EncodeToString([]byte("another line of text\n"+s)), "$0\n")
		}, unbase64},
	}
)

func madeUpUUID(random func(string, int) string) string {
	const hex = "0123456789abcdef"
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", random(hex, 8), random(hex, 4), random(hex, 3), random(hex, 3), random(hex, 12))
}

func TestNoSecretSurvivesAnyPlaceOrEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := madeUp(rapid.Uint64().Draw(t, "seed"))
		var s Scrubber
		place, value := rapid.SampledFrom(places).Draw(t, "place"), random(alnum, 40)
		switch rapid.SampledFrom([]string{"placed", "hex", "shaped", "known"}).Draw(t, "how") {
		case "hex":
			value = random("0123456789abcdef", 40)
		case "shaped":
			place, value = "it printed § and left", rapid.SampledFrom([]string{"sk-ant-api03-", "ghp_", "glpat-", "ya29."}).Draw(t, "prefix")+value
		case "known":
			place, value = "it printed§and left", random(alnum+`!"#$%&'()*+,-/:;=?@\^_|~`, 20)
			s.Add(value)
		}
		route := append([]wrapping{rapid.SampledFrom(innermost).Draw(t, "innermost")}, rapid.SliceOfN(rapid.SampledFrom(inJSON), 0, 3).Draw(t, "outer")...)
		text := strings.Replace(place, "§", value, 1)
		for _, w := range route {
			text = w.wrap(text)
		}

		text = s.Scrub(text)
		for i := range route {
			var err error
			text, err = route[len(route)-1-i].unwrap(text)
			require.NoError(t, err, "the encoding is still sound")
		}
		for at := range len(value) - 5 {
			require.NotContains(t, text, value[at:at+6])
		}
	})
}

func TestExportedValuesAreRemoved(t *testing.T) {
	random := madeUp(3)
	const symbols = alnum + "!#$%&()*+,-./:;<=>?@[]^_{|}~"
	for _, name := range []string{"PGPASSWORD", "DB_PASS", "TOKEN", "SECRET_KEY_BASE", "WEATHER_API_KEY", "MYSQL_PWD", "npm_config_authtoken"} {
		for range 200 {
			for _, value := range []string{madeUpUUID(random), random(symbols, 20), random(alnum, 32)} {
				t.Setenv(name, value)
				require.Equal(t, "got REDACTED here", Scrub("got "+value+" here"), "%s", name)
			}
		}
	}
	password := random(alnum, 12)
	t.Setenv("DATABASE_URL", "postgres://ann:"+password+"@db.test/app")
	assert.Equal(t, "REDACTED on db.test", Scrub(password+" on db.test"))

	for name, value := range map[string]string{
		"BUILD_ID": random(alnum, 32), "OLLAMA_API_KEY": "not-needed", "SSH_KEY": "/home/ann/.ssh/id_ed25519", "POSTGRES_PASSWORD": "postgres",
		"APP_SECRET": "billing-service", "SSH_AUTH_SOCK": "/tmp/ssh-" + random(alnum, 12) + "/agent.1", "OLDPWD": "/tmp/Build7x9Kq2Zr41/a",
	} {
		t.Setenv(name, value)
		assert.Equal(t, "in "+value, Scrub("in "+value), name)
	}
}

func TestPrintedPasswordsAreRemoved(t *testing.T) {
	random := madeUp(4)
	const symbols = alnum + "!#$%&()*+,-./:;<=>?@[]^_{|}~"
	for _, place := range []string{"DB_PASS=§\n", "X_API_KEY='§'", `{"password":"§"}`, "password: §\n"} {
		for range 200 {
			for _, value := range []string{madeUpUUID(random), random(symbols, 20)} {
				assert.NotContains(t, Scrub(strings.Replace(place, "§", value, 1)), value[4:16], "%s", value)
			}
		}
	}
}

func FuzzScrub(f *testing.F) {
	value := madeUp(5)(alnum, 32)
	for _, place := range places {
		f.Add(strings.Replace(place, "§", value, 1))
	}
	f.Add("-----BEGIN PRIVATE KEY-----\n" + value + value + "\n-----END")
	f.Add(`["password=",12345678,"token: '",{"a":"'"},"\u001b[1m%41\\"]`)
	f.Fuzz(func(t *testing.T, text string) {
		var s Scrubber
		s.Add("n0t-4-real\\key")
		for _, text := range []string{text, quote(text), "[" + quote(text) + "," + quote(text) + "]"} {
			end := 0
			for _, m := range s.Find([]byte(text)) {
				require.True(t, end <= m.Start && m.Start < m.End && m.End <= len(text), "%+v", m)
				end = m.End
			}
			clean := s.Scrub(text)
			require.True(t, !json.Valid([]byte(text)) || json.Valid([]byte(clean)), "%s became %s", text, clean)
			require.True(t, Matches(Scrub(text), text), "%q does not match what was made of it", text)
		}
	})
}

func BenchmarkScrub(b *testing.B) {
	random := madeUp(6)
	const source = "func (c *Client) Get(ctx context.Context, key string) (*Item, error) {\n\treturn c.do(ctx, \"GET\", \"/items/\"+key) // a token is sent\n}\n"
	for name, text := range map[string]string{
		"source in JSON": quote(strings.Repeat(source, 1000)),
		"stream":         strings.Repeat(`data: {"id":"chatcmpl-`+random(alnum, 29)+`","created":1,"choices":[{"index":0,"delta":{"content":"word"}}]}`+"\n\n", 1000),
		"image":          quote(random(alnum+"+/", 1<<20)),
		"secrets":        quote(strings.Repeat("DB_PASS="+random(alnum, 24)+"\n", 1000)),
	} {
		b.Run(name, func(b *testing.B) {
			var s Scrubber
			s.Add(random(alnum, 40))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				clear(cleanSections[:])
				s.Scrub(text)
			}
		})
	}
}
