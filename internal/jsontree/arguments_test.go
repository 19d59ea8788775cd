package jsontree

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestArgumentsThatMeanTheSameShareAKey(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{``, `{}`, true},
		{" null\n", `{ }`, true},
		{`{"a":1,"b":"é"}`, `{ "b":"\u00e9", "a":1.0 }`, true},
		{`{"a":`, `{"a":`, true},
		{`{"a":`, `{"b":`, false},
		{`{"a":null}`, `{}`, false},
		{`[]`, `{}`, false},
		{`{"a":1}`, `{"a":"1"}`, false},
	} {
		assert.Equal(t, test.same, SameArguments(test.a, test.b), "%+v", test)
		assert.Equal(t, test.same, CanonicalArguments(test.a) == CanonicalArguments(test.b), "keys of %+v", test)
	}
}

func TestOnlyTheKeyRoundsLargeNumbers(t *testing.T) {
	const exact, rounded = `{"id":9007199254740993}`, `{"id":9007199254740992}`
	assert.False(t, SameArguments(exact, rounded))
	assert.Equal(t, CanonicalArguments(exact), CanonicalArguments(rounded))
}

func TestCompareArguments(t *testing.T) {
	for _, test := range []struct {
		old, new string
		want     []Difference
		ok       bool
	}{
		{`{"a":`, `{"a":`, nil, true},
		{``, `null`, nil, true},
		{`{"a":[1,2]}`, `{"a":[1,3]}`, []Difference{{Path: "/a/1", Old: "2", New: "3"}}, true},
		{``, `{"a":"x"}`, []Difference{{Path: "/a", New: `"x"`}}, true},
		{`{"a":1}`, `null`, []Difference{{Path: "/a", Old: "1"}}, true},
		{`{"a":`, `{}`, nil, false},
		{`{}`, `{"a":`, nil, false},
	} {
		differences, ok := CompareArguments(test.old, test.new)
		assert.Equal(t, test.want, differences, "%+v", test)
		assert.Equal(t, test.ok, ok, "%+v", test)
	}
}

func TestStringsAreValuesAndNeverKeys(t *testing.T) {
	for text, want := range map[string][]string{
		`{"a":"x","b":["y",1,{"c":"z"},"w"],"d":{"e":null},"f":"v"}`: {"x", "y", "z", "w", "v"},
		`{"a":"","b":"\u00e9\n"}`:                                    {"é\n"},
		`{"a":"x","a":"y"}`:                                          {"x", "y"},
		`{"a":"whole","b":"cu`:                                       {"whole"},
		`"alone"`:                                                    {"alone"},
		`not JSON`:                                                   nil,
	} {
		assert.Equal(t, want, Strings(text), text)
	}
}

func TestUnwrap(t *testing.T) {
	assert.Equal(t, "two\nlines", Unwrap(`{"output":"two\nlines"}`))
	assert.Equal(t, `{"a":"x"}`, Unwrap(`{"output":{"a":"x"}}`))
	for _, text := range []string{``, `{}`, `{"a":1,"b":2}`, `["x"]`, `"x"`, `{"a":`} {
		assert.Equal(t, text, Unwrap(text))
	}
}

func TestUnclosed(t *testing.T) {
	for object, want := range map[string]string{
		`{}`: `{`, ` {"a":"}"} `: `{"a":"}"`, `{"a":{"b":1}}`: `{"a":{"b":1}`, `{"a":10}`: `{"a":10 `,
	} {
		assert.Equal(t, want, Unclosed(object))
		assert.True(t, Same(object, Unclosed(object)+"}"), object)
	}
}
