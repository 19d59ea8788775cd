package schema

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const weather = `{"type":"object","properties":{"city":{"type":"string","description":"Where to look"},` +
	`"unit":{"enum":["celsius","fahrenheit"]},"days":{"type":"integer","minimum":1}},"required":["city"],"additionalProperties":false}`

// requiring returns the schema of an object with one required property.
func requiring(name, property string) string {
	return fmt.Sprintf(`{"type":"object","properties":{%s:%s},"required":[%[1]s]}`, appendJSON(nil, name), property)
}

func compile(source string) *Schema { return Compile([]byte(source)) }

func assertError(t *testing.T, want string, err error) {
	t.Helper()
	if want == "" {
		assert.NoError(t, err)
	} else {
		assert.EqualError(t, err, want)
	}
}

func TestValidate(t *testing.T) {
	v := func(property string) string { return requiring("v", property) }
	pets := v(`{"oneOf":[{"properties":{"kind":{"const":"cat"},"lives":{"type":"integer"}},"required":["lives"]},` +
		`{"properties":{"kind":{"const":"dog"},"bark":{"type":"string"}}}]}`)
	for name, c := range map[string]struct{ schema, args, want string }{
		"fits":               {weather, `{"city":"Oslo"}`, ""},
		"wrong type":         {weather, `{"city":1}`, "/city: expected string, got number"},
		"missing":            {weather, `{}`, "missing properties: 'city'"},
		"unknown":            {weather, `{"city":"","z":1,"a":2,"m":3}`, "unknown properties: 'a', 'm', 'z'"},
		"first of several":   {weather, `{"days":0,"city":1}`, "/city: expected string, got number"},
		"last duplicate":     {weather, `{"city":1,"city":""}`, ""},
		"cut short":          {weather, `{"city":`, `not valid JSON: unexpected EOF within "/city" after offset 8`},
		"no text":            {weather, ``, "not valid JSON: unexpected EOF"},
		"two values":         {weather, `{}{}`, "not valid JSON: more text follows the value after offset 2"},
		"empty schema":       {``, `[]`, "expected object, got array"},
		"broken schema":      {`{"type":`, `1`, ""},
		"dangling reference": {v(`{"$ref":"#/$defs/gone"}`), `{"v":1}`, ""},
		"big integer":        {v(`{"const":9007199254740993}`), `{"v":9007199254740993}`, ""},
		"big integer off":    {v(`{"enum":[9007199254740993]}`), `{"v":9007199254740992}`, "/v: value must be 9007199254740993"},
		"big bound":          {v(`{"maximum":9007199254740992}`), `{"v":9007199254740993}`, "/v: must be <= 9007199254740992, got 9007199254740993"},
		"enum with percent":  {v(`{"enum":["5%d",null]}`), `{"v":""}`, `/v: value must be one of "5%d", null`},
		"union of types":     {v(`{"anyOf":[{"type":"string"},{"type":"null"}]}`), `{"v":1}`, "/v: expected string or null, got number"},
		"tagged union":       {pets, `{"v":{"kind":"dog","bark":1}}`, "/v/bark: expected string, got number"},
		"awkward name":       {requiring("a/b é\n\x1b", `{"type":"null"}`), `{"a/b é\n\u001b":1}`, `/a~1b é\n\x1b: expected null, got number`},
		"format":             {v(`{"format":"email"}`), `{"v":"x"}`, ""},
		"lookahead":          {v(`{"type":"string","pattern":"^(?=a)"}`), `{"v":1}`, "/v: expected string, got number"},
		"negated lookahead":  {v(`{"not":{"pattern":"^(?=a)"}}`), `{"v":"b"}`, ""},
		"lookahead in oneOf": {v(`{"oneOf":[{"pattern":"^(?=a)"},{"pattern":"^(?!a)"}]}`), `{"v":"b"}`, ""},
		"lookahead in names": {`{"patternProperties":{"^(?!_)":{}},"additionalProperties":false}`, `{"a":1}`, ""},
		"code points":        {v(`{"pattern":"^[\\u0041-\\u005A]$"}`), `{"v":"a"}`, `/v: does not match pattern '^[\\x{0041}-\\x{005A}]$'`},
		"flawed keyword":     {`{"properties":{"v":{"type":"string","required":true}},"required":null}`, `{"v":1}`, "/v: expected string, got number"},
		"gemini":             {v(`{"type":"ARRAY","min_items":"2"}`), `{"v":[1]}`, "/v: minimum 2 items required, but found 1 items"},
		"nullable":           {v(`{"type":"string","enum":["a"],"nullable":true}`), `{"v":null}`, ""},
		"draft 4 bound":      {v(`{"minimum":1,"exclusiveMinimum":true}`), `{"v":1}`, "/v: must be > 1, got 1"},
		"draft 7 tuple":      {v(`{"items":[{"type":"null"}],"additionalItems":false}`), `{"v":[null,1]}`, "/v: only 1 items are allowed, but found 2 items"},
		"prefixItems":        {v(`{"prefixItems":[{"type":"null"}],"items":{"type":"string"}}`), `{"v":[null,1]}`, "/v/1: expected string, got number"},
		"reference to tuple": {v(`{"prefixItems":[{"type":"null"},{"$ref":"#/properties/v/prefixItems/0"}]}`), `{"v":[null,1]}`, "/v/1: expected null, got number"},
		"definitions": {`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"n":{"type":"null"}},"additionalProperties":{"$ref":"#/definitions/n"}}`,
			`{"v":1}`, "/v: expected null, got number"},
	} {
		t.Run(name, func(t *testing.T) { assertError(t, c.want, compile(c.schema).Validate([]byte(c.args))) })
	}
}

func TestReferencesAreNeverRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "never.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"type":"null"}`), 0o600))
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	for _, ref := range []string{"file://" + filepath.ToSlash(file), filepath.ToSlash(file), server.URL} {
		s := compile(requiring("v", fmt.Sprintf(`{"$ref":%q}`, ref)))
		assert.NoError(t, s.Validate([]byte(`{"v":1}`)))
		_, err := s.Example(0, Plain)
		assert.ErrorContains(t, err, "is outside the schema")
	}
}

// chain returns a schema whose every definition refers to the next through link.
func chain(length int, link string) string {
	var defs strings.Builder
	for i := range length {
		fmt.Fprintf(&defs, `"d%d":%s,`, i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
	}
	return fmt.Sprintf(`{"$ref":"#/$defs/d0","$defs":{%s"d%d":{"type":"string"}}}`, defs.String(), length)
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct{ schema, want string }{
		"many items":       {requiring("v", `{"type":"array","minItems":1e9}`), "/v: minItems 1000000000 is over the limit"},
		"many properties":  {`{"minProperties":1e30}`, "too many properties"},
		"nested items":     {requiring("v", `{"minItems":5000,"items":{"minItems":5000,"items":{"type":"null"}}}`), "steps"},
		"long string":      {requiring("v", `{"type":"string","minLength":1e9}`), "/v: the smallest value is over the limit"},
		"long strings":     {requiring("v", `{"minItems":900,"items":{"minLength":900000}}`), "over the limit"},
		"huge pattern":     {requiring("v", `{"pattern":"`+strings.Repeat("a{1000}", 3000)+`"}`), "/v: cannot generate text"},
		"huge exponent":    {requiring("v", `{"minimum":1e999999999}`), "digits"},
		"reference cycle":  {`{"$ref":"#"}`, "infinite loop"},
		"endless":          {requiring("v", `{"$ref":"#"}`), "requires itself"},
		"allOf fan-out":    {chain(60, `{"allOf":[NEXT,NEXT]}`), "steps"},
		"anyOf fan-out":    {chain(60, `{"anyOf":[NEXT,NEXT]}`), "steps"},
		"property fan-out": {chain(30, `{"type":"object","properties":{"a":NEXT,"b":NEXT},"required":["a","b"]}`), "limit"},
		"long chain":       {chain(9000, `NEXT`), "steps"},
		"deep schema":      {strings.Repeat(`{"not":`, 5000) + "{}" + strings.Repeat("}", 5000), "deep"},
		"many subschemas":  {`{"anyOf":[` + strings.Repeat("{},", maxSubschemas) + `{}]}`, "subschemas"},
		"large schema":     {strings.Repeat(" ", MaxSchemaBytes) + "{}", "bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			s := compile(c.schema)
			_, err := s.Example(0, Plain)
			assert.ErrorContains(t, err, c.want)
			assert.NotPanics(t, func() { _ = s.Validate([]byte(`{"v":[]}`)) })
		})
	}
}

func TestValidatePassesWhatItCannotExamine(t *testing.T) {
	doubling := compile(`{"type":"array","anyOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`)
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth)) }
	assert.Error(t, doubling.Validate(nested(5)))
	assert.NoError(t, doubling.Validate(nested(60)))
	assert.NoError(t, doubling.Validate(nested(1e6)))
	assert.NoError(t, compile(`{"type":"integer"}`).Validate([]byte(`1e-99999999`)))
}

func TestLargeArgumentsAreExamined(t *testing.T) {
	args := `[` + strings.Repeat(`1,`, 300_000) + `"x"]`
	assertError(t, "/300000: expected integer, got string", compile(`{"items":{"type":"integer"}}`).Validate([]byte(args)))
}

func TestMetaError(t *testing.T) {
	for source, want := range map[string]string{
		weather:                               "",
		``:                                    "",
		`{"pattern":"(?=","$ref":"no where"}`: "",
		`{"properties":{"type":{}},"default":{"type":1},"nullable":true}`: "",
		`{"required":null}`:                 "/required: expected an array of distinct strings, got null",
		`{"items":[{}]}`:                    "/items: expected a schema, got [{}]",
		`{"anyOf":[{"maxLength":-1}]}`:      "/anyOf/0/maxLength: expected a non-negative integer, got -1",
		requiring("v", `{"type":"STRING"}`): `/properties/v/type: expected one of string, number, integer, boolean, array, object, null, or an array of them, got "STRING"`,
	} {
		assertError(t, want, compile(source).MetaError())
	}
}

func TestFromGemini(t *testing.T) {
	for from, want := range map[string]string{
		`{"type":"OBJECT","properties":{"z":{"type":"STRING","nullable":true},"nullable":{"type_":3}},"propertyOrdering":["z"]}`: `{"type":"object","properties":{"z":{"type":["string","null"]},"nullable":{"type":"integer"}}}`,

		`{"max_items":"9007199254740993","minimum":1.10}`:         `{"maxItems":9007199254740993,"minimum":1.10}`,
		`{"any_of":[{"type":"NUMBER"}],"nullable":true}`:          `{"anyOf":[{"type":"number"},{"type":"null"}]}`,
		`{"ref":"#/defs/a","defs":{"a":{"type":"BOOLEAN"}}}`:      `{"$ref":"#/$defs/a","$defs":{"a":{"type":"boolean"}}}`,
		`{"ref":"#/defs/a","nullable":true,"defs":{"a":{}}}`:      `{"$defs":{"a":{}},"anyOf":[{"$ref":"#/$defs/a"},{"type":"null"}]}`,
		`{"type":"INTEGER","format":"enum","enum":["101","202"]}`: `{"type":"integer","enum":[101,202]}`,
		`{"type":"TYPE_UNSPECIFIED","example":{"type":"STRING"}}`: `{"examples":[{"type":"STRING"}]}`,
		weather:    weather,
		`{"type":`: `{"type":`,
	} {
		assert.Equal(t, want, string(FromGemini([]byte(from))))
	}
}

func TestCompileCaches(t *testing.T) {
	raw := []byte(`{"title":"cached","type":"null"}`)
	s := Compile(raw)
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = Compile(raw).MetaError() }))
	assert.Same(t, s, compile(string(raw)))
	clear(raw)
	assert.Error(t, s.Validate([]byte(`1`)), "the caller's slice was retained")
}

func TestCacheIsBounded(t *testing.T) {
	c := cache{limit: 10 * entryBytes}
	for i := range 100 {
		c.get(fmt.Appendf(nil, `{"const":%d}`, i))
		require.Less(t, len(c.schemas), 10)
	}
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			s := compile(requiring("shared", `{"type":"string"}`))
			args, err := s.Example(n%2, Plain)
			assert.NoError(t, err)
			assert.NoError(t, s.Validate(args))
			assert.NoError(t, s.MetaError())
			clear(args)
		})
	}
	group.Wait()
}
