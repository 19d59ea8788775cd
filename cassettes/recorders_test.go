package cassettes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func nock(response string) string {
	return "[\n" + `{"scope":"https://api.test:443","method":"POST","path":"/v1","body":` + question + `,"status":200,` + response + "}\n]"
}

func exvcr(bodyKey, response string) string {
	request := strings.Replace(`"body":"","request_body":""`, `"`+bodyKey+`":""`, fmt.Sprintf("%q:%q", bodyKey, question), 1)
	return "[\n" + `{"request":{` + request + `,"headers":[],"method":"post","url":"https://api.test/v1"},"response":{"type":"ok",` + response + "}}\n]"
}

func mapping(patterns, response string) string {
	return `{"request":{"method":"POST","urlPath":"/v1","bodyPatterns":[` + patterns + `]},"response":{` + response + `}}`
}

const (
	logged      = `{"at":1,"request":{"method":"POST","url":"https://api.test/v1","body":` + question + `},"response":{"status_code":200,"body":` + answer + `}}`
	mappingYAML = "---\nrequest:\n  url: /v1\n  method: POST\n  bodyPatterns:\n  - equalToJson: |-\n      {\n        \"q\" : \"é\"\n      }\n    ignoreExtraElements: true\n" +
		"response:\n  status: 200\n  body: '" + answer + "'\ninsertionIndex: 7\n"
)

func parsed(t *testing.T, file string) []Interaction {
	t.Helper()
	c, err := Parse("f", []byte(file))
	require.NoError(t, err)
	return c.Interactions
}

func TestMappingsComeInTheOrderInWhichTheyWereMade(t *testing.T) {
	earlier := strings.NewReplacer("/v1", "/first", "7", "3").Replace(mappingYAML)
	list := parsed(t, "# stubs\n"+mappingYAML+earlier+"---\n")
	require.Len(t, list, 2)
	assert.Equal(t, wireMockOrigin+"/first", list[0].Request.URL)
	assert.Equal(t, []int{17, 3}, []int{list[0].Line, list[1].Line})
}

func TestABodyStoredAsJSONKeepsItsSpelling(t *testing.T) {
	const body = `{"body":{"n":1.0E10},"cut":"\ud83d","q":"\u00e9"}`
	indented := strings.ReplaceAll(body, ",", ",\n  ")
	for _, file := range []string{nock(`"response":{}`), logged, "[" + logged + "]", mapping(`{"equalToJson":`+question+`}`, "")} {
		assert.Equal(t, body, string(parsed(t, strings.Replace(file, question, indented, 1))[0].Request.Body), file)
	}
	const reply = `{"body":{"a":1},"n":1.0E10}`
	assert.Equal(t, reply, string(parsed(t, nock(`"response":`+reply))[0].Response.Body))
}

func TestAPartOfABodyIsNotARequest(t *testing.T) {
	for _, pattern := range []string{
		`{"contains":"q"}`, `{"matchesJsonPath":"$.q"}`, `{"equalToJson":{"q":1},"ignoreExtraElements":true}`, `{"equalToJson":{"q":"${json-unit.any-string}"}}`,
	} {
		assert.Empty(t, parsed(t, mapping(pattern, ""))[0].Request.Body, pattern)
	}
}

func TestNoAnswerIsABrokenResponse(t *testing.T) {
	for _, file := range []string{
		mapping("", `"fault":"CONNECTION_RESET_BY_PEER"`),
		strings.Replace(exvcr("body", `"status_code":null,"body":"timeout"`), `"ok"`, `"error"`, 1),
		`{"request":{"method":"GET","url":"https://api.test"},"response":null}`,
	} {
		res := parsed(t, file)[0].Response
		assert.True(t, res.Broken && res.Status == 0 && len(res.Body) == 0, file)
	}
}

func TestCredentialsAreFoundInEachRecordersHeaders(t *testing.T) {
	key := "Bearer " + fakeKeys()(40)
	for _, file := range []string{
		nock(`"reqheaders":{"authorization":"` + key + `"}`),
		strings.Replace(exvcr("body", `"status_code":200`), `[]`, `{"Authorization":"`+key+`"}`, 1),
		strings.Replace(mapping("", ""), `"method"`, `"headers":{"Authorization":{"equalTo":"`+key+`"}},"method"`, 1),
		strings.Replace(logged, `"method"`, `"headers":{"authorization":"`+key+`"},"method"`, 1),
	} {
		assert.Len(t, parsed(t, file)[0].Secrets(), 1, file)
	}
}

func TestAMappingsBodyIsReadFromItsFilesFolderOnly(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		return path
	}
	naming := func(file string) string { return mapping("", `"bodyFileName":"`+file+`"`) }
	write("__files/chat/a.json", answer)
	write("private.txt", "mine")
	c, err := Load(write("mappings/chat/a.json", naming("chat/a.json")))
	require.NoError(t, err)
	assert.Equal(t, answer, string(c.Interactions[0].Response.Body))

	for _, path := range []string{
		write("mappings/b.json", naming("missing.json")), write("mappings/c.json", naming("../private.txt")), write("d.json", naming("chat/a.json")),
	} {
		_, err = Load(path)
		assert.ErrorContains(t, err, ":1: the response's body is in __files/")
		assert.NotErrorIs(t, err, ErrNotCassette)
	}
	_, err = Parse(filepath.Join(dir, "mappings", "upload"), []byte(naming("chat/a.json")))
	assert.ErrorContains(t, err, "did not come from a file")
}

func TestOtherRecordersDamageIsNamed(t *testing.T) {
	sound := nock(`"response":""`)
	for _, c := range [][2]string{
		{sound[:40], "f:2: the JSON is cut short"},
		{sound[:len(sound)-1], "the JSON is cut short"},
		{"```json\n" + sound + "\n```\n", "remove the Markdown fence"},
		{"// mine\n" + exvcr("body", `"status_code":200`), "remove the // comment"},
		{"```json\n" + mapping("", "") + "\n```\n", "remove the Markdown fence"},
		{sound + "]", "f:3: text after the end"},
		{strings.Replace(sound, "\n]", ",\n{}]", 1), "f:3: the definition needs a scope"},
		{strings.Replace(sound, "200", "7", 1), "f:2: the response has no valid status"},
		{nock(`"response":"zz","responseIsBinary":true`), "f:2: response body: encoding/hex"},
		{exvcr("body", "")[:40], "f:2: the JSON is cut short"},
		{exvcr("body", `"status_code":200,"binary":true,"body":"!"`), "f:2: illegal base64"},
		{mapping("", "")[:70], "f:1: the JSON is cut short"},
		{mappingYAML[:strings.Index(mappingYAML, "response")], "f:2: the mapping needs a request and a response"},
		{mappingYAML + mappingYAML[:20], "f:16: the mapping needs"},
		{mappingYAML + strings.Replace(mappingYAML, "url: /v1", "url: a: b", 1), "f:17: invalid YAML"},
		{logged + "\n" + logged[:30], "f:2: the JSON is cut short"},
		{logged + "\n" + `{"request":{}}`, "f:2: the record needs"},
	} {
		_, err := Parse("f", []byte(c[0]))
		assert.ErrorContains(t, err, c[1])
		assert.NotErrorIs(t, err, ErrNotCassette, c[1])
	}
}

func TestAnotherKindOfFileIsNamed(t *testing.T) {
	const chat = `{"messages":[{"role":"user"}]}`
	for file, kind := range map[string]string{
		`{"info":{"_postman_id":"1"},"item":[]}`:          "a Postman collection",
		`{"consumer":{"name":"a"},"interactions":[]}`:     "a Pact contract",
		`[{"httpRequest":{},"httpResponse":{}}]`:          "MockServer's",
		"2871:4:type;4:http;":                             "mitmproxy's flows",
		"openapi: 3.1.0\n":                                "an OpenAPI description",
		`{"custom_id":"1","response":{"body":{}}}`:        "a batch's results",
		chat + "\n" + chat:                                "JSON Lines of requests",
		"{\"role\":\"user\"}\n{\"role\":\"tool\"}":        "JSON Lines with one message on each",
		"{\"a\":1}\r\n{\"a\":2}":                          "JSON Lines of some other",
		chat:                                              "a request's body",
		`{"choices":[]}`:                                  "a model's reply",
		`[{"role":"user"}]`:                               "a list of messages",
		"data: {}\n\n":                                    "a stream of events",
		"<!doctype html>":                                 "HTML",
		"[]":                                              "an empty list",
		`[{"scope":"read","path":"/"}]`:                   "a JSON list of some other",
		`{"request":{"id":1},"response":{"status":200}}`:  `a JSON object whose first key is "request"`,
		"# mine\nrequest:\n  size: 1\nresponse: [a, b]\n": `YAML whose first key is "request"`,
		"[section]\nkey = 1\n":                            "plain text",
		"PK\x03\x04\x00":                                  "a zip archive",
		"[" + chat + "]":                                  "a JSON list of requests",
		"\xfd7zXZ\x00":                                    "xz",
	} {
		_, err := Parse("f", []byte(file))
		assert.ErrorContains(t, err, "it looks like "+kind)
		assert.ErrorContains(t, err, "steptwo reads go-vcr, ")
	}
}
