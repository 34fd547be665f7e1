# always_run: `files` never sees a git-ignored .vibe/.
# verbose: the frameworks hide a passing hook's output, warnings too.

- id: check-all
  name: Check feedback, gates and coach reports
  description: The next three checks, in one process.
  entry: feedback-hooks hook check-all
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: check-feedback
  name: Check feedback
  description: Refuse a commit while FEEDBACK.md, STATE.md or a new event is invalid.
  entry: feedback-hooks hook check-feedback
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: check-gates
  name: Check gates
  description: Refuse a commit that holds an invalid gate file.
  entry: feedback-hooks hook check-gates
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: check-coach-reports
  name: Check coach reports
  description: Refuse a commit while a coach report is invalid.
  entry: feedback-hooks hook check-coach-reports
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: inject-feedback
  name: Inject feedback
  description: Turn new entries into issues in STATE.md.
  entry: feedback-hooks hook inject-feedback
  language: python
  stages: [post-commit, post-merge]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: feedback-next
  name: Check that no feedback waits
  description: Refuse a push while feedback is unprocessed.
  entry: feedback-hooks hook feedback-next
  language: python
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
