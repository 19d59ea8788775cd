name: steptwo
description: Test an LLM agent loop without a model, or check its recordings. With no input, only put steptwo on the PATH.
inputs:
  check:
    description: Cassettes or folders to check, one on each line.
    required: false
  run:
    description: A shell command that runs the agent once. It is run for each scenario of the suite.
    required: false
  tools:
    description: For `run`, the tools that scenarios may call, one NAME or NAME=JSON on each line.
    required: false
  shard:
    description: Do only part I of N, as I/N.
    required: false
  flags:
    description: Further flags, one on each line, such as --suite=all or --junit=steptwo.xml.
    required: false
  working-directory:
    description: Where to run.
    required: false
    default: .
runs:
  using: composite
  steps:
    # A Go that is already there fetches the toolchain that the build needs, and stays the job's own.
    - id: go
      shell: bash
      run: command -v go >/dev/null || echo missing=true >>"$GITHUB_OUTPUT"
    - if: steps.go.outputs.missing
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build steptwo
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/steptwo-bin/" ./cmd/steptwo
        echo "$RUNNER_TEMP/steptwo-bin" >>"$GITHUB_PATH"
    - name: Run steptwo
      if: inputs.check != '' || inputs.run != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_TOOLS: ${{ inputs.tools }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_FLAGS: ${{ inputs.flags }}
      run: |
        if [[ -n $INPUT_CHECK && -n $INPUT_RUN ]]; then
          echo "::error::Give check or run, and use a second step for the other."
          exit 2
        fi
        args=(--format=github)
        # Each line of $2 becomes one argument, after the prefix $1.
        add() {
          while read -r line; do
            line=${line%$'\r'}
            if [[ -n $line ]]; then args+=("$1$line"); fi
          done <<<"$2"
        }
        add --shard= "$INPUT_SHARD"
        add "" "$INPUT_FLAGS"
        if [[ -n $INPUT_RUN ]]; then
          add --tool= "$INPUT_TOOLS"
          exec steptwo run "${args[@]}" -- bash -e -o pipefail -c "$INPUT_RUN"
        fi
        args+=(--)
        add "" "$INPUT_CHECK"
        exec steptwo check "${args[@]}"
