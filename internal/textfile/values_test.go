package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

func nodesIn(n *yaml.Node) int {
	count := len(n.Content)
	for _, child := range n.Content {
		count += nodesIn(child)
	}
	return count
}

func TestValuesAreCountedAndTextsAreNot(t *testing.T) {
	for _, item := range []string{
		"- a\n",
		"- - a\n  - b\n",
		"- key:\n    - a\n    - b\n  other: c\n",
		"- key: &x !!seq [1, 2,\n    3, {a: b}]\n",
		`- {"a": "[1,2,3,\",4,5,6]", "b": [1, 2]}` + "\n",
		"- body: |\n    [1,2,3,4,5,6]\n\n    - a: b\n  code: 200\n",
		"- body: '{\"a\": [1,2,3,\n    [4,5,6]]}'\n  code: 200\n",
		"- key: !!map\n    a: [1, 2, 3]\n# [1,2,3,4,5]\n",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			data := []byte(strings.ReplaceAll("---\nlist:\n"+strings.Repeat(item, 100), "\n", lineEnd))
			var doc yaml.Node
			require.NoError(t, yaml.Unmarshal(data, &doc))
			assert.InEpsilon(t, nodesIn(&doc), countValues(data), 0.05, "%q", item)
		}
	}
}
