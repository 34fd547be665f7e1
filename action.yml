name: feedback-hooks
description: Check people's feedback to coding agents, and that a pull request or a push loses none of it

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
    description: The revision to compare with. The default is a pull request's target, a merge queue's base, or the tip before a push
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

    - name: Find and fetch the base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        REPO_ROOT: ${{ inputs.repo-root }}
      run: |
        event() {
          python3 -I -c 'import json, os, sys
        value = json.load(open(os.environ["GITHUB_EVENT_PATH"], "rb"))
        for key in sys.argv[1].split("."):
            value = (value or {}).get(key)
        sys.stdout.buffer.write(str(value or "").encode())' "$1"
        }
        # If this fails, as it does without credentials, the next step says what to do.
        fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@" || true; }
        fetch_branch() { fetch "$remote" "+refs/heads/$1:refs/remotes/origin/$1"; }
        has() { git rev-parse --quiet --verify "$1^{commit}" >/dev/null; }
        is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
        can_compare() { is_shallow || git merge-base "$1" HEAD >/dev/null 2>&1; }

        cd -- "${REPO_ROOT:-.}" || exit
        home=$(event repository.default_branch)
        branch=${GITHUB_HEAD_REF:-}
        remote=origin
        base=
        case "$GITHUB_EVENT_NAME" in
          merge_group) base=$(event merge_group.base_sha) ;;
          push) [[ $(event ref) != refs/heads/* || -n $(event deleted) ]] || base=$(event before) ;;
          *) base=${GITHUB_BASE_REF:+refs/remotes/origin/$GITHUB_BASE_REF} ;;
        esac

        # Even with no base, only history shows whether a deleted issue had been settled.
        if is_shallow; then
          fetch --unshallow origin "$(git rev-parse HEAD)"
        fi
        if [ -n "$base$BASE" ]; then
          fork=$(event pull_request.head.repo.clone_url)
          target=$(event pull_request.base.repo.clone_url)
          if [ "$fork" != "$target" ]; then
            # A fork's branch of that name is not the project's default branch.
            [ "$branch" != "$home" ] || branch=$(event pull_request.head.label)
            origin=$(git remote get-url origin)
            [ "${origin%.git}" != "${fork%.git}" ] || remote=$target
          fi
          for name in ${GITHUB_BASE_REF:+"$GITHUB_BASE_REF"} ${home:+"$home"}; do
            if [ "$remote" != origin ] || ! has "refs/remotes/origin/$name"; then
              fetch_branch "$name"
            fi
          done
          [ -z "$home" ] || git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$home"
          # After a force-push, no branch leads to the earlier tip. Before a first push, that tip is all zeros.
          if [[ $base =~ ^[0-9a-f]+$ && $base =~ [^0] ]] && ! has "$base"; then
            fetch origin "$base"
          fi
        fi

        if [[ $GITHUB_EVENT_NAME = push && -n $base ]] && ! { [[ $base =~ [^0] ]] && can_compare "$base"; }; then
          base=refs/remotes/origin/$home
          if [ "$(event ref)" = "refs/heads/$home" ] || ! can_compare "$base"; then
            base=
            [ -n "$BASE" ] || echo "::notice title=no-base::No earlier commit leads to this push, so the guard did not run."
          fi
        fi
        printf 'base=%q\nbranch=%q\n' "${BASE:-$base}" "$branch" >"$RUNNER_TEMP/feedback-hooks.env"

    - name: Check the feedback
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_IMPACT: ${{ inputs.min-impact }}
        STRICT: ${{ inputs.strict }}
        REPO_ROOT: ${{ inputs.repo-root }}
      run: |
        flags=("--repo-root=${REPO_ROOT:-.}" "--fail-on=$FAIL_ON" "--min-impact=${MIN_IMPACT:-QUESTION}")
        case "$STRICT" in
          true) flags+=(--strict) ;;
          false | "") ;;
          *) echo "::error title=usage::The input 'strict' must be true or false."; exit 2 ;;
        esac
        # shellcheck source=/dev/null
        . "$RUNNER_TEMP/feedback-hooks.env"
        PATH="$RUNNER_TEMP/feedback-hooks/bin:$RUNNER_TEMP/feedback-hooks/Scripts:$PATH"
        GITHUB_HEAD_REF=${branch:-} feedback-hooks ci --format github "${flags[@]}" ${base:+"--base=$base"}
