package internal

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// userModules are the modules that a user's test builds, each with its reason.
// One that serves only the command does not belong here.
var userModules = map[string]string{
	"github.com/andybalholm/brotli":            "bodies that recorders store compressed",
	"github.com/aws/smithy-go":                 "Bedrock's binary streams",
	"github.com/cespare/xxhash/v2":             "digests of histories, and ids",
	"github.com/coder/websocket":               "the Responses API over a WebSocket",
	"github.com/go-json-experiment/json":       "jsontext: JSON by the token, and quoting",
	"github.com/google/go-cmp":                 "differences in failure text",
	"github.com/klauspost/compress":            ".zst and .gz cassettes",
	"github.com/rogpeppe/go-internal":          "the lock and rename that replace a cassette",
	"github.com/santhosh-tekuri/jsonschema/v5": "tools' schemas",
	"go.yaml.in/yaml/v4":                       "scenarios and cassettes",
	"golang.org/x/text":                        "files saved as UTF-16",
}

func TestModulesInAUsersBuild(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", module+"harness", module+"assert")
	list.Env = append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	listing, err := list.Output()
	require.NoError(t, err)
	built := slices.Compact(slices.Sorted(strings.FieldsSeq(string(listing))))
	assert.Equal(t, slices.Sorted(maps.Keys(userModules)), built)
}
