package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A validator is a compiled schema.
type validator struct {
	root        *jsonschema.Schema
	subschemas  int
	patternRoom budget
	weight      int  // estimated bytes of memory
	loosened    bool // whether a constraint was left out
	// document is the schema as compiled, for exact values in messages.
	document func() any
}

const (
	resourceURL = "schema:///tool.json"
	// Every schema is recast in draft 2019-09, because the library takes
	// quadratic time to compile 2020-12.
	draftURL = "https://json-schema.org/draft/2019-09/schema"

	orderKeyword    = "x-steptwo-order"
	patternKeyword  = "x-steptwo-pattern"
	danglingKeyword = "x-steptwo-dangling"
)

func newValidator(source string) (v *validator, err error) {
	root, err := parse([]byte(source))
	if errors.Is(err, errLimit) {
		return nil, err
	} else if err != nil {
		return nil, malformed(err)
	} else if !isSchema(root) {
		return nil, faultf("expected a schema, got %s", typeOf(root))
	}
	v = &validator{patternRoom: maxPatternSize}
	root = fromGemini(root)
	var written any
	if strings.Contains(source, `ref"`) {
		written = unordered(root)
	}
	root = v.recast(root, written)
	v.weight += instructionBytes * (maxPatternSize - max(0, int(v.patternRoom)))
	if v.subschemas > maxSubschemas {
		return nil, fmt.Errorf("it has over %d subschemas", maxSubschemas)
	}
	if o, ok := root.(object); ok {
		root = append(o, member{"$schema", draftURL})
	}

	// The library panics on some references into what is not a schema.
	defer func() {
		if r := recover(); r != nil {
			v, err = nil, faultf("%v", r)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft2019
	compiler.ExtractAnnotations = true
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("$ref %q is outside the schema, and is never read", address)
	}
	compiler.RegisterExtension(orderKeyword, nil, notes{})
	text := appendJSON(nil, root)
	v.document = sync.OnceValue(func() any {
		document, _ := parse(text)
		return unordered(document)
	})
	if err = compiler.AddResource(resourceURL, bytes.NewReader(text)); err == nil {
		v.root, err = compiler.Compile(resourceURL)
	}
	if err != nil {
		if inner := errors.Unwrap(err); inner != nil {
			err = inner
		}
		return nil, faultf("%s", strings.NewReplacer("jsonschema: ", "", resourceURL, "").Replace(err.Error()))
	}
	return v, nil
}

// recast rewrites a schema as one that the library accepts. Providers take
// schemas with flaws such as "required": null, so a flawed keyword is left out
// and the rest still applies.
func (v *validator) recast(schema, written any) any {
	v.subschemas++
	v.weight += entryBytes
	o, ok := schema.(object)
	if !ok || v.subschemas > maxSubschemas {
		v.loosened = v.loosened || !is[bool](schema)
		return schema != false
	}
	o = v.dropFlaws(fromOldDrafts(o))
	o = v.recastPatterns(o)
	if properties, ok := o.get("properties").(object); ok {
		names := make([]any, len(properties))
		for i, m := range properties {
			names[i] = m.name
		}
		o.set(orderKeyword, names)
	}
	if ref, _ := o.get("$ref").(string); written != nil && strings.HasPrefix(ref, "#/") && ref != "#/" {
		if target, recastRef := resolve(written, ref); target != nil {
			o.set("$ref", recastRef)
		} else {
			v.loosened = true
			o.rename("$ref", danglingKeyword)
		}
	}
	rewriteSubschemas(o, func(sub any) any { return v.recast(sub, written) })
	if o.has("prefixItems") {
		o.rename("items", "additionalItems")
		o.rename("prefixItems", "items")
	}
	return o
}

// resolve returns what a reference such as "#/a/0" points to, or nil, and the
// reference that points there once prefixItems has been recast.
func resolve(document any, ref string) (target any, recastRef string) {
	tokens := strings.Split(ref, "/")
	for i := 1; i < len(tokens); i++ {
		name, _ := url.PathUnescape(tokens[i])
		name = jsontext.Pointer("/" + name).LastToken()
		m, _ := document.(map[string]any)
		list, _ := document.([]any)
		document = m[name]
		if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(list) {
			document = list[index]
		}
		if isTuple := is[[]any](m["prefixItems"]); isTuple && name == "prefixItems" {
			tokens[i] = "items"
		} else if isTuple && name == "items" {
			tokens[i] = "additionalItems"
		}
	}
	return document, strings.Join(tokens, "/")
}

func fromOldDrafts(o object) object {
	for _, names := range [][2]string{{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}} {
		if exclusive, ok := o.get(names[1]).(bool); ok {
			if o.remove(names[1]); exclusive {
				o.rename(names[0], names[1])
			}
		}
	}
	if is[[]any](o.get("items")) {
		o.rename("items", "prefixItems")
		o.rename("additionalItems", "items")
	}
	o.remove("additionalItems", "$schema", "$vocabulary", "$recursiveAnchor", "regexProperties", orderKeyword, patternKeyword, danglingKeyword)
	return o
}

func (v *validator) dropFlaws(o object) object {
	if names, ok := o.get("required").([]any); ok {
		seen := map[any]bool{}
		o.set("required", slices.DeleteFunc(names, func(name any) bool {
			if !is[string](name) || seen[name] {
				return true
			}
			seen[name] = true
			return false
		}))
	}
	for keyword := range strings.FieldsSeq(countKeywords) {
		// The library would overflow an int.
		if count := o.get(keyword); is[json.Number](count) && rational(count).Cmp(big.NewRat(math.MaxInt32, 1)) > 0 {
			o.set(keyword, json.Number(strconv.Itoa(math.MaxInt32)))
		}
	}
	return slices.DeleteFunc(o, func(m member) bool {
		shape, known := shapes()[m.name]
		drop := known && !shape.fits(m.value) || m.name == "$dynamicRef" || m.name == "$recursiveRef"
		v.loosened = v.loosened || drop
		return drop
	})
}

// recastPatterns leaves out the patterns that Go cannot run.
func (v *validator) recastPatterns(o object) object {
	usable := func(pattern string) (string, bool) {
		re, err := compilePattern(pattern, &v.patternRoom)
		if err != nil {
			v.loosened = true
			return "", false
		}
		v.weight += 4 * entryBytes
		return re.String(), true
	}
	if pattern, ok := o.get("pattern").(string); ok {
		if translated, ok := usable(pattern); ok {
			o.set("pattern", translated)
		} else {
			o.rename("pattern", patternKeyword)
		}
	}
	if properties, ok := o.get("patternProperties").(object); ok {
		kept := object{}
		for _, m := range properties {
			if translated, ok := usable(m.name); ok {
				kept = append(kept, member{translated, m.value})
			}
		}
		if o.set("patternProperties", kept); len(kept) < len(properties) {
			o.remove("additionalProperties", "unevaluatedProperties")
		}
	}
	return o
}

// notes carries through compilation what the generator needs and the library
// does not keep.
type notes struct {
	order    []string // property names as written
	pattern  string   // a pattern that Go cannot run
	dangling string   // a $ref that leads nowhere
}

func (notes) Compile(_ jsonschema.CompilerContext, m map[string]any) (jsonschema.ExtSchema, error) {
	var n notes
	n.pattern, _ = m[patternKeyword].(string)
	n.dangling, _ = m[danglingKeyword].(string)
	names, _ := m[orderKeyword].([]any)
	for _, name := range names {
		n.order = append(n.order, fmt.Sprint(name))
	}
	if n.pattern == "" && n.dangling == "" && n.order == nil {
		return nil, nil
	}
	return n, nil
}

func (notes) Validate(jsonschema.ValidationContext, any) error { return nil }

func notesOf(s *jsonschema.Schema) notes {
	n, _ := s.Extensions[orderKeyword].(notes)
	return n
}
