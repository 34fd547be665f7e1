"""The jobs that our hooks do, and which git hook or hook id does which."""

CHECK_FEEDBACK = "check-feedback"
CHECK_GATES = "check-gates"
CHECK_REPORTS = "check-coach-reports"
INJECT = "inject-feedback"
CHECK_PUSH = "feedback-next"

CHECK_ALL = "check-all"
_CHECKS = (CHECK_FEEDBACK, CHECK_GATES, CHECK_REPORTS)

# A git hook's first job is its main one.
GIT_HOOKS = {
    "pre-commit": _CHECKS,
    "pre-merge-commit": _CHECKS,
    "post-commit": (INJECT,),
    "post-merge": (INJECT,),
    "pre-push": (CHECK_PUSH,),
}
# What pre-commit and prek know our hooks by.
HOOK_IDS = {
    CHECK_ALL: _CHECKS,
    CHECK_FEEDBACK: (CHECK_FEEDBACK,),
    CHECK_GATES: (CHECK_GATES,),
    CHECK_REPORTS: (CHECK_REPORTS,),
    INJECT: (INJECT,),
    CHECK_PUSH: (CHECK_PUSH,),
}
JOBS_BY_NAME = GIT_HOOKS | HOOK_IDS


def main_job(git_hook: str) -> str:
    return GIT_HOOKS[git_hook][0]
