"""What a hook holds an agent to: the rules, before and after each call, and the guard, on the commits that it made."""

from collections.abc import Collection, Iterator

from feedback_hooks.agents.brief import BLOCKER_RANK, STATE_PREFIX, TOLD, Message
from feedback_hooks.agents.clients.vocabulary import Action, Client, HookCall, Moment, Payload, Reply
from feedback_hooks.agents.commits import CommitWatch
from feedback_hooks.agents.policy import may_be_held
from feedback_hooks.agents.session import session_name
from feedback_hooks.enforcement.calls import clues_to_breaches, clues_to_paths, denial_of, may_stash, rules_touched
from feedback_hooks.enforcement.matcher import RuleMatcher, rules_in_force
from feedback_hooks.enforcement.tree import broken_files
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.ledger.calls import AT_WORK, CLOSED, IDLE, OPENED, CallLog
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import IF_NOT_YOURS
from feedback_hooks.repo.tool_calls import Clues, ToolCall

_AROUND_A_CALL = (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)


class Watch:
    """`messages` tell of breaches, `refusal` denies the call, and `touched` has the rules that it has made relevant.

    `known` has what the session has been given.
    """

    def __init__(
        self, ledger: Ledger, client: Client, payload: Payload, call: HookCall, command: str, known: Collection[str]
    ) -> None:
        self.messages: list[Message] = []
        self.refusal = ""
        self.touched: set[str] = set()
        self._client, self._payload, self._call = client, payload, call
        self._places = places = ledger.places
        rules = rules_in_force(ledger)
        untold = [rule for rule in rules if rule.rule.waits_for_path and rule.key not in known]
        self._can_write, tool_call = False, None
        if call.moment is Moment.BEFORE_TOOL:
            self._can_write, tool_call = self._tool_call(clues_to_breaches(rules))
        elif call.moment is Moment.AFTER_TOOL:
            self._can_write, tool_call = self._tool_call(clues_to_paths(untold))
        self._calls = CallLog(
            places.store,
            places.here,
            is_closing=call.moment is Moment.AFTER_TOOL and self._can_write,
            is_new_turn=call.moment in (Moment.START, Moment.PROMPT) and call.subagent is None,
        )

        # A stash hides when its files were edited, so a person's edits must be known before it.
        will_stash = call.moment is Moment.BEFORE_TOOL and tool_call is not None and may_stash(tool_call)
        broken = self._broken_files(rules, looks_everywhere=will_stash or call.moment not in _AROUND_A_CALL)
        self.messages += _breach_messages(rules, broken)
        self._commits = self._watch_commits()
        if tool_call and call.moment is Moment.BEFORE_TOOL:
            self.refusal = denial_of(
                tool_call, places, rules, {path for paths in broken.values() for path in paths}, command
            )
        elif tool_call:
            self.touched = rules_touched(tool_call, places, untold)

    def _tool_call(self, clues: Clues) -> tuple[bool, ToolCall | None]:
        """The call itself is read only if it has a clue, since each is different and would need a note of its own."""
        root = str(self._places.project.root)
        folder = self._call.folder or root
        can_write, has_clue = self._payload.summary(self._client.tools, folder, root, clues)
        if not has_clue:
            return can_write, None
        inputs.not_replayable()
        return can_write, ToolCall(self._payload.document, self._client.tools, folder)

    def _broken_files(self, rules: list[RuleMatcher], looks_everywhere: bool) -> dict[str, list[str]]:
        """A fault must not keep feedback from the agent. The commit is checked anyway."""
        try:
            return broken_files(self._places, rules, self._calls, looks_everywhere)
        except (FeedbackHooksError, OSError):
            inputs.not_replayable()
            return {}

    def _watch_commits(self) -> CommitWatch | None:
        if self._calls.path is None:
            return None
        commits = CommitWatch(self._places)
        if commits.has_moved:
            commits.catch_up(self._calls.is_open)
        self.messages += commits.messages()
        return commits

    def finish(self, reply: Reply | None) -> None:
        """Log what the agent does next, now that the reply is known."""
        call, word = self._call, AT_WORK
        if call.moment is Moment.PROMPT and call.subagent is None:
            self._calls.clear()
        elif reply and reply.action is Action.DENY_CALL:
            return  # It must not close a call that runs beside it.
        elif call.moment is Moment.BEFORE_TOOL and self._can_write:
            word = OPENED
        elif call.moment is Moment.AFTER_TOOL and self._can_write:
            word = CLOSED
        elif call.moment is Moment.STOP and reply is None and call.subagent is None:
            word = IDLE
        elif call.moment is not Moment.STOP and not self._can_write:
            return  # A read beside a write must not close it.
        self._calls.add(word, self._client.name, session_name(self._client.name, call))
        if self._commits and call.moment is Moment.STOP and may_be_held(call):
            self._commits.forget()


def _breach_messages(rules: list[RuleMatcher], broken: dict[str, list[str]]) -> Iterator[Message]:
    for rule in rules:
        paths = broken.get(rule.key)
        if not paths:
            continue
        subject = f"{STATE_PREFIX}breach of {rule.key}"
        line = (
            f"An edit made during one of your calls {rule.fault_in(paths)}. That breaks a person's rule, {rule.name}."
            f" If you made this change, take your edit out. {IF_NOT_YOURS}"
        )
        gives = dict.fromkeys([subject, *(f"{subject} in {path}" for path in paths)], TOLD)
        yield Message(BLOCKER_RANK, [line], "`git status`", gives, holds=subject)
