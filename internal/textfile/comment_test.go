package textfile

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFirstComment(t *testing.T) {
	for file, line := range map[string]int{
		"# top\na: 1\n": 1, "# top\n---\na: 1\n": 1, "--- # top\na: 1\n": 1, "\ufeff# top\r\na: 1\r\n": 1,
		"a: 1\nb: 2 # why\n": 2, "a:\n  # inner\n  - 1\n": 2, "a: # why\n  b: 1\n": 1, "a: | # why\n  text\n": 1,
		"a: 1\n\n# last": 3, "a: 1\n...\n# after\n": 3, "a: 1\n---\n# after\n": 3, "a: [1, # why\n  2]\n": 1,
		"a: |\n  # text\nb: 1 # why\n": 3, "a:\n- # why\n  b: 1\n": 2, "a: 1\r# why\rb: 2\r": 2,
		"a: 1\n": 0, "a: 'x # y'\n": 0, "a: |\n  # text\n": 0, "a: \"x\n  # y\"\n": 0, "a: x#y\n": 0, `{"a": "x # y"}`: 0,
	} {
		assert.Equal(t, line, FirstComment([]byte(file)), "%q", file)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte("a: 1\n# why\n"))
	assert.NoError(t, w.Close())
	assert.Equal(t, 2, FirstComment(packed.Bytes()))
}
