package textfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

func TestHintNamesWhatCannotBeSeen(t *testing.T) {
	for file, want := range map[string]string{
		"```yaml\na: b\n```\n":           "; remove the Markdown fence on line 1",
		"// mine\n{\n  \"a\": 1\n}\n":    "; remove the // comment on line 1",
		"a:\n\t- b\n":                    "; indent with spaces, not tabs",
		"a:\u00a0b\nc:\n  - d\n":         "; line 1 has a no-break space where YAML needs a plain one",
		"a: b\u00a0c\nd: e: f\n":         "",
		"{\n\t\"a\": 1\n\t\"b\": 2\n}\n": "",
	} {
		err := yaml.Unmarshal([]byte(file), &yaml.Node{})
		require.Error(t, err, file)
		assert.Equal(t, want, Hint([]byte(file), ErrorLine(err)), "%q: %v", file, err)
	}
}
