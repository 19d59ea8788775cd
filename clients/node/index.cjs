// This is CommonJS, so that Jest loads it with no transform.
const { ask, askOnce, encode, worker } = require("./worker.cjs");

/** @typedef {import("./worker.cjs").Message} Message */
/** @typedef {Record<string, string | null | undefined>} Env */

const unreached = 'If the client is made at import, load "steptwo/vitest/redirect" or "steptwo/redirect" first.';

let redirected = false;
/** Trials take turns, since they share the base URLs. @type {Promise<unknown>} */
let queue = Promise.resolve();
/** Each plan costs a process, so tests with equal options share one until a test runs. @type {Map<string, string[]>} */
const planned = new Map();

/** @type {(values: Env) => Env} */
function setEnv(values) {
  const earlier = Object.fromEntries(Object.keys(values).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(values)) {
    if (typeof value === "string") process.env[name] = value;
    else delete process.env[name];
  }
  return earlier;
}

/** @type {(begun: Message) => import("./index.d.cts").Run} */
function newRun({ run, name, prompts, probes }) {
  /** @type {(name: string, input: unknown) => Promise<Message>} */
  async function call(name, input) {
    const reply = await ask({ do: "call", run, name, arguments: input ?? {} });
    if (reply.error) throw Object.assign(new Error(reply.error), { name: reply.timeout ? "TimeoutError" : "Error" });
    return reply;
  }
  return {
    name,
    url: `${process.env.STEPTWO_URL}`,
    prompt: prompts[0],
    prompts: {
      async *[Symbol.asyncIterator]() {
        for (const [index, prompt] of prompts.entries()) {
          await ask({ do: "prompt", run, number: index + 1 });
          yield prompt;
        }
      },
    },
    tools: probes.map((/** @type {Message} */ probe) => ({
      ...probe,
      run: async (/** @type {unknown} */ input) => (await call(probe.name, input)).output,
    })),
    wrap(name, tool) {
      const watched = ask({ do: "watch", run, name });
      return async (...args) => {
        await watched;
        const { number, output } = await call(name, args[0]);
        if (number === undefined) return output;
        try {
          const result = await tool(...args);
          await ask({ do: "return", run, number, output: typeof result === "string" ? result : encode(result) });
          return result;
        } catch (error) {
          await ask({ do: "return", run, number, error: /** @type {Error} */ (error)?.message || `${error}` });
          throw error;
        }
      };
    },
    value: async (name, text) => void (await ask({ do: "value", run, name, output: `${text}` })),
    transcript: async () => (await ask({ do: "transcript", run })).exchanges ?? [],
  };
}

/** A failed assertion is the test's own. Anything else is how the loop ended. @type {(error: any) => boolean} */
const isAssertion = (error) => error?.name === "AssertionError" || error?.matcherResult !== undefined;

/** @type {(begin: Message, loop: import("./index.d.cts").Loop, advise?: (text: string) => unknown) => Promise<string | undefined>} */
async function play(begin, loop, advise) {
  planned.clear();
  const earlier = setEnv(worker().env);
  try {
    const begun = await ask({ ...begin, do: "begin" });
    /** @type {unknown[]} */
    const thrown = [];
    try {
      if (!begun.moot) await loop(newRun(begun));
    } catch (error) {
      thrown.push(error);
    }
    const failed = isAssertion(thrown[0]);
    const error = thrown.length && !failed ? `${thrown[0]}` : "";
    const { outcome, text, reached, excused } = await ask({ do: "finish", run: begun.run, failed, error });
    if (outcome === "skip") return text;
    if (outcome === "known") return `a known failure: ${text}`;
    if (outcome === "fail") throw new Error(reached || redirected ? text : `${text}\n${unreached}`, { cause: thrown[0] });
    if (thrown.length && !excused) throw thrown[0];
    if (text) await advise?.(text);
  } finally {
    setEnv(earlier);
  }
}

/** @type {typeof import("./index.d.cts").plan} */
exports.plan = (options = {}) => {
  const marker = { dir: process.cwd(), options };
  let names = [""];
  try {
    names = planned.get(encode(marker)) ?? askOnce({ ...marker, do: "plan" }).names;
    planned.set(encode(marker), names);
  } catch {
    // The trial reports it, and the file's other tests still run.
  }
  return names.map((name) => ({
    name: name || (typeof options.cassette === "string" ? options.cassette : "steptwo"),
    play(loop, advise) {
      const played = queue.then(() => play({ ...marker, name }, loop, advise));
      queue = played.catch(() => {});
      return played;
    },
  }));
};

/** @type {typeof import("./index.d.cts").redirect} */
exports.redirect = () => {
  setEnv(worker().env);
  redirected = true;
};

/** @type {typeof import("./index.d.cts").checkStrays} */
exports.checkStrays = async () => {
  if ((await ask({ do: "strays" })).strays) {
    throw new Error("steptwo: this test called a model, and base URLs are redirected. Make it a steptwo test.");
  }
};
