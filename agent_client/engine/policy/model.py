"""A policy that has passed validation. Immutable, so threads share it freely."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from enum import StrEnum
from typing import Any, TypeVar, cast

from agent_client.engine.call import Call
from agent_client.engine.decision import Effect
from agent_client.engine.decision import Mode as Mode
from agent_client.engine.dlp.model import DlpRule
from agent_client.engine.policy.detector_schema import DetectorSettings
from agent_client.engine.policy.pack_schema import PackSettings
from agent_client.engine.policy.problems import Problem
from agent_client.engine.policy.team_schema import TeamCommands
from agent_client.engine.text.regexes import Regex

VERSION = "1"
T = TypeVar("T")


class TamperBehavior(StrEnum):
    WARN = "warn"
    DENY = "deny"
    DENY_ALL = "deny-all"
    QUARANTINE = "quarantine"


class AuditCapture(StrEnum):
    REDACTED = "redacted"
    KEYS = "keys"


@dataclass(frozen=True, slots=True)
class Settings:
    default_action: Effect = Effect.DENY
    tamper_behavior: TamperBehavior = TamperBehavior.DENY
    mode: Mode = Mode.ENFORCE
    audit_capture: AuditCapture = AuditCapture.REDACTED
    allow_pause: bool = True
    # Stands in for `default_action` while there are no rules.
    default_on_empty: Effect | None = None


@dataclass(frozen=True, slots=True)
class Condition:
    """Values stay as written, so `1.10` and `no` mean what they look like."""

    argument: str
    op: str
    values: tuple[str, ...] = ()
    case_insensitive: bool = False
    regexes: tuple[Regex, ...] = field(default=(), compare=False, repr=False)

    def to_data(self) -> Any:
        if self.op == "glob" and not self.case_insensitive:
            return self.values[0] if len(self.values) == 1 else list(self.values)
        data: dict[str, Any] = {"op": self.op}
        if self.values:
            data["value"] = self.values[0] if len(self.values) == 1 else list(self.values)
        if self.case_insensitive:
            data["case_insensitive"] = True
        return data


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    effect: Effect
    actions: tuple[str, ...]
    when: tuple[Condition, ...] = ()
    clients: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    resources: tuple[str, ...] = ()
    name: str = ""
    reason: str = ""
    reason_code: str = ""
    reason_localized: Mapping[str, str] | None = None
    mode: Mode = Mode.ENFORCE
    line: int = field(default=0, compare=False)
    column: int = field(default=0, compare=False)

    @property
    def is_unconditional(self) -> bool:
        return not (self.when or self.clients or self.projects or self.resources)

    def to_data(self) -> dict[str, Any]:
        data = _set_fields(self)
        if self.when:
            data["when"] = {condition.argument: condition.to_data() for condition in self.when}
        return data


@dataclass(frozen=True, slots=True)
class PolicyTest:
    """A call, and what the policy's author expects of it."""

    name: str
    call: Call
    # An effect, or `mask`.
    expect: str
    rule_id: str = ""
    platform: str = "linux"
    line: int = 0


@dataclass(frozen=True)
class Policy:
    settings: Settings = Settings()
    rules: tuple[Rule, ...] = ()
    dlp_rules: tuple[DlpRule, ...] = ()
    warnings: tuple[Problem, ...] = field(default=(), compare=False)
    packs: PackSettings = field(default_factory=PackSettings)
    detectors: DetectorSettings = field(default_factory=DetectorSettings)
    # Left out of `to_data`: a test may hold a sample secret, and no device needs it.
    tests: tuple[PolicyTest, ...] = field(default=(), compare=False)
    # Left out too: a bundle holds data only.
    team: TeamCommands = field(default=TeamCommands(), compare=False)
    _derived: dict[object, object] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @property
    def default_effect(self) -> Effect:
        on_empty = self.settings.default_on_empty
        if on_empty and all(rule.mode is Mode.MONITOR for rule in self.rules):
            return on_empty
        return self.settings.default_action

    @property
    def has_monitored(self) -> bool:
        """Whether any one rule or pack is in monitor mode."""
        return bool(self.packs.monitored or self.derived(_monitored_ids))

    def monitors(self, rule_id: str) -> bool:
        """Whether that rule, DLP rule or rule of a pack is in monitor mode by itself."""
        if rule_id in self.derived(_monitored_ids):
            return True
        # An id such as `database:no-prod` only looks like that of a pack's rule.
        return self.packs.monitors(rule_id) and rule_id not in self.derived(_own_ids)

    def derived(self, build: "Callable[[Policy], T]") -> T:
        """`build(self)`, made once and kept as long as the policy is: an index, say."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    def to_data(self) -> dict[str, Any]:
        """JSON-safe data, with one spelling for each key, that `policy_from_data` reads back."""
        return {
            "version": VERSION,
            "settings": _set_fields(self.settings, keep_defaults=True),
            "rules": [rule.to_data() for rule in self.rules],
            "dlp_rules": [_set_fields(rule) for rule in self.dlp_rules],
            **self.packs.to_data(),
            **self.detectors.to_data(),
        }


def _own_ids(policy: Policy) -> frozenset[str]:
    return frozenset(rule.id for rules in (policy.rules, policy.dlp_rules) for rule in rules)


def _monitored_ids(policy: Policy) -> frozenset[str]:
    both = (policy.rules, policy.dlp_rules)
    return frozenset(rule.id for rules in both for rule in rules if rule.mode is Mode.MONITOR)


def _set_fields(record: Any, *, keep_defaults: bool = False) -> dict[str, Any]:
    data = {}
    for spec in fields(record):
        value = getattr(record, spec.name)
        is_set = keep_defaults or spec.default is MISSING or value != spec.default
        if spec.compare and is_set and value is not None:
            data[spec.name] = _plain(value)
    return data


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, StrEnum):
        return value.value
    return dict(value) if isinstance(value, dict) else value
