name: Holdfast
description: Shows how a pull request changes the behaviour of a C or C++ library, with a witness for each difference.

inputs:
  path:
    description: The library's folder in the repository.
    default: .
  base:
    description: The commit to compare with. By default it is the one that the checked-out pull request builds on.
    default: ""
  time:
    description: The search budget, such as 90s or 5m.
    default: 2m
  fail-on:
    description: "`broken` for a crash, broken promise or removed function, `difference` for any change, or `never`."
    default: broken
  public:
    description: With `true`, no memory fault that the base may have too is shown.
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
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        TIME: ${{ inputs.time }}
        FAIL_ON: ${{ inputs.fail-on }}
        PUBLIC: ${{ inputs.public }}
      run: |
        fail() {
          echo "::error::$1" >&2
          exit 2
        }
        repo() { git -C "$LIBRARY" "$@"; }
        is_shallow() { [ "$(repo rev-parse --is-shallow-repository)" = true ]; }

        # A shallow clone hides a commit's parents from all but cat-file.
        mapfile -t parents < <(repo cat-file commit HEAD | sed -n '1,/^$/s/^parent //p')
        if [ -n "$BASE" ]; then
          :
        elif [ -z "$PULL_BASE" ]; then
          fail "This is no pull request, so give the input 'base'."
        elif [ "${#parents[@]}" = 2 ] && [ "${parents[1]}" = "${PULL_HEAD:-${parents[1]}}" ]; then
          # GitHub merged the pull request into its target as that is now, which may be later than PULL_BASE.
          BASE="${parents[0]}"
        else
          # The workflow checked out the pull request's own branch. Its base is where that last met the target.
          PULL_HEAD="${PULL_HEAD:-$(repo rev-parse HEAD)}"
          if is_shallow; then
            repo fetch --quiet --unshallow origin -- "$PULL_HEAD" || fail "The history cannot be fetched."
          fi
          repo merge-base --is-ancestor "$PULL_HEAD" HEAD 2>/dev/null ||
            fail "The checkout does not hold the pull request. Check out its merge commit or its head."
          repo cat-file -e "$PULL_BASE" 2>/dev/null || repo fetch --quiet origin -- "$PULL_BASE" ||
            fail "The base cannot be fetched."
          targets=("$PULL_BASE")
          # The author may have merged a later commit of the target. A target that holds the pull request tells nothing.
          if [ -n "${GITHUB_BASE_REF:-}" ] && repo fetch --quiet origin -- "refs/heads/$GITHUB_BASE_REF" &&
            ! repo merge-base --is-ancestor "$PULL_HEAD" FETCH_HEAD; then
            targets+=(FETCH_HEAD)
          fi
          BASE="$(repo merge-base HEAD "${targets[@]}")" || fail "The pull request has no merge base."
        fi
        if ! repo cat-file -e -- "$BASE^{commit}" 2>/dev/null; then
          # A depth would cut the history of a full clone.
          depth=()
          if is_shallow; then depth=(--depth=1); fi
          repo fetch --quiet "${depth[@]}" origin -- "$BASE" || fail "The base cannot be fetched."
          BASE="$(repo rev-parse "FETCH_HEAD^{commit}")"
        fi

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
