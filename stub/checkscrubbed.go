package stub

import "github.com/steptwo/steptwo/cassettes"

// AddScrubbed is [Checker.Add] for what [cassettes.ScanScrubbed] gives. Each of
// the original's secrets is a finding, even where ok is false.
func (c *Checker) AddScrubbed(clean cassettes.Interaction, secrets []cassettes.Secret) (_ Exchange, ok bool) {
	exchange, ok := c.Add(clean)
	exchange.reportSecrets(secrets, c.policy)
	return exchange, ok
}
