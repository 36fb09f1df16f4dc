name: Holdfast
description: Shows how a pull request changes the behaviour of a C or C++ library, with a witness for each difference.

inputs:
  path:
    description: The library's folder in the repository.
    default: .
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  time:
    description: The search budget, such as 90s or 5m.
    default: 2m
  fail-on:
    description: "`broken` for a newly broken contract or a crash, `difference` for any change in behaviour, or `never`."
    default: broken
  public:
    description: With `true`, no memory fault that the base has too is shown.
    default: "true"

outputs:
  out:
    description: The folder of diff.md, diff.sarif, summary.json and the witnesses.
    value: ${{ steps.diff.outputs.out }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - name: Install Holdfast and clang
      shell: bash
      run: |
        node "$GITHUB_ACTION_PATH/scripts/build.js"
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" doctor --install --yes
    - name: Compare with the base
      id: diff
      shell: bash
      env:
        LIBRARY: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        TIME: ${{ inputs.time }}
        FAIL_ON: ${{ inputs.fail-on }}
        PUBLIC: ${{ inputs.public }}
      run: |
        if [ -z "$BASE" ]; then
          echo "::error::This is no pull request, so give the input 'base'."
          exit 2
        fi
        git -C "$LIBRARY" cat-file -e -- "$BASE^{commit}" 2>/dev/null || git -C "$LIBRARY" fetch --quiet --depth=1 origin -- "$BASE"
        out="$(mktemp -d "$RUNNER_TEMP/holdfast-XXXXXX")"
        echo "out=$out" >> "$GITHUB_OUTPUT"
        flags=(--repo "$LIBRARY" --out "$out" --time "$TIME" --fail-on "$FAIL_ON" --base-settings)
        if [ "$PUBLIC" != false ]; then flags+=(--public); fi
        # The log quotes the pull request's text, which must not be taken for a workflow's commands.
        token="$(basename "$out")$RANDOM$RANDOM"
        echo "::stop-commands::$token"
        status=0
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" diff "${flags[@]}" -- "$BASE" || status=$?
        echo "::$token::"
        if [ -f "$out/diff.md" ]; then cat "$out/diff.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
