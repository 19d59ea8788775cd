package scenarios

// A Probe is a way for a tool to behave on one call. The probe tools of package
// harness obey it, and so do tools that a test has wrapped.
type Probe string

// The behaviours. The zero value is a short, prompt, successful result.
const (
	ProbeFails  Probe = "fails"  // returns an error
	ProbeEmpty  Probe = "empty"  // returns ""
	ProbeSlow   Probe = "slow"   // finishes after the turn's other calls
	ProbeLarge  Probe = "large"  // returns over 64 KiB
	ProbeImage  Probe = "image"  // returns a PNG, as a data URL
	ProbeCancel Probe = "cancel" // cancels the loop's context while it runs
)

var probes = []Probe{ProbeFails, ProbeEmpty, ProbeSlow, ProbeLarge, ProbeImage, ProbeCancel}
