# Managed by feedback-hooks. Each hook sets $hook, $python, $roots and $hooks, then reads this.
# It runs twice in every commit, so its usual path starts no process but Python.

# Not `python -m`: that would import the repository's own re.py or yaml/ in place of the real ones.
start='import sys
sys.path[:] = filter(None, sys.path)
try:
    from feedback_hooks.cli import main_and_exit
except ImportError:
    sys.exit(127)
main_and_exit()'

# The hooks that were here before ours are beside the real folder, not beside a link to it.
name=${hooks##*/}
if [ -L "$hooks" ] || [ "${name:-.}" = . ]; then
    hooks=$(CDPATH='' cd -P -- "$hooks" && pwd)
fi
earlier=$hooks.before-feedback-hooks

# Another hook may be a symlink to this one. It wants what was here before us.
called=${0##*[/\\]}
called=${called%.legacy}
if [ "$called" != "$hook" ]; then
    [ -x "$earlier/$called" ] || exit 0
    exec "$earlier/$called" "$@"
fi

# Git says on stdin what it is pushing, and both hooks must hear it.
pushed=
remote=${1-}
if [ "$hook" = pre-push ]; then
    pushed=$(cat)
fi

with_stdin() {
    if [ -n "$pushed" ]; then
        printf '%s\n' "$pushed" | "$@"
    else
        "$@" </dev/null
    fi
}

# A monorepo may have several roots, with // between them.
at_each_root() {
    status=0
    rest=$roots//
    while [ -n "$rest" ]; do
        root=${rest%%//*}
        rest=${rest#*//}
        with_stdin "$@" --repo-root "$root" hook "$hook" ${pushed:+"$remote"} || status=$?
    done
}

earlier_status=0
if [ -x "$earlier/$hook" ]; then
    with_stdin "$earlier/$hook" "$@" || earlier_status=$?
fi

if [ "$hook" = pre-push ] && [ -z "$pushed" ]; then
    exit "$earlier_status"
fi

# An interpreter inside the repository is pinned by a relative path, so that the two can move together.
case $python in
../*) python=$hooks/$python ;;
esac

status=127
if [ -x "$python" ]; then
    at_each_root "$python" -c "$start"
fi

if [ "$status" = 127 ]; then
    if [ -n "$python" ]; then
        printf '%s\n' "feedback-hooks: the $hook hook's interpreter is gone, or has lost the package: $python" \
            "  fix: install the package again, then run \`feedback-hooks install\`." >&2
    fi
    status=0
    if command -v feedback-hooks >/dev/null 2>&1; then
        at_each_root feedback-hooks
    elif [ "$hook" = pre-push ]; then
        echo 'feedback-hooks: cannot run, so this push is unchecked. `git push --no-verify` sends it anyway.' >&2
        status=3
    else
        echo "feedback-hooks: cannot run, so the $hook hook was skipped." >&2
    fi
fi

[ "$earlier_status" = 0 ] || exit "$earlier_status"
exit "$status"
