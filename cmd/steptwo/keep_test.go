package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestKeeperHoldsOnlyWhatItsReportsNeed(t *testing.T) {
	for format, want := range map[string]struct{ kept, whole int }{
		"text": {kept: 10}, "junit": {kept: 10}, "json": {kept: 100}, "html": {kept: 18, whole: 16},
	} {
		k := newKeeper(&outputFlags{format: format})
		for i := range 100 {
			e := stub.Exchange{API: wire.OpenAIChat, Request: &wire.Request{API: wire.OpenAIChat}, Reply: []byte("Hi")}
			if i >= 90 {
				e.Findings = []wire.Finding{{Fails: true}}
			}
			k.add(e, pageBytes/8)
		}
		result, whole := k.result("f"), 0
		for _, e := range result.Transcript {
			if e.Request != nil || e.Reply != nil {
				whole++
			}
		}
		assert.Len(t, result.Transcript, want.kept, format)
		assert.Equal(t, want.whole, whole, format)
		assert.Equal(t, 100, result.Verdict.Requests, format)
	}
}
