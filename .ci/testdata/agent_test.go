package main

import (
	"testing"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
)

func TestAgent(t *testing.T) {
	run := harness.Start(t, scenarios.Parallel("get_weather"))
	if err := ask(run.URL(), false); err != nil {
		t.Fatal(err)
	}
}
