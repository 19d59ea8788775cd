import { describe, test } from "vitest";
import { plan } from "./index.cjs";

// SDKs wait seconds between retries. A reply that stalls is ended by steptwo's own timeout.
const timeout = 120_000;

/** @type {typeof import("./vitest.d.mts").steptwo} */
export function steptwo(name, options, loop) {
  describe(name, () => {
    for (const trial of plan(options)) {
      test(trial.name, { timeout }, async ({ skip, annotate }) => {
        const reason = await trial.play(loop, annotate);
        if (reason) skip(reason);
      });
    }
  });
}
