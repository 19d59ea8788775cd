package all_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/api/all"
)

// A model that no API owns has the body read as every API that has "messages".
func BenchmarkDetect(b *testing.B) {
	round := `,{"role":"assistant","content":"Yes."},{"role":"user","content":"` + strings.Repeat("Some words. ", 80) + `"}`
	for _, model := range []string{"gpt-4o", "llama-3.3-70b"} {
		body := []byte(`{"model":"` + model + `","messages":[{"role":"user","content":"Go."}` + strings.Repeat(round, 8) + "]}")
		b.Run(model, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				found, err := all.Detect(body)
				require.NoError(b, err)
				require.NotEmpty(b, found)
			}
		})
	}
}
