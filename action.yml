name: feedback-hooks
description: Check people's feedback to coding agents, and that a pull request loses none of it

inputs:
  fail-on:
    description: Also fail on any of blockers, issues, gates and stop, separated by commas
    default: ""
  min-impact:
    description: Ignore entries of less than this impact (BLOCKER, MAJOR, MINOR or QUESTION)
    default: QUESTION
  strict:
    description: Fail on warnings too (true or false)
    default: "false"
  base:
    description: The revision to compare with. On a pull request, the default is the branch that it targets
    default: ""
  repo-root:
    description: The folder that holds the channel, if it is not the repository's top
    default: .

# Inputs and branch names reach the shell only through the environment, so none of them is ever run as code.
runs:
  using: composite
  steps:
    - name: Install feedback-hooks
      shell: bash
      run: |
        # -I keeps the checked-out repository's files off Python's path.
        python3 -I -m venv "$RUNNER_TEMP/feedback-hooks"
        PATH="$RUNNER_TEMP/feedback-hooks/bin:$RUNNER_TEMP/feedback-hooks/Scripts:$PATH"
        pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Fetch the pull request's base
      shell: bash
      env:
        REPO_ROOT: ${{ inputs.repo-root }}
      run: |
        [ -n "${GITHUB_BASE_REF:-}" ] || exit 0
        cd -- "${REPO_ROOT:-.}" || exit
        tracking="refs/remotes/origin/$GITHUB_BASE_REF"
        fetch=(git fetch --quiet --no-tags --no-recurse-submodules)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          fetch+=(--unshallow)
        elif git show-ref --quiet --verify "$tracking"; then
          exit 0
        fi
        # If this fails, as it does without credentials, the next step says what to do.
        "${fetch[@]}" origin "+refs/heads/$GITHUB_BASE_REF:$tracking" || true

    - name: Check the feedback
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_IMPACT: ${{ inputs.min-impact }}
        STRICT: ${{ inputs.strict }}
        BASE: ${{ inputs.base }}
        REPO_ROOT: ${{ inputs.repo-root }}
      run: |
        flags=("--repo-root=${REPO_ROOT:-.}" "--fail-on=$FAIL_ON" "--min-impact=${MIN_IMPACT:-QUESTION}")
        case "$STRICT" in
          true) flags+=(--strict) ;;
          false | "") ;;
          *) echo "::error title=usage::The input 'strict' must be true or false."; exit 2 ;;
        esac
        if [ -n "$BASE" ]; then
          flags+=("--base=$BASE")
        elif [ -n "${GITHUB_BASE_REF:-}" ]; then
          flags+=("--base=refs/remotes/origin/$GITHUB_BASE_REF")
        fi
        PATH="$RUNNER_TEMP/feedback-hooks/bin:$RUNNER_TEMP/feedback-hooks/Scripts:$PATH"
        feedback-hooks ci --format github "${flags[@]}"
