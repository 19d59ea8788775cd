package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func integer(i int) json.Number { return json.Number(strconv.Itoa(i)) }

// satisfiable draws a schema that some value fits.
func satisfiable(t *rapid.T, depth int) object {
	between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "int") }
	kinds := 4
	if depth < 3 {
		kinds = 8
	}
	switch between(0, kinds) {
	case 0:
		least := between(0, 40)
		return object{{"type", "string"}, {"minLength", integer(least)}, {"maxLength", integer(least + between(0, 40))}}
	case 1:
		step, k := between(1, 9), between(-50, 50)
		return object{
			{"type", rapid.SampledFrom([]string{"integer", "number"}).Draw(t, "type")}, {"multipleOf", integer(step)},
			{"exclusiveMinimum", integer(step*k - between(1, 30))}, {"maximum", integer(step*k + between(0, 30))},
		}
	case 2:
		atoms := rapid.SampledFrom([]string{`[a-f]+`, `\d{2,4}`, `(x|yz)*`, `-?`, `\.`, `[^a-z]`, `\w\s`, `é`})
		return object{{"type", "string"}, {"pattern", "^" + strings.Join(rapid.SliceOfN(atoms, 1, 4).Draw(t, "atoms"), "") + "$"}}
	case 3:
		return object{{"enum", []any{rapid.String().Draw(t, "value"), integer(between(0, 9)), nil}}}
	case 4:
		return object{{"type", rapid.SampledFrom(typeNames).Draw(t, "type")}}
	case 5:
		return object{{"type", "array"}, {"items", satisfiable(t, depth+1)}, {"minItems", integer(between(0, 3))}}
	case 6:
		return object{{"anyOf", []any{false, satisfiable(t, depth+1), object{{"type", "null"}}}}}
	}
	properties, required := object{}, []any{}
	names := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"url", "date", "city", "type", "pid", "..", "%41", "a~1/"}))
	for _, name := range rapid.SliceOfNDistinct(names, 0, 4, rapid.ID).Draw(t, "names") {
		properties.set(name, satisfiable(t, depth+1))
		if rapid.Bool().Draw(t, "required") {
			required = append(required, name)
		}
	}
	return object{{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}}
}

func TestExamplesFitTheSchemaAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := requiring("v", string(appendJSON(nil, satisfiable(t, 0))))
		n := rapid.IntRange(0, 40).Draw(t, "n")
		reference := referenceSchema(source)
		require.NotNil(t, reference, source)
		for flavour := Plain; flavour <= Invalid; flavour++ {
			args, err := compile(source).Example(n, flavour)
			if flavour != Plain && err != nil {
				require.ErrorIs(t, err, ErrNoRoom)
				continue
			}
			require.NoError(t, err, source)
			require.Equal(t, flavour == Invalid, reference.Validate(decode(t, args)) != nil, source)
			again, _ := (&Schema{source: source}).Example(n, flavour)
			require.Equal(t, args, again)
		}
	})
}

// arbitrary draws JSON made of keywords, which is often not a valid schema.
func arbitrary(t *rapid.T, depth int) any {
	kinds := 1
	if depth < 3 {
		kinds = 4
	}
	switch kind := rapid.IntRange(0, kinds).Draw(t, "kind"); {
	case depth > 0 && kind <= 1:
		return rapid.SampledFrom([]any{nil, true, false, "string", "object", "a#b", "a#", "9", integer(0), integer(-1), integer(2),
			json.Number("1.0"), json.Number("1.5"), object{}, []any{}}).Draw(t, "leaf")
	case depth > 0 && kind == 2:
		return []any{arbitrary(t, depth+1), arbitrary(t, depth+1)}
	}
	keywords := append(slices.Sorted(maps.Keys(shapes())), "const", "default", "additionalItems", "other")
	var o object
	for range rapid.IntRange(1, 2).Draw(t, "members") {
		o.set(rapid.SampledFrom(keywords).Draw(t, "keyword"), arbitrary(t, depth+1))
	}
	return o
}

func TestMetaErrorAgreesWithTheMetaschema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			source := string(appendJSON(nil, arbitrary(t, 0)))
			require.Equal(t, passesMetaschema(t, source), compile(source).MetaError() == nil, source)
		}
	})
}

func TestValidateNeverBlamesWhatTheSchemaAsWrittenAccepts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			source, args := string(appendJSON(nil, arbitrary(t, 0))), appendJSON(nil, arbitrary(t, 1))
			if reference := referenceSchema(source); reference != nil && reference.Validate(decode(t, args)) == nil {
				require.NoError(t, compile(source).Validate(args), "%s against %s", args, source)
			}
		}
	})
}

func FuzzSchema(f *testing.F) {
	f.Add(weather, `{"city":"Oslo"}`, uint8(0))
	f.Add(chain(3, `{"oneOf":[NEXT,{"items":[NEXT],"minItems":2,"uniqueItems":true}]}`), `[[1e3]]`, uint8(1))
	f.Add(`{"type":"OBJECT","properties":{"a":{"pattern":"^(?=a)[a-c]{2,}$","nullable":true},"b":{"multipleOf":0.5,"maximum":"9"}}}`, `{}`, uint8(3))
	f.Add(`{"patternProperties":{"^a":{"enum":[{},[1]]}},"if":{"required":["a"]},"then":{"not":{"$ref":"#/x"}},"x":{"contains":{}}}`, `{"a":{}}`, uint8(6))
	f.Fuzz(func(t *testing.T, source, args string, n uint8) {
		s := compile(source)
		flavour := Flavour(n) % (Invalid + 1)
		example, err := s.Example(int(n), flavour)
		if err == nil {
			require.True(t, json.Valid(example))
			require.Equal(t, flavour == Invalid, s.Validate(example) != nil)
		}
		for _, err := range []error{err, s.MetaError(), s.Validate([]byte(args))} {
			if err != nil {
				require.NotContains(t, err.Error(), "\n")
				require.Less(t, len(err.Error()), 400)
			}
		}
		if json.Valid([]byte(source)) {
			require.True(t, json.Valid(FromGemini([]byte(source))))
		}
	})
}
