package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	cassette = "version: 2\ninteractions:\n- request: {url: 'https://api.test/'}\n  response: {code: 200}\n"
	scenario = "turns: [{text: Hello}]\n"
)

func folderOf(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return root
}

func names(s Source) (readable, refused []string) {
	files, _ := s.Files()
	for _, f := range files {
		if _, err := f.Read(); err == nil {
			readable = append(readable, f.Name)
		} else {
			refused = append(refused, f.Name)
		}
	}
	return readable, refused
}

func TestWhichFilesAreFound(t *testing.T) {
	root := folderOf(t, map[string]string{
		"b.YML": "", "a/c.json": "", "d.har.gz": "", "e.httprr": "", "notes.md": "", "old.yaml.failed": "",
		".hidden/f.yaml": "", "node_modules/g.json": "", "a/site-packages/h.json": "", ProjectFile: "",
	})
	found, _ := names(Source{Path: root, Kind: Cassette})
	assert.Equal(t, []string{"a/c.json", "b.YML", "d.har.gz", "e.httprr"}, found)
	found, _ = names(Source{Path: root, Kind: Scenario})
	assert.Equal(t, []string{"a/c.json", "b.YML"}, found)
	found, _ = names(Source{Path: filepath.Join(root, "notes.md"), Kind: Scenario})
	assert.Equal(t, []string{"notes.md"}, found)
}

func TestLinks(t *testing.T) {
	root := filepath.Join(folderOf(t, map[string]string{"outside.yaml": "", "in/a.yaml": ""}), "in")
	for link, target := range map[string]string{"alias.yaml": "a.yaml", "out.yaml": "../outside.yaml", "gone.yaml": "nothing", "up": "..", "up.yaml": "."} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	readable, refused := names(Source{Path: root, Kind: Cassette})
	assert.Equal(t, []string{"a.yaml", "alias.yaml", "out.yaml"}, readable)
	assert.Equal(t, []string{"gone.yaml"}, refused)
	readable, refused = names(Source{Path: root, Kind: Cassette, Confined: true})
	assert.Equal(t, []string{"a.yaml", "alias.yaml"}, readable)
	assert.Equal(t, []string{"gone.yaml", "out.yaml"}, refused)
}

func TestOneFolderMayHoldBothKinds(t *testing.T) {
	root := folderOf(t, map[string]string{"recorded.yaml": cassette, "script.yaml": scenario})
	loaded, others, err := Source{Path: root, Kind: Cassette}.Load()
	require.NoError(t, err)
	require.Len(t, loaded, 1)
	assert.Len(t, loaded[0].Cassette.Interactions, 1)
	assert.Equal(t, []string{filepath.Join(root, "script.yaml")}, others)

	loaded, others, err = Source{Path: root, Kind: Scenario}.Load()
	require.NoError(t, err)
	require.Len(t, loaded, 1)
	assert.Equal(t, "script", loaded[0].Scenario.Name)
	assert.Equal(t, []string{filepath.Join(root, "recorded.yaml")}, others)
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	root := folderOf(t, map[string]string{
		"recorded.yaml": cassette, "script.yaml": scenario, "none.yaml": "version: 2\ninteractions: []\n",
		"typo/a.yaml": "trns: []\n", "other/a.json": "[1]",
	})
	for want, source := range map[string]Source{
		"replay it with --cassette":       {Path: "recorded.yaml", Kind: Scenario},
		"play it with --scenario":         {Path: "script.yaml", Kind: Cassette},
		"has no interactions":             {Path: "none.yaml", Kind: Cassette},
		"missing.yaml: ":                  {Path: "missing.yaml", Kind: Cassette},
		"a.yaml:1:1":                      {Path: "typo", Kind: Scenario},
		"no cassette; passed over 1 file": {Path: "other", Kind: Cassette},
	} {
		source.Path = filepath.Join(root, source.Path)
		_, _, err := source.Load()
		assert.ErrorContains(t, err, want)
	}
}
