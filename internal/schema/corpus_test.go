package schema

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// corpusSchemas returns the distinct tool and output schemas in the corpus's requests.
func corpusSchemas(t *testing.T) []string {
	root := os.Getenv("STEPTWO_CORPUS")
	if root == "" {
		t.Skip("STEPTWO_CORPUS is not set")
	}
	found := map[string]bool{}
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "traffic"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".har" {
			return err
		}
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var har struct {
			Log struct {
				Entries []struct {
					Request struct{ PostData struct{ Text string } }
				}
			}
		}
		require.NoError(t, json.Unmarshal(data, &har), path)
		for _, entry := range har.Log.Entries {
			if body, err := parse([]byte(entry.Request.PostData.Text)); err == nil {
				collectSchemas(body, "", found)
			}
		}
		return nil
	}))
	return slices.Sorted(maps.Keys(found))
}

func collectSchemas(v any, parent string, found map[string]bool) {
	list, _ := v.([]any)
	for _, item := range list {
		collectSchemas(item, parent, found)
	}
	o, _ := v.(object)
	for _, m := range o {
		switch m.name {
		case "messages", "contents", "input":
			continue
		case "schema":
			if text, ok := m.value.(string); ok { // Bedrock quotes output schemas.
				found[text] = true
			}
			fallthrough
		case "parameters", "input_schema", "json", "parametersJsonSchema", "parameters_json_schema",
			"responseSchema", "response_schema", "responseJsonSchema", "response_json_schema", "format":
			// Only Ollama's top-level "format" is itself a schema.
			if is[object](m.value) && (m.name != "format" || parent == "") {
				found[string(appendJSON(nil, m.value))] = true
				continue
			}
		}
		collectSchemas(m.value, m.name, found)
	}
}

func TestCorpusSchemasGetValidArguments(t *testing.T) {
	sources := corpusSchemas(t)
	require.NotEmpty(t, sources)
	var valid, differ, independent, flawed int
	flavoured := map[Flavour]int{}
	for _, source := range sources {
		s := Compile([]byte(source))
		assert.Equal(t, passesMetaschema(t, source), s.MetaError() == nil, source)
		if s.MetaError() != nil {
			flawed++
		}
		first, err := s.Example(0, Plain)
		if err != nil {
			t.Logf("no arguments: %v", err)
			continue
		}
		second, err := s.Example(1, Plain)
		require.NoError(t, err, source)
		valid++
		if string(first) != string(second) {
			differ++
		} else if string(first) != "{}" {
			t.Logf("always %s for %s", first, source)
		}
		if reference := referenceSchema(source); reference != nil {
			independent++
			assert.NoError(t, reference.Validate(decode(t, first)), source)
			assert.NoError(t, reference.Validate(decode(t, second)), source)
		}
		for flavour := Unicode; flavour <= Invalid; flavour++ {
			if args, err := s.Example(0, flavour); err != nil {
				assert.ErrorIs(t, err, ErrNoRoom, source)
			} else {
				flavoured[flavour]++
				assert.Equal(t, flavour == Invalid, s.Validate(args) != nil, "flavour %d of %s", flavour, source)
			}
		}
	}
	t.Logf("%d schemas: %d get valid arguments (%d also checked against the schema as written), %d differ between n=0 and n=1, %d fail the metaschema; by flavour: %v",
		len(sources), valid, independent, differ, flawed, flavoured)
	assert.GreaterOrEqual(t, float64(valid)/float64(len(sources)), 0.99)
}
