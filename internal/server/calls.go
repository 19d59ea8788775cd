package server

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
)

// maxCalls bounds a run's call log.
const maxCalls = 10_000

type declaration struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"schema"`
}

func declarations(model *engine.Engine) (list []declaration) {
	for _, tool := range model.Probes() {
		list = append(list, declaration{tool.Name, tool.Description, jsontext.Value(tool.Schema)})
	}
	return list
}

// A loggedCall is one run of a probe or of a watched tool.
type loggedCall struct {
	Call      int             `json:"call"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Probe     scenarios.Probe `json:"probe,omitempty"`
	Ended     bool            `json:"ended"`
	Output    string          `json:"output"`
	Image     string          `json:"image,omitempty"`
	Error     string          `json:"error,omitempty"`
}

// describe needs the engine's lock.
func describe(run *rules.ToolRun) loggedCall {
	call := loggedCall{Call: run.Index, Name: run.Name, Arguments: run.Arguments, Probe: run.Probe, Ended: run.Ended, Output: run.Output}
	if run.Image {
		call.Image = probe.Image
	}
	if run.Err != nil {
		call.Error = run.Err.Error()
	}
	return call
}

func (s *Server) modelOf(r *http.Request) (*engine.Engine, *refusal) {
	if found := s.state.Load().runs.use(r.PathValue("id")); found != nil {
		return found.stub, nil
	}
	return nil, gone(r.PathValue("id"))
}

func (h heldRun) calls(*http.Request) any {
	var calls []loggedCall
	h.stub.Tell(func(j *judge.Judge) {
		for _, run := range j.Calls.Runs {
			calls = append(calls, describe(run))
		}
	})
	return map[string][]loggedCall{"calls": calls}
}

func (s *Server) beginCall(w http.ResponseWriter, r *http.Request) (call any, _ *refusal) {
	var req struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}
	_, badBody := readJSON(w, r, &req)
	model, refusal := s.modelOf(r)
	if refusal = cmp.Or(badBody, refusal); refusal != nil {
		return nil, refusal
	}
	model.Tell(func(j *judge.Judge) {
		if !j.Calls.Watches(req.Name) && probe.Named(req.Name) == nil {
			refusal = refusalf(http.StatusBadRequest, "%.200q is no probe, and is not in the run's watch", req.Name)
		} else if len(j.Calls.Runs) >= maxCalls {
			refusal = refusalf(http.StatusTooManyRequests, "the run has logged %d calls, which is its limit", maxCalls)
		}
	})
	if refusal != nil {
		return nil, refusal
	}
	// A string holds the arguments as the loop had them, which may not be JSON.
	arguments := cmp.Or(string(req.Arguments), "{}")
	if req.Arguments.Kind() == '"' {
		_ = json.Unmarshal(req.Arguments, &arguments, jsontext.AllowInvalidUTF8(true))
	}
	run, result := model.BeginTool(req.Name, arguments)
	if result != nil {
		model.EndTool(run, *result)
	}
	model.Tell(func(*judge.Judge) { call = describe(run) })
	return call, nil
}

func (s *Server) endCall(w http.ResponseWriter, r *http.Request) (call any, _ *refusal) {
	var req struct {
		Output string  `json:"output"`
		Error  *string `json:"error"`
	}
	_, badBody := readJSON(w, r, &req)
	model, refusal := s.modelOf(r)
	if refusal = cmp.Or(badBody, refusal); refusal != nil {
		return nil, refusal
	}
	index, err := strconv.Atoi(r.PathValue("call"))
	if err != nil {
		return nil, refusalf(http.StatusBadRequest, "the run has no call %.200q that is under way", r.PathValue("call"))
	}
	result := engine.ToolResult{Output: req.Output}
	if req.Error != nil {
		result.Err = errors.New(cmp.Or(*req.Error, "an error with no message"))
	}
	if err := model.EndToolAt(index, result); err != nil {
		return nil, refusalf(http.StatusBadRequest, "%v", err)
	}
	model.Tell(func(j *judge.Judge) { call = describe(j.Calls.Runs[index]) })
	return call, nil
}
