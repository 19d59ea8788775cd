package rules

import (
	"fmt"
	"strconv"

	"github.com/steptwo/steptwo/stub/wire"
)

var (
	dialectRetired     = newFault("dialect-retired", "", "the request is in a retired version of the API")
	settingRefused     = newFault("setting-refused", "", "one of these settings is given")
	samplingChanged    = newFault("sampling-changed", "", "one of these sampling settings is not at its default")
	tooManyTokens      = newFault("too-many-tokens", "", "the token limit is too high")
	thinkingMode       = newFault("thinking-mode", "", "thinking is asked for in one of these modes")
	budgetOverLimit    = newFault("budget-over-limit", "", "the thinking budget is not below the token limit")
	budgetTooSmall     = newFault("budget-too-small", "", "the thinking budget is too small")
	toolsWithReasoning = newFault("tools-with-reasoning", "", "function tools are declared while reasoning is on")
	tooManyCacheMarks  = newFault("too-many-cache-marks", "", "there are too many cache markers")

	_ = define(Rule{
		ID: "bad-setting", Summary: "sent a setting that the provider or model does not take",
		Why:   "A setting that one model accepts may be refused by the next. Also, a loop that adds a cache mark at each step soon has more than the provider allows.",
		Cause: Loop, Fix: "leave the setting out for this model",
		area: wire.InSettings, phase: contentPhase, check: checkSettings,
		faults: []*fault{dialectRetired, settingRefused, samplingChanged, tooManyTokens, thinkingMode, budgetOverLimit, budgetTooSmall, toolsWithReasoning, tooManyCacheMarks},
	})
)

// named returns the setting that was written under a name, or an empty one.
func (p *pass) named(name string) wire.Setting {
	for _, setting := range p.req.Settings {
		if setting.Name == name {
			return setting
		}
	}
	return wire.Setting{}
}

func checkSettings(p *pass) {
	if found := (violation{fault: dialectRetired, name: p.req.Dialect}); p.wouldReport(found) {
		found.message = fmt.Sprintf("%s has retired the `%s` schema of %s", p.Profile.Provider, found.name, p.Profile.Traits.Title)
		found.fix = "upgrade the SDK, or write the request in the current schema"
		p.report(found)
	}
	for i := range p.req.Settings {
		p.checkSetting(&p.req.Settings[i])
	}
	p.checkThinkingSettings()
	// A marker on the request itself may stand for one on its last block.
	if marks := p.req.CacheMarks; len(marks) > p.Profile.limit(tooManyCacheMarks) {
		size := len(marks) - pick(p.named("cache_control").At != 0, 1, 0)
		p.report(violation{
			fault: tooManyCacheMarks, at: marks[len(marks)-1], size: size, message: "this request has " + Count(size, "cache marker"),
			fix: "move the marker to the latest turn, and take it off the earlier ones", cause: Serialiser,
		})
	}
}

func (p *pass) checkSetting(setting *wire.Setting) {
	found := violation{fault: settingRefused, at: setting.At, name: setting.Name}
	switch {
	case p.wouldReport(found):
		found.message = fmt.Sprintf("%s does not take `%s` on %s", Excerpt(p.req.Model), setting.Name, p.Profile.Provider)
	case setting.Key == wire.MaxTokens && p.Profile.checks(tooManyTokens):
		found.fault, found.size = tooManyTokens, int(min(number(setting.Value), 1<<31-1))
		if !p.wouldReport(found) {
			return
		}
		found.message, found.fix = fmt.Sprintf("%s cannot write %d tokens", Excerpt(p.req.Model), found.size), "lower the token limit"
	case p.Profile.checks(samplingChanged) && changesSampling(setting):
		found.fault, found.name = samplingChanged, string(setting.Key)
		found.message = fmt.Sprintf("%s takes only the default `%s`", Excerpt(p.req.Model), setting.Name)
	default:
		return
	}
	p.report(found)
}

func number(value string) float64 {
	n, _ := strconv.ParseFloat(value, 64)
	return n
}

func changesSampling(setting *wire.Setting) bool {
	const nearlyAll = 0.99
	return setting.Key == wire.TopK || setting.Key == wire.Temperature && number(setting.Value) != 1 ||
		setting.Key == wire.TopP && number(setting.Value) < nearlyAll
}

func (p *pass) checkThinkingSettings() {
	asked, functions := p.req.Reasoning, false
	if found := (violation{fault: thinkingMode, at: asked.At, name: string(asked.Mode)}); p.wouldReport(found) {
		found.message, found.fix = fmt.Sprintf("%s does not take thinking of type %q", Excerpt(p.req.Model), asked.Mode), "use the type of thinking that this model has"
		if asked.Mode == wire.ReasoningOff {
			found.message, found.fix = Excerpt(p.req.Model)+" cannot turn reasoning off", "ask for a low effort, or leave the setting out"
		}
		p.report(found)
		return
	}
	for i := range p.req.Tools {
		functions = functions || p.req.Tools[i].Type == "" && !p.req.Tools[i].Legacy
	}
	if found := (violation{fault: budgetTooSmall, at: asked.At, size: asked.Budget}); asked.Mode == wire.ReasoningOn && asked.Budget > 0 && p.wouldReport(found) {
		found.message, found.fix = fmt.Sprintf("the thinking budget of %d is below the least that %s takes", asked.Budget, p.Profile.Provider), "raise the budget, or turn thinking off"
		p.report(found)
	} else if limit := p.req.Setting(wire.MaxTokens); asked.Mode == wire.ReasoningOn && asked.Budget > 0 && limit.At != 0 && float64(asked.Budget) >= number(limit.Value) {
		p.report(violation{
			fault: budgetOverLimit, at: asked.At, in: pick(len(p.req.Tools) > 0, "tools", "no-tools"), fix: "raise the token limit above the budget",
			message: fmt.Sprintf("the thinking budget of %d is not below the token limit of %s", asked.Budget, Excerpt(limit.Value)),
		})
	}
	found := violation{fault: toolsWithReasoning, at: asked.At, name: pick(asked.Effort == "", "default", "set")}
	if functions && asked.Effort != "none" && p.wouldReport(found) {
		found.message = fmt.Sprintf("%s takes function tools on this API only with reasoning off", Excerpt(p.req.Model))
		found.fix = `use the Responses API, or set reasoning_effort to "none"`
		p.report(found)
	}
}
