package cassettes

import (
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	question = `{"q":"é"}`
	answer   = `{"a":[1,true,null,"12e3"]}`
)

func vcrpy(request, response string) string {
	return "interactions:\n- request:\n    " + request + "\n    method: POST\n    uri: https://api.test/v1\n  response:\n    " +
		response + "\n    status: {code: 200, message: OK}\nversion: 1\n"
}

func vcrpyEncoded(header, body string) string {
	return vcrpy("body: '"+question+"'", "body: {string: !!binary "+b64(body)+"}\n    headers: {content-encoding: ['"+header+"'], Content-Length: ['9']}")
}

func ruby(body string) string {
	return "---\nhttp_interactions:\n- request:\n    method: :post\n    uri: https://api.test/v1\n    body:\n      encoding: UTF-8\n      string: '" + question +
		"'\n  response:\n    status:\n      code: 200\n    body:\n      " + body + "\n  recorded_at: today\n"
}

func har(header, content string) string {
	return fmt.Sprintf(`{"log":{"entries":[
{"request":{"method":"POST","url":"https://api.test/v1","postData":{"text":%q}},
"response":{"status":200,"headers":[{"name":":status","value":200},{"name":"content-encoding","value":%q}],"content":{%s}}}]}}`, question, header, content)
}

func httprr(response string) string {
	request := "POST https://api.test/v1 HTTP/1.1\r\nContent-Length: 999\r\n\r\n" + question
	response = "HTTP/2.0 200 OK\r\n" + response
	return fmt.Sprintf("httprr trace v1\n%d %d\n%s%s", len(request), len(response), request, response)
}

// samples holds the same exchange as each recorder would store it.
func samples() map[string]string {
	asked, packed := "body: '"+question+"'", compress("gzip", answer)
	hexChunks := fmt.Sprintf(`"text":"[\"%x\",\"%x\"]"`, packed[:9], packed[9:])
	return map[string]string{
		"go-vcr/1":              "version: 1\ninteractions:\n- request:\n    " + asked + "\n    url: https://api.test/v1\n    method: POST\n  response:\n    body: '" + answer + "'\n    status: 200 OK\n    code: 200\n    duration: \"\"\n",
		"vcrpy/stale header":    vcrpyEncoded("gzip", answer),
		"vcrpy/stale br":        vcrpyEncoded("br", answer),
		"vcrpy/stale deflate":   vcrpyEncoded("deflate", answer),
		"vcrpy/gzip":            vcrpyEncoded("GZIP", packed),
		"vcrpy/no header":       vcrpyEncoded("", packed),
		"vcrpy/br":              vcrpyEncoded("br", compress("br", answer)),
		"vcrpy/filtered br":     vcrpyEncoded("**REDACTED**", compress("br", answer)),
		"vcrpy/zstd":            vcrpyEncoded("zstd", compress("zstd", answer)),
		"vcrpy/deflate":         vcrpyEncoded("deflate", compress("deflate", answer)),
		"vcrpy/raw deflate":     vcrpyEncoded("deflate", compress("raw deflate", answer)),
		"vcrpy/two codings":     vcrpyEncoded("gzip, br", compress("br", packed)),
		"vcrpy/content":         vcrpy(asked, "content: '"+answer+"'"),
		"vcrpy/parsed":          vcrpy("body: {q: é}", "parsed_body: {a: [1, true, null, 12e3]}"),
		"vcrpy/aliases":         vcrpy("x: &x {q: é}\n    parsed_body: *x", "y: &y {content: '"+answer+"'}\n    <<: *y"),
		"vcrpy/python":          vcrpy("body: !!python/object/new:_io.BytesIO {state: !!python/tuple [!!binary "+b64(question)+", 0, null]}", "body: {string: !!python/unicode '"+answer+"'}"),
		"vcrpy/cassetter":       vcrpy("body: {type: json, content: {q: é}}", "body: {type: text, content: '"+answer+"'}"),
		"vcrpy/columns":         "requests:\n- {" + asked + ", method: POST, uri: 'https://api.test/v1'}\nresponses:\n- {content: '" + answer + "', status_code: 200}\n",
		"vcrpy/json":            fmt.Sprintf(`{"version":1,"x":"\ud83d\ude00","interactions":[{"request":{"method":"POST","uri":"https:\/\/api.test/v1","body":%+q},"response":{"status":{"code":200},"body":{"string":%q}}}]}`, question, answer),
		"vcr/binary":            ruby("string: !binary |-\n        " + b64(packed)),
		"vcr/base64":            ruby("string: ''\n      base64_string: |\n        " + b64(answer)[:8] + "\n        " + b64(answer)[8:]),
		"vcr/R raw_gzip":        ruby("raw_gzip: " + b64(compress("deflate", answer))),
		"vcr/R json":            fmt.Sprintf(`{"http_interactions":[{"request":{"method":"post","uri":"https://api.test/v1","body":{"string":%q}},"response":{"status":{"status_code":"200"},"headers":[],"body":{"string":%q}}}]}`, question, answer),
		"nock/json":             nock(`"response":` + answer),
		"nock/text":             nock(fmt.Sprintf(`"rawHeaders":["Transfer-Encoding","chunked"],"response":%q`, answer)),
		"nock/chunks":           nock(fmt.Sprintf(`"rawHeaders":{"content-encoding":"gzip"},"response":["%x","%x"]`, packed[:9], packed[9:])),
		"nock/stale":            nock(`"rawHeaders":["Content-Encoding","br"],"response":` + answer),
		"nock/binary":           nock(fmt.Sprintf(`"response":"%x","responseIsBinary":true`, answer)),
		"nock/request in hex":   strings.Replace(nock(`"response":`+answer), question, fmt.Sprintf(`"%x"`, compress("gzip", question)), 1),
		"exvcr/hackney":         exvcr("body", fmt.Sprintf(`"status_code":200,"binary":false,"body":%q`, answer)),
		"exvcr/httpc":           exvcr("request_body", fmt.Sprintf(`"status_code":["HTTP/1.1",200,"OK"],"body":%q`, answer)),
		"exvcr/base64":          exvcr("body", `"status_code":200,"binary":true,"body":"`+b64(packed)+`"`),
		"exvcr/term":            exvcr("body", `"status_code":200,"binary":true,"body":"`+b64("\x83m\x00\x00\x00"+string([]byte{byte(len(packed))})+packed)+`"`),
		"log/lines":             logged + "\n" + `{"level":"info"}` + "\n",
		"log/after a heading":   `{"session":1}` + "\n" + logged,
		"log/spaces":            strings.Replace(logged, `"POST"`, `" post "`, 1),
		"log/list":              "[" + logged + "]",
		"wiremock/one":          mapping(`{"equalToJson":`+question+`}`, `"jsonBody":`+answer),
		"wiremock/list":         "[" + mapping(`{"contains":"q"},{"binaryEqualTo":"`+b64(question)+`"}`, `"base64Body":"`+b64(answer)+`"`) + "]",
		"wiremock/export":       `{"mappings":[` + mapping(fmt.Sprintf(`{"equalTo":%q}`, question), fmt.Sprintf(`"status":200,"body":%q`, answer)) + `],"meta":{"total":1}}`,
		"wiremock/yaml":         mappingYAML,
		"httprr/plain":          httprr("\r\n" + answer),
		"httprr/chunked gzip":   httprr(fmt.Sprintf("Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(packed), packed)),
		"har/browser":           har("br", fmt.Sprintf(`"text":%q`, answer)),
		"har/base64":            har("gzip", `"encoding":"base64","text":"`+b64(answer)+`"`),
		"har/Polly base64":      har("gzip", fmt.Sprintf(`"encoding":"base64","text":"[\"%s\",\"%s\"]"`, b64(packed[:10]), b64(packed[10:]))),
		"har/Polly hex":         har("", `"_isBinary":true,"text":"`+hex.EncodeToString([]byte(answer))+`"`),
		"har/Polly hex chunks":  har("gzip", `"_isBinary":true,`+hexChunks),
		"har/Polly unannounced": har("gzip", hexChunks),
	}
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	for name, file := range samples() {
		format, _, _ := strings.Cut(name, "/")
		variants := map[string]string{"clean": file, "gzipped": compress("gzip", file), "zstd": compress("zstd", file), "blank lines": "\n" + file + "\n\n"}
		if format != "httprr" {
			variants["CRLF"] = strings.ReplaceAll(file, "\n", "\r\n")
			variants["CR"] = strings.ReplaceAll(file, "\n", "\r")
			variants["BOM"] = "\ufeff" + file
			variants["UTF-16"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		}
		for variant, data := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				c, err := Parse("f", []byte(data))
				require.NoError(t, err)
				assert.Equal(t, format, c.Format)
				require.Len(t, c.Interactions, 1)
				in := c.Interactions[0]
				in.Request.URL = strings.Replace(in.Request.URL, wireMockOrigin, "https://api.test", 1)
				assert.Equal(t, "POST https://api.test/v1 "+question, in.Request.Method+" "+in.Request.URL+" "+string(in.Request.Body))
				assert.Equal(t, answer, string(in.Response.Body))
				assert.Equal(t, 200, in.Response.Status)
				assert.Empty(t, in.Response.Header)
				assert.False(t, in.Response.Broken)
				assert.Positive(t, in.Line)
			})
		}
	}
}

func TestOtherFilesAreNotCassettes(t *testing.T) {
	for _, file := range []string{
		`{"model":"m","messages":[{"role":"user","content":"interactions: 3"}]}`, `[1]`, `{"log":"x"}`, `{"log":{"level":1}}`,
		`{"requests":[{"model":"m"}]}`, `{"interactions":[{"request":{"path":"/"},"response":{"status":200}}]}`,
		"name: weather\nturns: []\n", "interactions: [a]\n", "# only a comment\n", "a: 1\n---\nb: 2\n",
		"{{ if .Values.ingress }}\nkind: Ingress\n{{ end }}\n",
	} {
		_, err := Parse("f", []byte(file))
		assert.ErrorIs(t, err, ErrNotCassette, file)
	}
	_, err := Load(filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestDamageIsNamed(t *testing.T) {
	ours := string(written(t, &Cassette{Interactions: []Interaction{simple(question, "a\nb\n")}}))
	wire := httprr("\r\n" + answer)
	for _, c := range [][2]string{
		{"", "f: the file is empty"},
		{ours[:strings.Index(ours, "b\n")], "the response has no valid status code"},
		{ours[:strings.Index(ours, "  response")], "f:4: the interaction has no response"},
		{ours[:strings.Index(ours, "é")], "invalid YAML"},
		{ours[:strings.Index(ours, "- id")], "f:3: expected a list"},
		{ours + ours, "a second cassette"},
		{strings.Replace(ours, "method", "\xff", 1), "f:6: invalid YAML"},
		{har("", "")[:80], "f:2: the JSON is cut short"},
		{har("", "") + "x", "f:3: text after the end"},
		{har("", `"encoding":7`), "f:3: unexpected value at /log/entries/0/response/content/encoding"},
		{har("", `"encoding":"base64","text":"!"`), "f:2: response body: illegal base64"},
		{vcrpyEncoded("gzip", "\x1f\x8bnot really gzip"), "f:2: response body: gzip"},
		{ruby("string: x") + "- {request: {uri: x}, response: {status: 200}}", "f:15: the interaction has no recorded_at"},
		{wire[:len(wire)-1], "f:2: the record is cut short"},
		{strings.ReplaceAll(wire, "\n", "\r\n"), "f:1: the line endings were converted"},
		{strings.ReplaceAll(strings.ReplaceAll(wire, "\r", ""), "\n", "\r"), "f:1: the line endings were converted"},
		{compress("gzip", ours)[:50], "f: gzip: unexpected EOF"},
	} {
		_, err := Parse("f", []byte(c[0]))
		assert.ErrorContains(t, err, c[1])
		assert.NotErrorIs(t, err, ErrNotCassette, c[1])
	}
}

func TestCutCompressedResponseIsBroken(t *testing.T) {
	packed := compress("gzip", answer)
	c, err := Parse("f", []byte(vcrpyEncoded("gzip", packed[:len(packed)-8])))
	require.NoError(t, err)
	assert.True(t, c.Interactions[0].Response.Broken)
}

func TestEditedBodyLosesItsChunks(t *testing.T) {
	in := simple("", "one two")
	in.Response.Chunks = []Chunk{{4, time.Second}, {3, 0}}
	c, err := Parse("f", []byte(strings.Replace(string(written(t, &Cassette{Interactions: []Interaction{in}})), "two", "three", 1)))
	require.NoError(t, err)
	assert.Equal(t, "one three", string(c.Interactions[0].Response.Body))
	assert.Nil(t, c.Interactions[0].Response.Chunks)
}

func TestBombsAreRefusedInLittleMemory(t *testing.T) {
	zeros := strings.Repeat(compress("gzip", strings.Repeat("\x00", 1<<20)), 1000)
	laughs := "interactions: []\na0: &a0 [x, x]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{strings.Repeat(compress("zstd", strings.Repeat("\x00", 1<<20)), 1000), "decompresses past the limit"},
		{zeros, "decompresses past the limit"},
		{vcrpyEncoded("gzip", zeros), "decompresses past the limit"},
		{compress("gzip", "interactions: ["+strings.Repeat("a,", 5<<20)), "keys and values"},
		{`{"log":{"entries":[{"request":{"headers":[` + strings.Repeat("{},", 4<<20) + `{}]}}]}}`, "over the limit of 8 MB"},
		{laughs, "aliases expand past the limit"},
		{"interactions: &a [*a]", "contains it"},
		{"interactions: " + strings.Repeat("[", 1e5), "depth of 1000"},
		{`{"interactions":` + strings.Repeat("[", 1e5), "limit of 1000"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse("f", []byte(c[0]))
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, c[1])
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100<<20), c[1])
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range samples() {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse("f", data)
		if err != nil {
			return
		}
		c.Secrets()
		var out strings.Builder
		if c.Write(&out) == nil {
			again, err := Parse("f", []byte(out.String()))
			require.NoError(t, err)
			require.Len(t, again.Interactions, len(c.Interactions))
		}
	})
}
