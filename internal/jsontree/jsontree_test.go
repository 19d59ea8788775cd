package jsontree

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// generic rebuilds a value as encoding/json would give it.
func generic(n Node) any {
	switch n.Kind() {
	case Object:
		object := map[string]any{}
		for key, value := range n.Members() {
			object[key] = generic(value)
		}
		return object
	case Array:
		list := []any{}
		for item := range n.Items() {
			list = append(list, generic(item))
		}
		return list
	case String:
		return n.Str()
	case Number:
		return json.Number(n.Raw())
	case Bool:
		return n.Bool()
	}
	return nil
}

func agreeWithStandardLibrary(t require.TestingT, data []byte) {
	doc, err := Parse(data)
	require.Equal(t, json.Valid(data), err == nil, "%q: %v", data, err)
	if err != nil {
		return
	}
	defer doc.Release()
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	var want any
	require.NoError(t, decoder.Decode(&want))
	// Invalid UTF-8 is kept, where the standard library replaces it.
	if strings.ToValidUTF8(string(data), "") == string(data) {
		assert.Equal(t, want, generic(doc.Root()))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,{"b":null}],"c":"\u00e9\n","a\"":true,"":{}}`, ` [ [ ] , { } ] `, `"x"`, `{"a":1,"a":2}`,
		``, `{`, `{"a"}`, `[1,]`, `{} x`, `[1 2]`, `{"a"::1}`, `01`, `"\x"`, "\"\n\"", `nul`, `{"a":1,}`, `[}`, `1.`, `"\ud800"`,
		`{"\ud800x":1,"\u00e9":{},"":0}`, `[-]`, `[1e]`, `{"a":1 "b":2}`, `[,1]`, `{,}`, "\"\x00\"", `[tru]`, `-01`, `1.e1`, ` 1 `,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { agreeWithStandardLibrary(t, data) })
}

func values(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{rapid.String().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		choices = append(choices, rapid.SliceOfN(values(depth-1), 0, 4).AsAny(), rapid.MapOfN(rapid.String(), values(depth-1), 0, 4).AsAny())
	}
	return rapid.OneOf(choices...)
}

func TestAnyValueIsReadAndEqualsItsIndentedForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := values(3).Draw(t, "value")
		compact, err := json.Marshal(value)
		require.NoError(t, err)
		indented, err := json.MarshalIndent(value, "\r", "\t")
		require.NoError(t, err)
		agreeWithStandardLibrary(t, indented)
		assert.True(t, Same(string(compact), string(indented)))
		assert.NotContains(t, OneLine(string(indented)), "\n")
	})
}

// Every byte is tried at every place of the words in which strings are read.
func TestEachByteOfAStringIsChecked(t *testing.T) {
	for c := range 256 {
		for at := range 36 {
			for _, escape := range []string{"", `\`, `\u00`} {
				agreeWithStandardLibrary(t, []byte(`["`+strings.Repeat("é"[at%2:], at/2)+escape+string([]byte{byte(c)})+strings.Repeat("0", at%19)+`"]`))
			}
		}
	}
	for depth, valid := range map[int]bool{maxDepth: true, maxDepth + 1: false} {
		assert.Equal(t, valid, Valid(strings.Repeat("[", depth)+strings.Repeat("]", depth)))
	}
}

func TestADocumentThatGoesOnFromAnotherIsIndexedAsIfAlone(t *testing.T) {
	start := `{"schema":{"a":[1]},"messages":[` + strings.Repeat(`{"role":"user","content":"Some words.\n"},`, leastReused/32)
	rapid.Check(t, func(t *rapid.T) {
		var recent Recent
		tail, _ := json.Marshal(rapid.SliceOfN(values(2), 1, 4).Draw(t, "tail"))
		earlier := []byte(start + string(tail[1:]) + `,"n":12}`)
		doc, err := recent.Parse(earlier, "schema")
		require.NoError(t, err)
		recent.Keep(doc)

		cut := len(start) + rapid.IntRange(0, len(earlier)-len(start)).Draw(t, "cut")
		more := rapid.SampledFrom([]string{"", "3", `"`, ",1", `,{"a":"b"}`, "]", "\\"}).Draw(t, "more")
		later := slices.Concat(earlier[:cut], []byte(more), earlier[cut:], []byte(" "))
		want, wantErr := Parse(later, "schema")
		require.Len(t, recent.kept, 1)
		got, err := recent.Parse(later, "schema")
		require.Equal(t, wantErr, err)
		require.Empty(t, recent.kept, "the earlier index must have been taken")
		if err == nil {
			require.True(t, slices.Equal(want.entries, got.entries))
		}
		runtime.KeepAlive(earlier)
	})
}

func TestOpaqueObjectsAreWholeButChecked(t *testing.T) {
	doc, err := ParseString(`{"schema":{"a":1},"list":[{"schema":[2]}],"after":3}`, "schema")
	require.NoError(t, err)
	root := doc.Root()
	assert.Equal(t, `{"a":1}`, root.Get("schema").Raw())
	assert.Zero(t, root.Get("schema").Len())
	assert.Equal(t, 2, root.Get("list").First().Get("schema").First().Int())
	assert.Equal(t, 3, root.Get("after").Int())

	_, err = ParseString(`{"schema":{"a":}}`, "schema")
	assert.Error(t, err)
}

func TestErrorsNameThePlace(t *testing.T) {
	_, err := ParseString("{\n  \"messages\": [1, oops]\n}")
	assert.ErrorContains(t, err, "line 2, column 19 (in /messages/1)")
	_, err = ParseString(strings.Repeat("[", 20000))
	assert.ErrorContains(t, err, "depth")
	_, err = ParseString("[" + strings.Repeat("0,", MaxValues) + "0]")
	assert.ErrorContains(t, err, "limit")
}

func TestSame(t *testing.T) {
	for _, pair := range [][2]string{
		{`{"a":1,"b":"é"}`, `{ "b":"\u00e9", "a":1.0 }`}, {`100`, `1e2`}, {`0.50`, `5E-1`}, {`-0`, `0`}, {`not JSON`, `not JSON`},
	} {
		assert.True(t, Same(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{
		{`9007199254740993`, `9007199254740992`}, {`[1,2]`, `[2,1]`}, {`{"a":null}`, `{}`}, {`1`, `"1"`}, {`-1`, `1`}, {`1e999999999`, `1e999999998`},
	} {
		assert.False(t, Same(pair[0], pair[1]), pair)
	}
}
