package assert_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	steps "github.com/steptwo/steptwo/assert"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

const password = "q7Zp2Lx9Vb4Nw8Rt"

// reading returns the transcript of a loop whose tool prints this.
func reading(t *testing.T, printed string) stub.Transcript {
	model, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{{Name: "read", Turns: []scenarios.Turn{
		{Calls: []scenarios.Call{{Name: "read", Arguments: `{"as":"` + password + `"}`}}}, {Text: "Done."},
	}}}})
	require.NoError(t, err)
	loop := reference.Loop{API: wire.Anthropic, Client: &http.Client{Transport: model}, Tools: []reference.Tool{tool("read", printed, nil)}}
	_, err = loop.Run(t.Context(), "Read it.")
	require.NoError(t, err)
	return model.Transcript()
}

func TestFailuresShowNoSecret(t *testing.T) {
	tr := reading(t, strings.Repeat("#", 80)+"\nDB_PASS="+password+"\nPORT=80")
	var said failures
	steps.ResultEqual(&said, tr, "read", "PORT=81")
	steps.ResultContains(&said, tr, "read", password+"!")
	steps.ResultIsError(&said, tr, "read")
	steps.CalledWith(&said, tr, "read", `{}`)
	require.Len(t, said, 4)
	for _, text := range said {
		assert.Contains(t, text, "REDACTED")
		assert.NotContains(t, text, password[:6])
	}
	assert.True(t, steps.ResultContains(t, tr, "read", password), "what is compared is not scrubbed")
}

func TestGoldenFilesHoldNoSecret(t *testing.T) {
	tr, path := reading(t, "DB_PASS="+password), filepath.Join(t.TempDir(), "step2.json")
	t.Setenv(steps.UpdateVariable, "1")
	steps.RequestGolden(t, tr, 2, path)
	t.Setenv(steps.UpdateVariable, "")
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(written), password)
	steps.RequestGolden(t, tr, 2, path)

	// A file that holds its secrets is compared with them.
	require.NoError(t, os.WriteFile(path, tr[1].Request.Body, 0o666))
	steps.RequestGolden(t, tr, 2, path)
	fails(t, reading(t, "DB_PASS=hunter2"), with2(steps.RequestGolden, 2, path), "step 2 differs")
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(tr[1].Request.Body), password, "h4Tr9Km2Xs6")), 0o666))
	fails(t, tr, with2(steps.RequestGolden, 2, path), "differ only in a secret")
}
