package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/stub/wire"
)

// A reviewer walks one schema as it is written. It follows no reference, so
// its work is linear whatever the schema means.
type reviewer struct {
	review
	profile *Profile
	use     schemaUse
	class   wire.Class
	path    []schemaStep

	properties, enumValues, characters, levels int
	// refs holds the references in each definition, and under "#" those of the root.
	refs map[string][]string
}

// A schemaStep leads to a subschema: a keyword, and for some a name or index.
type schemaStep struct {
	keyword, name string
	index         int
	named, listed bool
}

func reviewSchema(profile *Profile, use schemaUse, text string) *review {
	if len(text) > schema.MaxSchemaBytes {
		return &review{}
	}
	doc, err := jsontree.ParseString(text)
	if err != nil {
		return &review{}
	}
	defer doc.Release()
	r := &reviewer{profile: profile, use: use, refs: map[string][]string{}}
	if root := doc.Root(); root.Kind() == jsontree.Object {
		r.checkRoot(root)
		// Anthropic's specification lets these two be null, as the metaschema does not.
		excused := root.Get("required").Kind() == jsontree.Null || root.Get("properties").Kind() == jsontree.Null
		if !excused && r.wants(violation{fault: notASchema}) {
			if err := schema.Compile(jsontree.Bytes(text)).MetaError(); err != nil {
				r.note(violation{fault: notASchema, fix: "write the schema in JSON Schema draft 2020-12"}, "%s", phrase.Printable(err.Error()))
			}
		}
		r.walk(root, "#", 0)
		r.checkWhole()
	}
	result := r.review
	return &result
}

// wants reports whether a fault would be graver than any noted so far.
func (r *reviewer) wants(s violation) bool {
	s.in = r.use
	class, _ := r.profile.judge(&s)
	return class != "" && (r.class == "" || slices.Index(classesByWeight, class) < slices.Index(classesByWeight, r.class))
}

// note keeps a fault of the current subschema, if it is the gravest so far.
func (r *reviewer) note(s violation, format string, args ...any) {
	if !r.wants(s) {
		return
	}
	s.in, s.name, s.message = r.use, strings.Clone(s.name), fmt.Sprintf(format, args...)
	// Providers write the place as a Python tuple, or as a proto path in two ways.
	var tuple []string
	var byName, byIndex string
	for _, at := range r.path {
		tuple, s.within = append(tuple, "'"+at.keyword+"'"), s.within+step(at.keyword)
		field := "." + snakeCase(at.keyword)
		byName, byIndex = byName+field, byIndex+field
		switch index := strconv.Itoa(at.index); {
		case at.named:
			tuple, s.within = append(tuple, "'"+at.name+"'"), s.within+step(at.name)
			byName, byIndex = byName+"["+at.name+"]", byIndex+"["+index+"].value"
		case at.listed:
			tuple, s.within = append(tuple, "'"+index+"'"), s.within+step(index)
			byName, byIndex = byName+"["+index+"]", byIndex+"["+index+"]"
		}
	}
	own := s.vars
	s.vars = vars{"context": "(" + strings.Join(tuple, ", ") + pick(len(tuple) == 1, ",)", ")"), "byName": byName, "byIndex": byIndex}
	for name, value := range own {
		s.vars[name] = strings.Clone(value)
	}
	r.worst, r.rule = s, pick(slices.Contains(strictSchema.faults, s.fault), strictSchema, badSchema)
	r.class, _ = r.profile.judge(&s)
}

// hasType reports whether a type, or a list of them, includes one in any letter case.
func hasType(types jsontree.Node, want string) bool {
	for one := range types.Items() {
		if strings.EqualFold(one.Str(), want) {
			return true
		}
	}
	return strings.EqualFold(types.Str(), want)
}

func (r *reviewer) checkRoot(root jsontree.Node) {
	const wrap = "make the root an object, and put anything else in one of its properties"
	switch types := root.Get("type"); {
	case !types.Given():
		r.note(violation{fault: rootUntyped, name: pick(root.Len() == 0, "empty", "filled"), fix: `give the root "type": "object"`}, "the root has no type")
	case types.Kind() == jsontree.String && !hasType(types, "object") && !strings.HasSuffix(r.use, inOutput) || r.use == inStrictOutput && !hasType(types, "object"):
		r.note(violation{fault: rootNotObject, name: types.Str(), fix: wrap}, "the root has type %s", Excerpt(types.Raw()))
	}
	for key, value := range root.Members() {
		if value.Given() && r.wants(violation{fault: rootUnion, name: key}) {
			r.note(violation{fault: rootUnion, name: key, fix: wrap}, "the root has `%s`", key)
		}
	}
	properties := root.Get("properties")
	if !properties.Exists() && root.Get("type").Given() {
		r.note(violation{fault: rootBare, name: pick(root.Get("additionalProperties").Exists() || root.Get("$ref").Exists(), "shaped", "plain"), fix: `add "properties": {}`}, "the root has no `properties`")
	}
	const longestKey = 64
	punctuation, checked := r.profile.allows(propertyKey)
	for key := range properties.Members() {
		if checked && (key == "" || len(key) > longestKey || !madeOf(key, punctuation)) {
			r.note(violation{fault: propertyKey, fix: "rename the property"}, "the property name %q is not 1 to %d %s", Excerpt(key), longestKey, onlyHas(punctuation))
		}
	}
}

// walk reviews a subschema that lies in a definition, under some levels of objects.
func (r *reviewer) walk(node jsontree.Node, definition string, level int) {
	if node.Kind() != jsontree.Object || len(r.path) > schema.MaxNesting {
		return
	}
	r.checkKeywords(node)
	r.checkType(node)
	r.checkValues(node)
	r.checkProperties(node, definition == "#")
	r.levels = max(r.levels, level)
	descend := func(child jsontree.Node, at schemaStep, definition string, level int) {
		r.path = append(r.path, at)
		if child.Kind() == jsontree.Bool && at.keyword == "properties" {
			r.note(violation{fault: schemaBoolean, fix: "give the property a type"}, "a property's schema is %s", child.Raw())
		}
		r.walk(child, definition, level)
		r.path = r.path[:len(r.path)-1]
	}
	for key, value := range node.Members() {
		index := 0
		switch key {
		case "$ref":
			r.refs[definition] = append(r.refs[definition], value.Str())
		case "items":
			descend(value, schemaStep{keyword: key}, definition, level)
		case "anyOf", "any_of", "oneOf", "allOf", "prefixItems":
			for child := range value.Items() {
				descend(child, schemaStep{keyword: key, index: index, listed: true}, definition, level)
				index++
			}
		case "properties", "$defs", "definitions":
			for name, child := range value.Members() {
				at := schemaStep{keyword: key, name: name, index: index, named: true}
				if r.characters += len(name); key == "properties" {
					descend(child, at, definition, level+1)
				} else {
					descend(child, at, pick(len(r.path) == 0, "#"+step(key)+step(name), "nested"), 0)
				}
				index++
			}
		case "enum":
			r.enumValues, r.characters = r.enumValues+value.Len(), r.characters+len(value.Raw())-3*value.Len()
		}
	}
}

func (r *reviewer) checkKeywords(node jsontree.Node) {
	var bounds []string
	for key, value := range node.Members() {
		if !value.Given() {
			continue
		}
		if found := (violation{fault: keywordRefused, name: key}); r.wants(found) {
			found.fix = pick(strings.HasPrefix(r.use, "subset"), "leave it out, or send the schema in the field that takes full JSON Schema", "leave it out")
			r.note(found, "`%s` is not taken", key)
		}
		if found := (violation{fault: strictKeyword, name: key, fix: "leave it out; for a choice of schemas, use anyOf"}); r.wants(found) {
			r.note(found, "strict mode does not take `%s`", key)
		}
		if provider.Listed("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", key) {
			bounds = append(bounds, key)
		}
	}
	if kind := node.Get("type").Str(); len(bounds) > 0 && (kind == "number" || kind == "integer") {
		slices.Sort(bounds)
		keys := strings.Join(bounds, ", ")
		clause := pick(len(bounds) == 1, "property '"+keys+"' is", "properties "+keys+" are")
		r.note(violation{fault: numberBounded, name: kind, vars: vars{"bounds": clause}, fix: "state the bounds in the description"}, "strict mode does not take %s", keys)
	}
}

func (r *reviewer) checkArrayBounds(node jsontree.Node) {
	found := violation{fault: arrayBounded, fix: "state the length in the description"}
	if node.Get("maxItems").Given() {
		found.vars = vars{"bounds": "property 'maxItems' is"}
		r.note(found, "strict mode does not take maxItems")
	} else if node.Get("minItems").Int() > 1 {
		found.vars = vars{"bounds": "'minItems' values other than 0 or 1 are"}
		r.note(found, "strict mode does not take minItems above 1")
	}
}

func (r *reviewer) checkType(node jsontree.Node) {
	types := node.Get("type")
	if types.Kind() == jsontree.Array {
		r.note(violation{fault: typeList, fix: `give one type, with "nullable": true if it may be null`}, "a type is a list")
	}
	if hasType(types, "array") && !node.Get("items").Given() {
		r.note(violation{fault: arrayWithoutItems, fix: "say what the array holds, in `items`"}, "an array has no `items`")
	}
	if types.Str() == "array" {
		r.checkArrayBounds(node)
	}
	if format := node.Get("format").Str(); format != "" && hasType(types, "string") && !provider.Listed("enum date-time", format) {
		r.note(violation{fault: doubtfulFormat, fix: "state the format in the description"}, "a string has the format %q", Excerpt(format))
	}
	if !cmp.Or(types, node.Get("anyOf"), node.Get("any_of"), node.Get("oneOf"), node.Get("$ref")).Exists() && len(r.path) > 0 {
		r.note(violation{fault: schemaUntyped, fix: "give it a type"}, "a schema has no type")
	}
	if hasType(types, "object") && node.Get("additionalProperties").Raw() != "false" {
		r.note(violation{fault: objectOpen, fix: `set "additionalProperties": false on every object`}, "an object allows other properties")
	}
}

// checkProperties compares an object's properties with its required list.
func (r *reviewer) checkProperties(node jsontree.Node, counted bool) {
	properties, list := node.Get("properties"), node.Get("required")
	if !properties.Exists() && !list.Exists() {
		return
	}
	required := map[string]bool{}
	for name := range list.Items() {
		required[name.Str()] = true
	}
	defined := map[string]bool{}
	for name, property := range properties.Members() {
		defined[name] = true
		r.properties++
		if counted && (property.Get("anyOf").Exists() || property.Get("type").Kind() == jsontree.Array) {
			r.unions++
		}
		if required[name] {
			continue
		}
		if counted {
			r.optional++
		}
		if found := (violation{fault: propertyOptional, name: name, fix: "list every property in `required`, and let optional ones be null"}); r.wants(found) {
			r.note(found, "%q is not in `required`", Excerpt(name))
		}
	}
	index := 0
	for name := range list.Items() {
		if !defined[name.Str()] {
			r.note(violation{fault: requiredUndefined, size: index, fix: "take it out of `required`, or define it"}, "`required` names %q, which is not a property", Excerpt(name.Str()))
		}
		index++
	}
}

func (r *reviewer) checkWhole() {
	if r.wants(violation{fault: schemaRecursive}) {
		if ref := r.cycleFrom("#", map[string]bool{}, 0); ref != "" {
			name := ref[strings.LastIndexByte(ref, '/')+1:]
			r.note(violation{fault: schemaRecursive, name: name, fix: "unroll the recursion to a fixed depth"}, "%s refers to itself", Excerpt(ref))
		}
	}
	for _, size := range [...]struct {
		name, things string
		size         int
	}{
		{"properties", "properties", r.properties}, {"levels", "levels of nesting", r.levels},
		{"enum", "enum values", r.enumValues}, {"characters", "characters of names and values", r.characters},
		{"optional", "optional parameters", r.optional}, {"unions", "parameters of union type", r.unions},
	} {
		r.note(violation{fault: schemaTooLarge, name: size.name, size: size.size}, "there are %d %s", size.size, size.things)
	}
}

// cycleFrom returns a definition that leads back to itself, or nothing. Inside
// holds each one visited, and is true while it is on the way here.
func (r *reviewer) cycleFrom(definition string, inside map[string]bool, depth int) string {
	if open, visited := inside[definition]; visited || depth > schema.MaxNesting {
		return pick(open, definition, "")
	}
	inside[definition] = true
	for _, ref := range r.refs[definition] {
		if found := r.cycleFrom(ref, inside, depth+1); found != "" {
			return found
		}
	}
	inside[definition] = false
	return ""
}
