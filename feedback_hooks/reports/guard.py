"""The guard: what a change would close, lose or alter, when nobody has answered for it.

It judges the result, not the tool that made it. All the versions are loaded as one ledger, which pairs their copies.
"""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, impact_rank
from feedback_hooks.channel.notes import passages
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, errors_in, in_file_order
from feedback_hooks.formats.markdown import without_comments
from feedback_hooks.ledger.events import Event, Kind, current_events
from feedback_hooks.ledger.feedback import LEDGER, Copy, Feedback, Form, Progress, comparable
from feedback_hooks.ledger.kept import settled_in_history
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.matching import Match, copy_in
from feedback_hooks.ledger.places import Home, Places, Scope
from feedback_hooks.ledger.standing import Reason, Standing, standing
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project
from feedback_hooks.reports.findings import Act, Finding, Occasion, diagnostic_for, severity_of
from feedback_hooks.reports.versions import Version, head_and_index, version_at


class GuardReport(NamedTuple):
    """`is_on` is false only if every version has `guard = false`, so that a change cannot turn it off for itself."""

    diagnostics: list[Diagnostic]
    is_on: bool
    # What each finding is about, in words that stay the same from one comparison to the next.
    subjects: Sequence[str] = ()


class _Arrival(Enum):
    """What of the other side must be in the result."""

    WHOLE = auto()  # All that it holds, as in a merge.
    ADDITIONS = auto()  # The entries that the change adds, as in a pick.
    ANY_PART = auto()


class _Incoming(NamedTuple):
    """A change that is being merged, squashed, picked or rebased: from `base` to `tip`."""

    base: Version
    tip: Version
    arrival: _Arrival


class _Change(NamedTuple):
    before: Version
    after: Version
    incoming: Sequence[_Incoming] = ()
    base: Base | None = None
    # The commits between the two, if there may be several.
    span: tuple[str, ...] = ()
    is_push: bool = False


# Where it runs


def guard_commit(project: Project, changes: Mapping[str, str | None]) -> GuardReport:
    """Compare what is staged with HEAD. `changes` has HEAD's blob for each path at which the two differ."""
    occasion = Occasion.PERSONS_COMMIT
    if current_role() is Role.AGENT:
        occasion = Occasion.AGENTS_COMMIT
    before, after = head_and_index(project, changes)

    def report_with(incoming: list[_Incoming]) -> GuardReport:
        span = (*(side.tip.revision for side in incoming), "^HEAD") if incoming else ()
        return _report(project, _Change(before, after, incoming, span=span), occasion)

    under_way = _under_way(project)
    report = report_with(under_way)
    if not errors_in(report.diagnostics):
        return report
    git = project.require_repository().git  # The files may have been taken from home, with no merge.
    ahead = [tip for tip in Places(project).home.refs if not git.is_ancestor(tip, "HEAD")]
    if not ahead:
        return report
    return report_with(under_way + [_merged(project, "HEAD", tip, _Arrival.ANY_PART) for tip in ahead])


def guard_made_commits(project: Project, before: str, after: str) -> GuardReport:
    """Judge an agent's commits that no hook may have seen. A merge or a squash among them brings home's changes."""
    home = Places(project).home.refs
    tips = [tip for tip in (f"{after}^2", *home) if project.require_repository().git.is_commit(tip)]
    incoming = [
        _merged(project, before, tip, _Arrival.ANY_PART) for tip in tips if not _is_same_line(project, tip, after)
    ]
    change = _Change(version_at(project, before), version_at(project, after), incoming, span=(after, f"^{before}"))
    return _report(project, change, Occasion.AGENTS_COMMIT)


def guard_push(project: Project, tip: str, remote_tip: str) -> GuardReport:
    """Compare a pushed tip with its merge base with the remote's tip or, for a new branch, with home."""
    git = project.require_repository().git
    branch = Places(project).default_branch
    known = [
        revision for revision in (remote_tip, branch.fetched, branch.local) if revision and git.is_commit(revision)
    ]
    start = next(filter(None, (git.merge_base(revision, tip) for revision in known)), None)
    if start is None:
        return GuardReport([], project.settings.guard)
    occasion = Occasion.PERSONS_PUSH
    if current_role() is Role.AGENT:
        occasion = Occasion.AGENTS_PUSH
    return _report(project, _range(project, start, tip, branch.fetched)._replace(is_push=True), occasion)


def guard_request(project: Project, base: Base) -> GuardReport:
    """Compare HEAD with its merge base. The base's `guard` setting counts too, and so do its rules."""
    tip = version_at(project, base.commit)
    change = _range(project, base.merge_base, "HEAD", Places(project).default_branch.fetched)
    from feedback_hooks.enforcement.commits import check_request  # A commit's hook need not load it.

    report = _report(project, change._replace(base=base), Occasion.REQUEST, tip.has_settings and tip.guard)
    return report._replace(diagnostics=report.diagnostics + check_request(project, base))


def _range(project: Project, start: str, tip: str, fetched_home: str) -> _Change:
    """What the range has taken in from the fetched home is no finding of its own."""
    git = project.require_repository().git
    taken_in = fetched_home and git.merge_base(fetched_home, tip)
    incoming = []
    if taken_in and taken_in != git.commit_id(tip) and not git.is_ancestor(taken_in, start):
        incoming.append(_merged(project, start, taken_in, _Arrival.WHOLE))
    return _Change(version_at(project, start), version_at(project, tip), incoming, span=(tip, f"^{start}"))


def _is_same_line(project: Project, tip: str, commit: str) -> bool:
    return project.require_repository().git.is_ancestor(commit, tip)


def _merged(project: Project, head: str, tip: str, arrival: _Arrival) -> _Incoming:
    base = project.require_repository().git.merge_base(head, tip)
    return _Incoming(version_at(project, base), version_at(project, tip), arrival)


def _under_way(project: Project) -> list[_Incoming]:
    """What the merge, squash, cherry-pick or rebase that git is in the middle of brings."""
    repository = project.require_repository()
    tips = repository.tips_being_joined()
    if tips:
        return [_merged(project, "HEAD", tip, _Arrival.WHOLE) for tip in tips]
    picked = repository.commit_being_picked()
    if picked is None:
        return []
    arrival = _Arrival.ADDITIONS
    if repository.has("rebase-merge/amend"):  # The rebase has stopped for an edit, which may split the commit.
        arrival = _Arrival.ANY_PART
    return [_Incoming(version_at(project, f"{picked}^"), version_at(project, picked), arrival)]


def _report(project: Project, change: _Change, occasion: Occasion, is_on_at_base: bool = False) -> GuardReport:
    has_tracked_settings = change.before.has_settings or change.after.has_settings
    is_on = (
        project.settings.guard
        or is_on_at_base
        or (has_tracked_settings and (change.before.guard or change.after.guard))
    )
    try:
        # Home and the said entries can only excuse, and most changes need no excuse.
        ledger, findings = _findings(project, change, Scope.OWN_FILES)
        if findings or change.before.event_files_unlike(change.after):
            ledger, findings = _findings(project, change, Scope.THIS_TREE)
    except InvalidInputError:  # A file that cannot be read has an error of its own.
        return GuardReport([], is_on)
    shown = [finding for finding in findings if severity_of(finding.act, occasion)]
    diagnostics = {finding.subject: diagnostic_for(ledger, finding, occasion, is_on) for finding in shown}
    in_order = in_file_order(diagnostics.values())
    return GuardReport(in_order, is_on, sorted(diagnostics, key=lambda subject: in_order.index(diagnostics[subject])))


# Joining two lines of work


def _findings(project: Project, change: _Change, scope: Scope) -> tuple[Ledger, list[Finding]]:
    before, after = change.before, change.after
    versions = [before, *(version for side in change.incoming for version in (side.tip, side.base)), after]
    places = Places(project, scope, base=change.base)
    places.compare(versions, {after: before} | {side.tip: side.base for side in change.incoming})
    if change.is_push and scope > Scope.OWN_FILES:  # The local tip may be the very commit that is pushed.
        fetched = places.at_each([ref for ref in [places.default_branch.fetched] if ref])
        places.home = Home(places.default_branch.name, tuple(fetched), tuple(fetched.values()))
    ledger = load(places, only=lambda _, match: _differs(match, versions))
    judge = _Judge(ledger, change.span)
    found = _against(judge, before, change.incoming, after)
    for side in change.incoming:
        if side.arrival is _Arrival.WHOLE:
            others = [
                _Incoming(side.base, before, _Arrival.WHOLE),
                *(other for other in change.incoming if other is not side),
            ]
            found += _without(_against(judge, side.tip, others, after), found)
        elif side.arrival is _Arrival.ADDITIONS:
            dropped = [finding for finding in judge.compare(side.tip, after) if finding.is_removal]
            found += _without([finding for finding in dropped if finding.is_new_since(side.base)], found)
    return ledger, found


def _differs(match: Match, versions: Sequence[Version]) -> bool:
    copies = [copy_in(version, match.links[version]) for version in versions if version in match.links]
    return bool(copies) and (
        len(copies) < len(versions) or any(copy != copies[0] for copy in copies) or _flag_differs(match)
    )


def _flag_differs(match: Match) -> bool:
    return len({link.record.unsettled for link in match.links.values() if link.record}) > 1


def _against(judge: "_Judge", side: Version, others: Sequence[_Incoming], result: Version) -> list[Finding]:
    """What the result does to one side, other than what another side had done already."""
    found = judge.compare(side, result)
    for other in others:
        if found:
            found = _without(found, judge.compare(other.base, other.tip))
        if found:
            # Feedback that the base lacks reached both sides apart, by a squash or a pick. Either copy will do.
            altered = {finding.key for finding in judge.compare(other.tip, result)}
            as_at_tip = [finding for finding in found if finding.is_in(other.tip) and finding.key not in altered]
            found = _without(found, [finding for finding in as_at_tip if finding.is_new_since(other.base)])
    return found


def _without(found: list[Finding], excused: list[Finding]) -> list[Finding]:
    subjects = {finding.subject for finding in excused}
    return [finding for finding in found if finding.subject not in subjects]


# One version against another


class _Judge(NamedTuple):
    ledger: Ledger
    span: tuple[str, ...]

    def compare(self, before: Version, after: Version) -> list[Finding]:
        found = list(self._of_threads(before, after))
        if any(
            problem.code != "repeated-id" for version in (before, after) for problem in version.channel.feedback.faults
        ):
            return found  # That has an error of its own.
        for feedback in list(self.ledger.feedback):
            acts = [*self._losses(feedback, before, after), *self._edits(feedback, before, after)]
            found += [Finding(act, before, after, feedback) for act in acts]
        return found + list(_of_notes(before, after))

    def _in(self, feedback: Feedback, version: Version) -> Standing:
        return standing(feedback, self.ledger.places.here._replace(place=version.id))

    def _is_unanswered(self, feedback: Feedback, before: Version, after: Version) -> bool:
        """What answers for a change is an event, or having been settled before it."""
        was, now = self._in(feedback, before), self._in(feedback, after)
        if now.terms.to and not now.is_for_tree and not was.is_for_tree:  # Its addressees have the say.
            return was.is_open and not any(event.kind is Kind.RESOLVE for event in current_events(now.events))
        return was.is_open and now.settled_by is None

    def _losses(self, feedback: Feedback, before: Version, after: Version) -> Iterator[Act]:
        old, new = feedback.copies.get(before.id), feedback.copies.get(after.id)
        act = old and self._loss(feedback, before, after, old, new)
        if not (old and act and self._is_unanswered(feedback, before, after)):
            return
        if act in (Act.ENTRY_REMOVED, Act.ISSUE_REMOVED) and self._was_settled_on_the_way(feedback, after, old):
            act = Act.SETTLED_BY_HAND
        yield act

    def _loss(self, feedback: Feedback, before: Version, after: Version, old: Copy, new: Copy | None) -> Act | None:
        has_lost_entry = new is None or (new.form is Form.ISSUE and old.form is not Form.ISSUE)
        if old.progress is Progress.UNPROCESSED and has_lost_entry:
            was_completed = (old.is_bare or not old.id) and comparable(old.words.title) in comparable(
                after.channel.feedback.file.text
            )
            return None if was_completed else Act.DRAFT_REMOVED
        if new is None and after.channel.archive.names_issue(old.issue_id):
            return Act.SETTLED_BY_HAND
        if new is None or has_lost_entry:
            return Act.ISSUE_REMOVED if old.form is Form.ISSUE else Act.ENTRY_REMOVED
        if new.progress is old.progress:
            return Act.MARKED_FINISHED if self._has_lost_its_flag(feedback, before, after) else None
        if new.progress is Progress.TICKED and old.progress is Progress.UNPROCESSED:
            return Act.DRAFT_TICKED
        return _ACT_FOR_PROGRESS.get(new.progress)

    def _has_lost_its_flag(self, feedback: Feedback, before: Version, after: Version) -> bool:
        old, new = (self.ledger.link_of(feedback, version) for version in (before, after))
        return bool(old and old.record and old.record.unsettled and new and new.record and not new.record.unsettled)

    def _was_settled_on_the_way(self, feedback: Feedback, after: Version, old: Copy) -> bool:
        """Whether a hook saw the issue settled before it was deleted, or one of the commits shows it so."""
        if self._in(feedback, after).reason is Reason.BY_HAND:
            return True
        return bool(self.span and settled_in_history(after, [old], *self.span))

    def _edits(self, feedback: Feedback, before: Version, after: Version) -> Iterator[Act]:
        new = feedback.copies.get(after.id)
        old = feedback.copies.get(before.id) or self._as_injected_here(feedback, after) or new
        if old is None or new is None or (new.form is Form.ISSUE and old.form is not Form.ISSUE):
            return
        found = self._in(feedback, after)
        if found.settled_by and found.settled_by.closes:
            return
        amendments = [event for event in found.events if event.opens and event.kind is Kind.AMEND]
        is_reworded = new.form is not Form.ISSUE and old.form is not Form.ISSUE and _is_reworded(old, new)
        if is_reworded and not _vouches_for(feedback, amendments, before, old, new):
            yield Act.REWORDED if old.issue_id else Act.DRAFT_REWORDED
        amended_to = next((event.impact for event in reversed(amendments) if event.impact), None)
        if _is_lower(new.impact, old.impact) and new.impact is not amended_to:
            yield Act.LOWERED if old.issue_id else Act.DRAFT_LOWERED
        # Triage may raise an issue's Impact, and may bring it back down as far as the person's own.
        lowered_to = new.issue and new.issue.impact
        earlier = (old is not new and old.issue and old.issue.impact) or old.impact
        is_below_entry = new.form is Form.ISSUE or _is_lower(lowered_to, new.impact)
        if _is_lower(lowered_to, earlier) and is_below_entry and lowered_to is not amended_to:
            yield Act.ISSUE_LOWERED

    def _as_injected_here(self, feedback: Feedback, after: Version) -> Copy | None:
        """An entry that no commit has yet is compared with the ledger's copy."""
        kept = feedback.kept
        if kept and kept.issue_id and not after.revision and self.ledger.places.here.is_at(kept.tree):
            return feedback.copies.get(LEDGER)
        return None

    def _of_threads(self, before: Version, after: Version) -> Iterator[Finding]:
        for path in before.event_files_unlike(after):
            event = before.event_at(path)
            is_removed = not after.has_event_file(path)
            if (
                event is None
                or (is_removed and not event.is_persons)
                or (not is_removed and after.event_at(path) == event)
            ):
                continue
            key = posixpath.dirname(path)
            self.ledger.fetch({key: event.entry_id})
            feedback = self.ledger.by_key.get(key)
            if feedback is None or not self._is_unanswered(feedback, before, after):
                continue
            if is_removed:
                yield Finding(Act.EVENT_REMOVED, before, after, feedback, path)
            else:
                yield Finding(Act.EVENT_CHANGED, before, after, feedback, path)


_ACT_FOR_PROGRESS = {
    Progress.TICKED: Act.ISSUE_REMOVED,
    Progress.MISSING: Act.ISSUE_REMOVED,
    Progress.FORGOTTEN: Act.ISSUE_REMOVED,
    Progress.SETTLED: Act.SETTLED_BY_HAND,
}


def _is_lower(impact: Impact | None, other: Impact | None) -> bool:
    return impact is not None and other is not None and impact_rank(impact) > impact_rank(other)


def _is_reworded(old: Copy, new: Copy) -> bool:
    """Filling in what an entry lacked is no rewording, since it cannot be injected without."""
    if old.is_bare:
        return comparable(old.words.title) not in comparable(new.words.text)
    words = new.words
    if not old.issue_id:
        labels = {label for label, _ in old.words.fields}
        words = words._replace(fields=tuple(field for field in words.fields if field[0] in labels))
    return not words.reads_as(old.words) or (old.owner, old.deliver_to, old.by_agent) != (
        new.owner,
        new.deliver_to,
        new.by_agent,
    )


def _vouches_for(feedback: Feedback, amendments: list[Event], before: Version, old: Copy, new: Copy) -> bool:
    """Whether a person's last `amend` saw these words. It may be committed before the files that it changed."""
    if not amendments or amendments[-1].entry_checksum != new.words.checksum:
        return False
    return not old.words.reads_as(new.words) or not feedback.is_held(amendments[-1], before.id)


def _of_notes(before: Version, after: Version) -> Iterator[Finding]:
    old_notes, new_notes = before.channel.feedback.notes, after.channel.feedback.notes
    if old_notes == new_notes or comparable(old_notes) == comparable(new_notes):
        return
    for act, version, other_notes in ((Act.NOTES_CHANGED, before, new_notes), (Act.NOTES_ADDED, after, old_notes)):
        file, held = version.channel.feedback, comparable(other_notes)
        for passage in passages(file.outline, file.loose_rows):
            text = without_comments("\n".join(file.file.bare_lines[passage.start : passage.end]))
            if comparable(text) not in held:
                yield Finding(act, before, after, row=passage.start)
                return
