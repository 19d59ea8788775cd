package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	// usualDepth is as deep as the first attempt goes, which keeps examples of
	// recursive schemas small.
	usualDepth = 8
	// maxOptional is how many optional properties an object is given.
	maxOptional = 4
	// retries is how many other values are tried when one is refused.
	retries = 8
)

// A generator builds one value by depth-first search.
type generator struct {
	*validator
	flavour     Flavour
	useOptional bool // whether the flavour may add optional properties
	minimal     bool // whether to add nothing that is not demanded
	maxDepth    int
	work        budget
	open        []*jsonschema.Schema // the schemas of the enclosing values
	progress
}

// progress is the state that is undone when a value is discarded.
type progress struct {
	placed  bool // whether the flavour is in the value
	varied  int  // values that depend on n
	numbers int
	texts   [len(textKinds)]int
	bytes   int
}

// A site is where a value goes.
type site struct {
	name  string // of the nearest property
	n     int
	depth int
}

// generate returns a value that fits the schema, and whether it holds the flavour.
func (v *validator) generate(n int, flavour Flavour, useOptional bool) (value any, placed bool, f *fault) {
	for _, g := range []generator{{maxDepth: usualDepth}, {maxDepth: maxExampleDepth}, {maxDepth: maxExampleDepth, minimal: true}} {
		g.validator, g.flavour, g.useOptional, g.work = v, flavour, useOptional, maxSteps
		if value, f = g.value([]*jsonschema.Schema{v.root}, site{n: n}); f != nil {
			continue
		}
		if len(appendJSON(nil, value)) > maxExampleBytes {
			f = tooLarge
			continue
		}
		g.work = maxSteps
		if f = g.fits(conjunction{v.root}, value); f == nil {
			return value, g.placed, nil
		}
	}
	return nil, false, f
}

// flavourTypes says which of several declared types suits a flavour.
var flavourTypes = map[Flavour]string{Unicode: "string", Long: "string", BigInteger: "integer"}

var tooLarge = faultf("the smallest value is over the limit of %d bytes", maxExampleBytes)

func (g *generator) fits(all conjunction, value any) *fault {
	value = unordered(value)
	for _, s := range all {
		if s == never {
			return faultf("no value is allowed")
		}
		if f := g.check(s, value, &g.work); f != nil {
			return f
		}
	}
	return nil
}

func (g *generator) wantsFlavour() bool { return g.flavour != Plain && !g.placed }

// first returns the first of count attempts to succeed, or else the first
// fault. While the flavour is wanted, an attempt that places it is preferred.
func (g *generator) first(count int, attempt func(i int) (any, *fault)) (any, *fault) {
	before, wanted := g.progress, g.wantsFlavour()
	var failure *fault
	var fallback any
	var afterFallback *progress
	for i := 0; i < count && g.work > 0; i++ {
		value, f := attempt(i)
		switch {
		case f == nil && (!wanted || g.placed):
			return value, nil
		case f == nil && afterFallback == nil:
			fallback, afterFallback = value, new(g.progress)
		case failure == nil:
			failure = f
		}
		g.progress = before
	}
	if afterFallback != nil {
		g.progress = *afterFallback
		return fallback, nil
	}
	if failure == nil {
		failure = tooComplex
	}
	return nil, failure
}

func (g *generator) value(schemas []*jsonschema.Schema, at site) (any, *fault) {
	if at.depth > g.maxDepth {
		return nil, faultf("values must nest over the limit of %d deep", maxExampleDepth)
	}
	if len(schemas) > 0 {
		if slices.Contains(g.open, schemas[0]) {
			return nil, faultf("the schema requires itself without end")
		}
		g.open = append(g.open, schemas[0])
		defer func() { g.open = g.open[:len(g.open)-1] }()
	}
	all, ok := conjunction(nil).with(&g.work, schemas...)
	if !ok || !g.work.spend(1) {
		return nil, tooComplex
	}
	before := g.progress
	value, f := g.choose(all, 0, at)
	if f == nil && g.bytes > maxExampleBytes {
		f = tooLarge
	}
	if f != nil {
		g.progress = before
	}
	return value, f
}

// choose settles the unions after the first few, which are already decided.
func (g *generator) choose(all conjunction, decided int, at site) (any, *fault) {
	unions := all.unions()
	if decided == len(unions) {
		return g.settled(all, at)
	}
	if decided > MaxNesting || !g.work.spend(len(unions)+len(unions[decided])/16) {
		return nil, tooComplex
	}
	branches := g.arrange(unions[decided], at.n)
	return g.first(len(branches), func(i int) (any, *fault) {
		narrowed, ok := all.with(&g.work, branches[i])
		if !ok {
			return nil, tooComplex
		}
		return g.choose(narrowed, decided+1, at)
	})
}

// arrange orders a union's branches: null last, and constants, which are an
// enum by another name, starting from the nth.
func (g *generator) arrange(branches []*jsonschema.Schema, n int) []*jsonschema.Schema {
	var constants, others, last []*jsonschema.Schema
	for _, s := range branches {
		switch {
		case s == nil:
			return branches
		case slices.Equal(s.Types, []string{"null"}) || len(s.Constant) > 0 && soundsDestructive(s.Constant[0]):
			last = append(last, s)
		case len(s.Constant) > 0 || len(s.Enum) == 1:
			constants = append(constants, s)
		default:
			others = append(others, s)
		}
	}
	if g.minimal {
		return slices.Concat(constants, last, others)
	}
	if len(constants) == 0 || len(others) > 0 && n >= len(constants) {
		return slices.Concat(others, constants, last)
	}
	n %= len(constants)
	return slices.Concat(constants[n:], constants[:n], others, last)
}

// settled generates a value once every union has its branch.
func (g *generator) settled(all conjunction, at site) (any, *fault) {
	for _, s := range all {
		if ref := notesOf(s).dangling; ref != "" {
			return nil, faultf("$ref %q leads nowhere", ref)
		}
	}
	if values := all.listed(); values != nil {
		return g.pick(all, values, at)
	}
	types := all.types(at.depth == 0)
	if len(types) == 0 {
		return nil, faultf("no value is allowed")
	}
	if t := flavourTypes[g.flavour]; g.wantsFlavour() && all.declares(t) && slices.Contains(types, t) {
		types = slices.Insert(slices.DeleteFunc(types, func(other string) bool { return other == t }), 0, t)
	}
	// Values are built to fit most keywords, but must be tested against these.
	tested := slices.ContainsFunc(all, func(s *jsonschema.Schema) bool {
		return s.Not != nil || s.If != nil || len(s.OneOf) > 0 || s.UnevaluatedProperties != nil || s.Contains != nil ||
			len(s.DependentSchemas)+len(s.Dependencies) > 0 || s.PropertyNames != nil
	})
	tries := 1
	if tested {
		tries = retries
	}
	before := g.progress
	var failure *fault
	for _, t := range types {
		for try := range tries {
			at := at
			at.n += try
			// Optional properties are a common cause of a refusal.
			wasMinimal := g.minimal
			g.minimal = g.minimal || try%2 == 1
			value, f := g.typed(all, t, at)
			g.minimal = wasMinimal
			built := f == nil
			if built && tested {
				f = g.fits(all, value)
			}
			if f == nil {
				return value, nil
			}
			if g.progress = before; failure == nil {
				failure = f
			}
			if !built {
				break
			}
		}
	}
	return nil, failure
}

func (g *generator) typed(all conjunction, t string, at site) (any, *fault) {
	if !g.work.spend(1) {
		return nil, tooComplex
	}
	switch t {
	case "object":
		return g.object(all, at)
	case "array":
		return g.array(all, at)
	case "string":
		return g.text(all, at)
	case "number", "integer":
		return g.number(all, t == "integer", at)
	case "boolean":
		return harmlessBoolean(at.name), nil
	}
	return nil, nil
}

// pick returns the nth of the listed values, counting from the default, and
// avoiding null and those that sound destructive while others remain.
func (g *generator) pick(all conjunction, values []any, at site) (any, *fault) {
	if !g.work.spend(len(values) / 4) {
		return nil, tooComplex
	}
	var preferred, rest []any
	for _, value := range values {
		if value == nil || value == !harmlessBoolean(at.name) || soundsDestructive(value) {
			rest = append(rest, value)
		} else {
			preferred = append(preferred, value)
		}
	}
	if len(preferred) > 1 {
		g.varied++
		n := at.n
		for _, s := range all {
			if is[string](s.Default) {
				n = at.n + max(0, slices.Index(preferred, s.Default))
			}
		}
		n %= len(preferred)
		preferred = slices.Concat(preferred[n:], preferred[:n])
	}
	var f *fault
	for _, value := range append(preferred, rest...) {
		if f = g.fits(all, value); f == nil {
			g.bytes += len(appendJSON(nil, value))
			return value, nil
		} else if f == tooComplex {
			break
		}
	}
	return nil, f
}

// preferSamples returns the nth of the schema's own examples and defaults that
// are usable, and after those values from invent that repeat none of them.
func (g *generator) preferSamples(all conjunction, n int, usable func(any) bool, invent func(n int) (any, *fault)) (any, *fault) {
	var samples []any
	for _, s := range all {
		for _, sample := range append(slices.Clone(s.Examples[:min(len(s.Examples), rememberedExamples)]), s.Default) {
			if usable(sample) && !slices.Contains(samples, sample) && g.fits(all, sample) == nil {
				samples = append(samples, sample)
			}
		}
	}
	if n < len(samples) {
		return samples[n], nil
	}
	value, f := invent(n)
	for range samples {
		// The values invented for the first n are unused, so they can stand in.
		if i := slices.Index(samples, value); f == nil && i >= 0 {
			value, f = invent(i)
		}
	}
	return value, f
}
