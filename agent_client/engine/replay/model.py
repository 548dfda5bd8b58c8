"""What replay is given, and what passes between its parts."""

from enum import StrEnum
from typing import NamedTuple

from agent_client.engine.call import Context
from agent_client.engine.decision import Effect
from agent_client.engine.verdict import STRICTNESS

# Effects as numbers, so that `max` gives the strictest.
ALLOW, WARN, ASK, DENY = (STRICTNESS[effect] for effect in Effect)
EFFECTS = tuple(Effect)


class Gap(StrEnum):
    """What a record lacks."""

    KEYS_ONLY = "keys_only"
    REDACTED = "redacted"
    CUT = "cut"
    CONTENTS = "contents"
    ARGUMENTS = "arguments"
    PROMPT = "prompt"
    PATHS = "paths"
    WORKDIR = "workdir"
    MACHINE = "machine"
    GIT = "git"
    MASKED = "masked"
    SLOW = "slow"
    UNREADABLE = "unreadable"


class RecordedCall(NamedTuple):
    """What an event keeps of the call itself."""

    subject: str
    cwd: str
    host_tool: str
    # The action that drew the verdict, or else the call's first.
    tool: str
    method: str
    agent: str
    args_keys: tuple[str, ...]
    coverage: tuple[str, ...]


class Machine(NamedTuple):
    """Each is empty where it is not known."""

    platform: str
    home: str


class Witness(NamedTuple):
    """What the device made of the whole call, under the layers that it had then."""

    # The stricter of the decision and what was held back.
    effect: int = DENY
    rule_id: str = ""
    layer: str = ""
    # The ids of the detectors and DLP rules that matched.
    findings: frozenset[str] = frozenset()
    is_scanned: bool = False
    was_masked: bool = False
    # An exception or a pause had a say, so `effect` is not what the layers alone would give.
    was_excused: bool = False
    has_local_layers: bool = True


class Say(NamedTuple):
    effect: int
    rule_id: str


SILENCE = Say(ALLOW, "")


class Voice(NamedTuple):
    """One source of verdicts. The call gets the strictest of all its voices."""

    name: str
    # Every verdict that it could have given. Of equals, the last is the one to report.
    options: tuple[Say, ...]
    # Voices with equal keys gave this call equal effects, whatever those were.
    key: object = None
    gap: Gap | None = None

    @property
    def least(self) -> int:
        return min(self.options).effect

    @property
    def most(self) -> int:
        return max(self.options).effect


def say(effect: Effect, rule_id: str, context: Context) -> Say:
    """An ask that the host cannot put to anyone is a deny."""
    is_escalated = effect is Effect.ASK and not context.can_ask
    return Say(DENY if is_escalated else STRICTNESS[effect], rule_id)
