type Many<T> = T | readonly T[];
/** Names, or an object with a sample, or a list of samples, for each tool. */
type Tools = Many<string | Record<string, Many<object | string> | null>>;

/** What to play and how to judge it. Each is a flag of `steptwo run` or `steptwo record`. */
export interface Options {
  suite?: Many<string>;
  scenario?: Many<string>;
  cassette?: Many<string>;
  tools?: Tools;
  skip?: Many<string>;
  knownFailures?: Many<string>;
  provider?: string;
  allow?: Many<string>;
  may?: Many<string>;
  finalTools?: Tools;
  strict?: boolean;
  minCache?: number | string;
  contextWindow?: number;
  /** How long the loop may wait for one reply, such as "10s". */
  timeout?: string;
  stream?: "sequential" | "interleaved";
  chunk?: number;
  split?: "events" | "characters" | "bytes";
  recordedPace?: boolean;
  firstToken?: string;
  tokensPerSecond?: number;
  upstream?: string;
  redact?: Many<string>;
  redactPattern?: Many<string>;
  redactField?: Many<string>;
  synthetic?: boolean;
}

/** A harmless tool, whose runs are logged and judged. */
export interface Probe {
  name: string;
  description: string;
  schema: Record<string, unknown>;
  /** Takes the arguments as an object, or as JSON text. */
  run(input: unknown): Promise<string>;
}

/** One scenario or cassette, played to one test. */
export interface Run {
  name: string;
  /** The base URL, for clients that read no environment variable. */
  url: string;
  /** The user's first prompt. */
  prompt: string;
  /** Each of the user's prompts, to be sent in turn to one conversation. */
  prompts: AsyncIterable<string>;
  /** Probe tools to give the loop. The options then need no `tools`. */
  tools: Probe[];
  /** Returns your own tool with its runs logged and judged. Its first parameter is the model's arguments. */
  wrap<Args extends [unknown, ...unknown[]], Result>(
    name: string,
    tool: (...args: Args) => Result,
  ): (...args: Args) => Promise<Awaited<Result> | string>;
  /** Names what differs from run to run, such as a port, so that a cassette follows it. Await it before the loop. */
  value(name: string, text: string | number): Promise<void>;
  /** The exchanges so far, as in the control API. */
  transcript(): Promise<Record<string, unknown>[]>;
}

export type Loop = (run: Run) => unknown;

export interface Trial {
  name: string;
  /** Runs the loop, and throws if it fails. It resolves to the reason for a skip, or else to undefined. A pass gives its advice to `advise`. */
  play(loop: Loop, advise?: (text: string) => unknown): Promise<string | undefined>;
}

/** Returns a trial for each scenario and cassette. Paths are relative to the working folder. */
export function plan(options?: Options): Trial[];

/** Points SDKs at steptwo for good, for clients that are made at import. */
export function redirect(): void;

/** Throws if a model was called outside any trial since the last check. */
export function checkStrays(): Promise<void>;
