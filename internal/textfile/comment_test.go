package textfile

import (
	"bytes"
	"io"
	"strings"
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
	long := "a: '" + strings.Repeat("it''s # text ", 200)
	for end, line := range map[string]int{"'\n": 0, "'\n# why\n": 2, "' # it's'\n": 1, "''\n  # text'\n": 0} {
		assert.Equal(t, line, FirstComment([]byte(long+end)), "%q", end)
	}
	for _, name := range []string{"a.yaml.gz", "a.yaml.zst"} {
		var packed bytes.Buffer
		assert.NoError(t, Compress(name, &packed, func(w io.Writer) error {
			_, err := io.WriteString(w, "a: 1\n# why\n")
			return err
		}))
		assert.Equal(t, 2, FirstComment(packed.Bytes()), name)
	}
}
