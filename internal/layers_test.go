// Package internal tests imports: that they run the way docs/architecture.md says, and which modules they bring.
package internal

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/steptwo/steptwo/"

// layers reads the packages from the architecture's table, in its order.
func layers(t *testing.T) (order []string) {
	page, err := os.ReadFile("../docs/architecture.md")
	require.NoError(t, err)
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]+) \\|").FindAllSubmatch(page, -1) {
		order = append(order, strings.Split(strings.ReplaceAll(string(row[1]), "`", ""), ", ")...)
	}
	return order
}

func TestImportsRunOneWay(t *testing.T) {
	order := layers(t)
	rank := func(name string) int {
		if i := slices.Index(order, name); i >= 0 || !strings.HasPrefix(name, "internal/api/") {
			return i
		}
		return slices.Index(order, "internal/api/<name>")
	}
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		module+"cmd/steptwo", module+"harness", module+"assert").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		name, ours := strings.CutPrefix(fields[0], module)
		if !ours {
			continue
		}
		assert.GreaterOrEqual(t, rank(name), 0, "%s is not in the architecture's table", name)
		for _, imported := range fields[1:] {
			if below, ours := strings.CutPrefix(imported, module); ours {
				assert.Less(t, rank(below), rank(name), "%s imports %s", name, below)
			}
			assert.False(t, imported == "testing" && name != "harness", "%s imports testing", name)
		}
	}
}
