package schema

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkSchema(b *testing.B) {
	for _, size := range []int{3, 300, 3000} {
		var properties, names []string
		for i := range size {
			names = append(names, fmt.Sprintf(`"field_%d"`, i))
			properties = append(properties, names[i]+`:{"type":"string","description":"What this field is for"}`)
		}
		source := `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(names, ",") + `]}`
		raw := []byte(source)
		s := Compile(raw)
		args, err := s.Example(0, Plain)
		if err != nil {
			b.Fatal(err)
		}
		run := func(name string, work func()) {
			b.Run(fmt.Sprintf("%s/properties=%d", name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					work()
				}
			})
		}
		run("CacheHit", func() { Compile(raw) })
		run("FirstMetaError", func() { _ = (&Schema{source: source}).MetaError() })
		run("FirstCompile", func() { _, _ = newValidator(source) })
		run("Validate", func() { _ = s.Validate(args) })
		run("FirstExample", func() { _, _ = s.generate(0, Plain) })
		run("RememberedExample", func() { _, _ = s.Example(0, Plain) })
	}
}
