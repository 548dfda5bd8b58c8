"""The library: checks calls for an agent of your own. docs/library.md has examples."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from agent_client import limits
from agent_client.allowances import appeals
from agent_client.allowances.ruling import UNAUDITED, rule_on
from agent_client.audit.events import Event, call_event
from agent_client.audit.journal import Journal
from agent_client.engine.call import PROMPT_TOOL, Call, Context
from agent_client.engine.decide import Layer
from agent_client.engine.decision import Decision, Effect, Finding
from agent_client.engine.errors import LimitExceeded
from agent_client.engine.output import OUTPUT, decide_output
from agent_client.engine.policy import Policy, PolicyError, load_policy
from agent_client.home import Home
from agent_client.hook.context import make_context
from agent_client.hook.messages import explain
from agent_client.hosts.base import ASK, DENY, MASK
from agent_client.posture import Posture, read_posture
from agent_client.resident import control

__all__ = ["Decision", "Denied", "Effect", "Finding", "Guard", "PolicyError"]


class Denied(Exception):
    """Its message is written for the agent's model."""

    def __init__(self, decision: Decision, request_code: str = "") -> None:
        super().__init__(explain(decision, request_code=request_code))
        self.decision = decision
        # For `checkrein request`, if an admin could lift the rule.
        self.request_code = request_code


class Guard:
    """Make one with `from_policy`, `from_file` or `from_machine`. Threads may share it."""

    def __init__(self, policy: Policy | None, home: Home, *, agent: str, can_mask: bool) -> None:
        self._policy, self._home, self._agent = policy, home, agent
        self._journal = Journal(home)
        self._coverage = (DENY, ASK, MASK) if can_mask else (DENY, ASK)

    @classmethod
    def from_policy(
        cls, source: str | bytes, *, agent: str = "library", can_mask: bool = False
    ) -> "Guard":
        """Judges by this YAML alone, and records nothing. Raises `PolicyError`."""
        return cls(load_policy(source), Home.from_environment(), agent=agent, can_mask=can_mask)

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], *, agent: str = "library", can_mask: bool = False
    ) -> "Guard":
        return cls.from_policy(Path(path).read_bytes(), agent=agent, can_mask=can_mask)

    @classmethod
    def from_machine(
        cls,
        home: str | os.PathLike[str] | None = None,
        *,
        agent: str = "library",
        can_mask: bool = False,
    ) -> "Guard":
        """Judges and records as the hook does: by the enrolled bundle and the local files."""
        state = Home(home) if home else Home.from_environment()
        if control.IS_POSSIBLE and state.device.exists():
            # The resident keeps the bundle fresh and uploads the events.
            with suppress(OSError):
                control.start(state)
        return cls(None, state, agent=agent, can_mask=can_mask)

    def check(
        self, tool: str, arguments: Mapping[str, Any] | None = None, *, cwd: str | None = None
    ) -> Decision:
        return self._judge(tool, arguments, cwd)[0]

    def check_output(
        self, tool: str, arguments: Mapping[str, Any] | None, output: Any, *, cwd: str | None = None
    ) -> Any:
        """What the model may see of a tool's result."""
        call, posture, context = self._prepare(tool, arguments, cwd)
        context = replace(context, can_rewrite=True)
        decision = decide_output(posture.layers, call, _as_data(output), context)
        if not self._policy and (decision.findings or not decision.allowed):
            event = self._describe(decision, posture, call, kind="output", status="ran")
            self._journal.record(event, posture.device)
        if decision.rewritten is None:
            return output
        masked = decision.rewritten[OUTPUT]
        return masked.encode(errors="surrogateescape") if isinstance(output, bytes) else masked

    def check_prompt(self, text: str, *, cwd: str | None = None) -> Decision:
        return self.check(PROMPT_TOOL, {"prompt": text}, cwd=cwd)

    def require(
        self, tool: str, arguments: Mapping[str, Any] | None = None, *, cwd: str | None = None
    ) -> Mapping[str, Any]:
        """The arguments to run the tool with. Raises `Denied` for a deny, and for an ask."""
        decision, request_code = self._judge(tool, arguments, cwd)
        if not decision.allowed:
            raise Denied(decision, request_code)
        return (arguments or {}) if decision.rewritten is None else decision.rewritten

    def _judge(
        self, tool: str, arguments: Mapping[str, Any] | None, cwd: str | None
    ) -> tuple[Decision, str]:
        """The decision, and the code with which to request an exception to it."""
        call, posture, context = self._prepare(tool, arguments, cwd)
        if self._policy:
            return posture.decide(call, context), ""
        ruling = rule_on(self._home, posture, call, context)
        event = self._describe(ruling.decision, posture, call, **ruling.event_keys)
        if not self._journal.record(event, posture.device) and ruling.exceptions:
            return UNAUDITED, ""
        return ruling.decision, appeals.remember(self._home, posture, event, ruling.sealed)

    def _prepare(
        self, tool: str, arguments: Mapping[str, Any] | None, cwd: str | None
    ) -> tuple[Call, Posture, Context]:
        if not isinstance(arguments, Mapping | None):
            kind = type(arguments).__name__
            raise TypeError(f"`arguments` must be a mapping, not {kind}. Parse JSON text first.")
        call = Call(tool, _as_data(arguments or {}), self._agent, os.path.abspath(cwd or "."))
        if self._policy:
            posture = Posture(layers=[Layer("explicit", self._policy)])
        else:
            posture = read_posture(self._home, cwd=call.cwd, environment=os.environ)
        context = make_context(self._home, os.environ, self._coverage, started=time.monotonic())
        return call, posture, context

    def _describe(self, decision: Decision, posture: Posture, call: Call, **where: Any) -> Event:
        return call_event(decision, posture, call, coverage=list(self._coverage), **where)


def _as_data(value: Any) -> Any:
    """The engine reads what JSON can hold. A `Path` or bytes would pass it unread."""
    try:
        return _convert(value, depth=0)
    except LimitExceeded:
        # The engine refuses this too, and says why.
        return value


def _convert(value: Any, depth: int) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if depth > limits.NESTING_DEPTH:
        raise LimitExceeded
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode(errors="surrogateescape")
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _convert(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_convert(item, depth + 1) for item in value]
    return str(value)
