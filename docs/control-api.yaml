openapi: 3.1.0
info:
  title: steptwo control API
  version: "1"
  description: >-
    Creates isolated runs on a `steptwo serve`, and reads verdicts and transcripts.
    docs/server.md is the manual. Replies may gain fields.
  license: {name: MIT, identifier: MIT}
servers:
  - url: http://127.0.0.1:7222
security:
  - {}
  - token: []
paths:
  /_steptwo/:
    get:
      operationId: page
      summary: The live page. It is empty until it has fetched page.json, with the token from `#token=TOKEN`.
      security: []
      responses:
        "200": {description: The page., content: {text/html: {schema: {type: string}}}}
  /_steptwo/page.json:
    get:
      operationId: pageData
      summary: What the page shows. Its form is private to the page.
      responses:
        "200": {description: The data., content: {application/json: {schema: {}}}}
        "304": {description: Nothing has changed since the ETag in If-None-Match.}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/health:
    get:
      operationId: health
      summary: Says that the server is up. It never needs the token.
      security: []
      responses:
        "200":
          description: The server is up.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/report:
    get:
      operationId: report
      summary: The overall verdict, as if the server were stopped now.
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/transcript:
    get:
      operationId: sharedTranscript
      summary: The latest exchanges that were not sent to a run.
      responses:
        "200": {$ref: "#/components/responses/Transcript"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/reset:
    post:
      operationId: reset
      summary: Forgets every conversation, run and failure, and returns the report as it stood.
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs:
    get:
      operationId: listRuns
      summary: The runs that are held, oldest first.
      responses:
        "200":
          description: The runs.
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createRun
      summary: Creates an isolated run. With nothing to play, it checks each request and answers in text.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunRequest"}
            example: {name: weather agent, scenario: parallel, tools: [get_weather]}
      responses:
        "201":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NewRun"}
        "503": {$ref: "#/components/responses/Error", description: Every run that is held is still in use.}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRun
      summary: The run's verdict so far, as if its loop had ended.
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRun
      summary: Frees the run and returns its last verdict, which stays in the overall one.
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs/{id}/finish:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: finishRun
      summary: Says that the loop has ended, and returns the verdict. The run stays until its room is needed.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                error:
                  type: [string, "null"]
                  description: >-
                    The error that the loop ended with, or null if it reported success. Left out,
                    the rules loop-failed and silent-failure cannot be checked.
                prompts: {type: integer, description: How many of the run's prompts the loop was given. Each must have reached the model.}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs/{id}/calls:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listCalls
      summary: The call log, in the order in which the tools' runs began.
      responses:
        "200":
          description: Each run of a probe or of a watched tool.
          content:
            application/json:
              schema:
                type: object
                required: [calls]
                properties:
                  calls: {type: array, items: {$ref: "#/components/schemas/Call"}}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: beginCall
      summary: >-
        Runs a probe, or says that a watched tool is about to run. If the call has ended, give the loop its output or
        raise its error. Otherwise run the tool, and send what it returned to endCall.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                name: {type: string}
                arguments: {type: [object, string], description: "As the tool got them: an object, or text."}
      responses:
        "200": {$ref: "#/components/responses/Call"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs/{id}/calls/{call}:
    parameters: [{$ref: "#/components/parameters/id"}, {name: call, in: path, required: true, schema: {type: integer}}]
    post:
      operationId: endCall
      summary: Says what a watched tool returned.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                output: {type: string}
                error: {type: [string, "null"]}
      responses:
        "200": {$ref: "#/components/responses/Call"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
  /_steptwo/runs/{id}/transcript:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: runTranscript
      summary: The run's exchanges, as far back as memory has allowed.
      responses:
        "200": {$ref: "#/components/responses/Transcript"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server was given a token, or is not on loopback.
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Report:
      description: The overall verdict.
      content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
    Run:
      description: A run and its verdict.
      content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    Call:
      description: One run of a tool.
      content: {application/json: {schema: {$ref: "#/components/schemas/Call"}}}
    Transcript:
      description: Exchanges in the order in which they were answered. If the first index is not 0, earlier ones were dropped.
      content:
        application/json:
          schema:
            type: object
            required: [exchanges, usage]
            properties:
              usage: {$ref: "#/components/schemas/Usage"}
              exchanges: {type: array, items: {$ref: "#/components/schemas/Exchange"}}
    Gone:
      description: The run was deleted, reset or evicted, or never existed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Error:
      description: 400 for a bad body, 401 without the token, 403 for a foreign host or origin, 413 for a body over 8 MB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    RunRequest:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, maxLength: 500, description: "The run's name in logs and reports, such as the test's."}
        scenario:
          type: [string, object, "null"]
          description: >-
            A served file's path within its folder, with or without the extension; else a served
            scenario's name; else a built-in one's. Or the scenario itself, with the keys of a scenario file.
        scenario_text: {type: string, description: The text of a scenario file.}
        tools:
          type: array
          description: The tools that the scenario may call. The default is its own, then those of --tool, then the probes.
          items:
            type: [string, object]
            required: [name]
            additionalProperties: false
            properties:
              name: {type: string}
              samples: {type: array, items: {type: [object, string]}, description: "Arguments to use in place of generated ones, or a freeform tool's text."}
        cassette:
          type: [string, object, "null"]
          description: A served file's path within its folder, with or without the extension. Or a cassette in a JSON format.
        cassette_text: {type: string, description: The text of a cassette file.}
        provider: {type: string, description: Replaces --provider.}
        allow: {type: array, items: {type: string}, description: "Rules not to check, beside those of --allow."}
        may: {type: array, items: {type: string}, description: "What the loop does by design, beside --may: trim, edit, decline or pause. The last three take =TOOL."}
        final_tools: {type: array, items: {type: [string, object]}, description: "Tools whose calls need no result, beside --final-tool. They are given as in tools."}
        strict: {type: boolean, description: Replaces --strict.}
        min_cache: {type: number, description: "Replaces --min-cache, as a share from 0 to 1."}
        context_window: {type: integer, description: Replaces --context-window.}
        values:
          type: object
          additionalProperties: {type: string}
          description: 'Texts that replace those which the cassette was recorded with, beside --value. Give "cwd" and "home" if the test has other folders than the server.'
        prompts:
          enum: [stdin, rerun]
          description: >-
            With either, the test gives the loop each of the run's prompts in turn. With rerun, it also interrupts the loop when a
            call's probe is cancel, and then goes on. Left out, scenarios that have several prompts are skipped.
        watch: {type: array, items: {type: string}, description: "The loop's own tools whose runs the test reports to beginCall."}
        known_failure: {type: boolean, description: The run is meant to fail. It then fails the overall verdict only by passing.}
    NewRun:
      type: object
      required: [id, name, url, known_failure, created, env, prompts, probes]
      properties:
        id: {type: string}
        name: {type: string}
        url: {type: string, description: The bare base URL. OpenAI's SDKs want /v1 after it.}
        known_failure: {type: boolean}
        created: {type: string, format: date-time}
        env:
          type: object
          additionalProperties: {type: string}
          description: Variables that point SDKs at the run, give them dummy keys and turn tracing off. STEPTWO_MCP_URL serves the probes.
        prompts: {type: array, items: {type: string}, description: "What the scenario's user says, in order."}
        probes:
          type: array
          description: Harmless tools to give the loop. Each runs by beginCall.
          items:
            type: object
            required: [name, description, schema]
            properties:
              name: {type: string}
              description: {type: string}
              schema: {type: object}
    Call:
      type: object
      required: [call, name, arguments, ended, output]
      properties:
        call: {type: integer}
        name: {type: string}
        arguments: {type: string}
        probe: {type: string, description: "How the scenario has the tool behave, such as fails, timeout or cancel."}
        ended: {type: boolean}
        output: {type: string}
        image: {type: string, description: "A PNG that comes with the output, in base64."}
        error: {type: string}
    Run:
      type: object
      required: [id, name, url, known_failure, created, outcome, requests, findings, text]
      properties:
        id: {type: string}
        name: {type: string}
        url: {type: string}
        known_failure: {type: boolean}
        created: {type: string, format: date-time}
        outcome: {enum: [pass, fail, skip]}
        reason: {type: string, description: Why the scenario was skipped.}
        unlock: {type: string, description: What would get it played. It is absent if the scenario is for another kind of loop.}
        requests: {type: integer}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        omitted: {type: integer, description: "Findings left out, since their rule already had many."}
        cache: {type: array, items: {$ref: "#/components/schemas/CacheReport"}}
        text: {type: string, description: "The verdict as the command prints it, for a test's failure message."}
    Report:
      type: object
      required: [outcome, requests, findings, runs, problems]
      properties:
        outcome: {enum: [pass, fail]}
        reason: {type: string, description: Why it fails when no finding says so.}
        requests: {type: integer}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        omitted: {type: integer}
        runs:
          type: object
          description: Counts since the last reset. Each run is passed, failed, skipped or known.
          required: [passed, failed, skipped, known, held, evicted]
          properties:
            passed: {type: integer}
            failed: {type: integer}
            skipped: {type: integer}
            known: {type: integer}
            held: {type: integer}
            evicted: {type: integer}
        problems: {type: array, items: {type: string}, description: Served files that cannot be read just now.}
    Finding:
      type: object
      required: [rule, class, step, path, message, fix, fails]
      properties:
        rule: {type: string}
        class: {enum: [refused, broken, advice]}
        step: {type: integer, description: "Counts a conversation's requests from 1; 0 for the whole run."}
        path: {type: string, description: A JSON pointer into that step's request.}
        message: {type: string}
        fix: {type: string}
        fails: {type: boolean}
        cause: {type: string, description: The part of the loop most likely at fault.}
        provider: {type: string}
        refusal: {$ref: "#/components/schemas/ProviderError"}
        run: {type: string, description: "In the report, the name of the run that it is from."}
    Usage:
      type: object
      description: Tokens, as replies reported them. The input is the whole prompt, and the cache's figures are parts of it.
      required: [input, output, cache_read, cache_write]
      properties:
        input: {type: integer}
        output: {type: integer}
        cache_read: {type: integer}
        cache_write: {type: integer}
    CacheReport:
      type: object
      required: [conversation, steps, share, cost]
      properties:
        conversation: {type: integer}
        steps: {type: integer, description: Those that could have read an earlier step's prompt.}
        share: {type: number, description: How much of their input was read from the cache.}
        cost: {type: number, description: "That of the input, where a perfectly cached conversation costs 1."}
        unmeasured: {type: string, description: Why there are no such steps.}
        least: {type: number, description: The share that was demanded.}
    ProviderError:
      type: object
      required: [status, message]
      properties:
        status: {type: integer}
        message: {type: string}
        type: {type: string}
        code: {type: string}
        param: {type: string}
    Exchange:
      type: object
      required: [index, conversation, step, method, path, stream, request, results, status, reply, findings]
      properties:
        index: {type: integer}
        conversation: {type: integer}
        step: {type: integer}
        script: {type: string, description: The scenario or cassette that the reply came from.}
        aside: {type: boolean, description: The request had no part in any script.}
        method: {type: string}
        path: {type: string}
        api: {type: string}
        provider: {type: string}
        model: {type: string}
        stream: {type: boolean}
        request: {type: [object, "null"], description: "The body as it was sent, if it asked for a model's turn."}
        results:
          type: array
          description: The request's results that come after the model's last turn.
          items:
            type: object
            required: [content]
            properties:
              call_id: {type: string}
              name: {type: string}
              content: {type: string}
              is_error: {type: boolean}
        status: {type: integer}
        reply:
          type: [object, "null"]
          required: [text, calls, finish]
          properties:
            reasoning: {type: string}
            text: {type: string}
            calls:
              type: array
              items:
                type: object
                required: [name, arguments]
                properties:
                  id: {type: string}
                  name: {type: string}
                  arguments: {type: string}
            finish: {type: string}
            usage: {$ref: "#/components/schemas/Usage"}
        error: {$ref: "#/components/schemas/ProviderError"}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
    Error:
      type: object
      required: [message, error]
      properties:
        message: {type: string}
        error:
          type: object
          description: The same message, where most SDKs look for one.
          properties:
            type: {const: steptwo_error}
            message: {type: string}
