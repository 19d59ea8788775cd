package provider

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/internal/golden"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// These pages are written by hand. With -update, the tests add only what a new provider or API needs.

func TestTheScenarioSchemaHasEveryName(t *testing.T) {
	const path = "../../docs/scenario.schema.json"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	schema := string(data)
	for key, names := range map[string][]string{"api": phrase.Strings(wire.APIs()), "provider": phrase.Strings(Names())} {
		for _, name := range names {
			list := regexp.MustCompile(`"` + key + `": \{"enum": \[[^]]*`).FindString(schema)
			require.NotEmpty(t, list, key)
			if !strings.Contains(list, `"`+name+`"`) {
				schema = strings.Replace(schema, list, list+`, "`+name+`"`, 1)
			}
		}
	}
	golden.Equal(t, path, schema)
}

func TestTheManualListsEveryBaseURL(t *testing.T) {
	const path = "../../docs/commands.md"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Split(string(data), "\n")
	rowOf := func(p *Provider) int {
		return slices.IndexFunc(lines, func(line string) bool {
			return strings.HasPrefix(strings.ToLower(line), "| "+string(p.Name)+" | `") && strings.Contains(line, "_")
		})
	}
	last := 0
	for _, p := range All() {
		last = max(last, rowOf(p))
	}
	for service := range Services {
		for _, variable := range service.URLs {
			name, own := "`"+variable.Name+"`", string(service.Provider.Name)
			if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, name) }) {
				continue
			} else if row := rowOf(service.Provider); row >= 0 {
				lines[row] = strings.TrimSuffix(lines[row], " |") + ", " + name + " |"
			} else {
				lines = slices.Insert(lines, last+1, "| "+strings.ToUpper(own[:1])+own[1:]+" | "+name+" |")
			}
		}
	}
	golden.Equal(t, path, strings.Join(lines, "\n"))
}
