package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/toolserver"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A runRequest says what a new run plays. Scenario and Cassette are each a
// name or an object.
type runRequest struct {
	Name          string            `json:"name"`
	Scenario      jsontext.Value    `json:"scenario"`
	ScenarioText  string            `json:"scenario_text"`
	Cassette      jsontext.Value    `json:"cassette"`
	CassetteText  string            `json:"cassette_text"`
	Tools         []toolRequest     `json:"tools"`
	Provider      wire.Provider     `json:"provider"`
	Allow         []string          `json:"allow"`
	Strict        *bool             `json:"strict"`
	May           []string          `json:"may"`
	FinalTools    []toolRequest     `json:"final_tools"`
	KnownFailure  bool              `json:"known_failure"`
	ContextWindow int               `json:"context_window"`
	MinCache      *float64          `json:"min_cache"`
	Prompts       string            `json:"prompts"`
	Watch         []string          `json:"watch"`
	Values        map[string]string `json:"values"`
}

// A toolRequest is a tool's name, or an object with its name and samples.
type toolRequest scenarios.Tool

func (t *toolRequest) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		return json.UnmarshalDecode(decoder, &t.Name)
	}
	var tool struct {
		Name    string           `json:"name"`
		Samples []jsontext.Value `json:"samples"`
	}
	err := json.UnmarshalDecode(decoder, &tool)
	t.Name = tool.Name
	for _, sample := range tool.Samples {
		// A string is a freeform tool's text, or JSON text.
		text := string(sample)
		if sample.Kind() == '"' {
			err = cmp.Or(err, json.Unmarshal(sample, &text))
		}
		t.Samples = append(t.Samples, text)
	}
	return err
}

const maxNameSize = 500

// newRun builds a run, to be added to this registry. size is that of the request's body.
func (s *Server) newRun(runs *registry, req *runRequest, size int) (*run, error) {
	if len(req.Name) > maxNameSize {
		return nil, fmt.Errorf("a run's name may have at most %d bytes", maxNameSize)
	}
	config := s.config.Stub
	config.Optional, config.Provider, config.Allow = false, cmp.Or(req.Provider, config.Provider), slices.Concat(config.Allow, req.Allow)
	config.May, config.FinalTools, config.SpareTools = slices.Concat(config.May, req.May), slices.Clip(config.FinalTools), len(req.Tools) == 0
	for _, tool := range req.FinalTools {
		config.FinalTools = append(config.FinalTools, scenarios.Tool(tool))
	}
	if req.MinCache != nil {
		config.MinCache = *req.MinCache
	}
	if req.Strict != nil {
		config.Strict = *req.Strict
	}
	if !slices.Contains([]string{"", "stdin", "rerun"}, req.Prompts) {
		return nil, fmt.Errorf("prompts is %.200q: choose stdin or rerun", req.Prompts)
	}
	config.ContextWindow, config.User = cmp.Or(req.ContextWindow, config.ContextWindow), play.User{OnePrompt: req.Prompts == "", Resumes: req.Prompts == "rerun"}
	var err error
	if config.Scenarios, err = s.scenarioFor(req); err != nil {
		return nil, err
	}
	if config.Cassettes, err = s.cassetteFor(req); err != nil {
		return nil, err
	}
	// The id is all that a model's request needs to reach the run, so it cannot be guessed.
	r := &run{id: rand.Text(), known: req.KnownFailure, created: time.Now(), fixed: runOverhead + size, prompts: []string{scenarios.DefaultPrompt}}
	played := "run"
	for _, cassette := range config.Cassettes {
		played = cassette.Name
		for i := range cassette.Interactions {
			r.fixed += runOverhead + len(cassette.Interactions[i].Request.Body) + len(cassette.Interactions[i].Response.Body)
		}
	}
	for _, scenario := range config.Scenarios {
		played, r.prompts = scenario.Name, scenario.Prompts()
		r.fixed += 512 * len(scenario.Turns)
	}
	r.name = cmp.Or(req.Name, played+" "+r.id[:6])
	config.OnExchange = func(exchange stub.Exchange) {
		runs.grew(r, &exchange)
		s.version.Add(1)
		s.logExchange(r.name, &exchange)
	}
	if r.stub, err = engine.New(config); err != nil {
		return nil, err
	}
	for name, text := range req.Values {
		if err := r.stub.SetValue(name, text); err != nil {
			return nil, err
		}
	}
	r.stub.Tell(func(j *judge.Judge) {
		for _, name := range req.Watch {
			j.Calls.Watch(name, "")
		}
	})
	r.model = child.StandIn(toolserver.Beside(r.stub))
	return r, nil
}

// given returns the name or the content that a pair of fields gives, or neither.
func given(what folder.Kind, value jsontext.Value, text string) (name string, content []byte, err error) {
	switch kind := value.Kind(); {
	case len(value) == 0 || kind == 'n':
		return "", []byte(text), nil
	case text != "":
		return "", nil, fmt.Errorf("give %s or %[1]s_text, not both", what)
	case kind == '{':
		return "", value, nil
	}
	if json.Unmarshal(value, &name) != nil || name == "" {
		err = fmt.Errorf("%s must be a name or an object", what)
	}
	return name, nil, err
}

func (s *Server) scenarioFor(req *runRequest) ([]scenarios.Scenario, error) {
	name, content, err := given(folder.Scenario, req.Scenario, req.ScenarioText)
	var scenario scenarios.Scenario
	switch {
	case err != nil:
	case name != "":
		scenario, err = s.namedScenario(name)
	case len(content) > 0:
		scenario, err = scenarios.Parse("scenario", content)
	case len(req.Tools) > 0:
		return nil, errors.New("tools are for a scenario to call, and none is given")
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if len(req.Tools) > 0 {
		scenario.Tools = make([]scenarios.Tool, len(req.Tools))
		for i, tool := range req.Tools {
			scenario.Tools[i] = scenarios.Tool(tool)
		}
	} else if len(scenario.Tools) == 0 {
		scenario.Tools = s.config.Tools
	}
	return []scenarios.Scenario{scenario}, nil
}

// namedScenario prefers a served file to the built-in scenario of the same name.
func (s *Server) namedScenario(name string) (scenarios.Scenario, error) {
	builtIn, notBuiltIn := scenarios.Named(name)
	found, err := s.lookUp(folder.Scenario, name, notBuiltIn == nil)
	switch {
	case found.Scenario != nil:
		return *found.Scenario, nil
	case err == nil && notBuiltIn != nil:
		err = fmt.Errorf("no scenario is named %.200q, built in or among the files given with --scenario; send a scenario's text in scenario_text", name)
	}
	return builtIn, err
}

func (s *Server) cassetteFor(req *runRequest) ([]*cassettes.Cassette, error) {
	name, content, err := given(folder.Cassette, req.Cassette, req.CassetteText)
	var found file
	switch {
	case err != nil:
	case name != "":
		if found, err = s.lookUp(folder.Cassette, name, false); err == nil && found.Cassette == nil {
			err = fmt.Errorf("no cassette is named %.200q among the files given with --cassette; send a cassette's text in cassette_text", name)
		}
	case len(content) > 0:
		found.Cassette, err = cassettes.Parse("cassette", content)
	default:
		return nil, nil
	}
	return []*cassettes.Cassette{found.Cassette}, err
}
