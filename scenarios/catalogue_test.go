package scenarios_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/scenarios"
)

func catalogue(t testing.TB, suite string) []scenarios.Scenario {
	list, err := scenarios.Catalogue(suite)
	require.NoError(t, err)
	require.NotEmpty(t, list)
	return list
}
