"""Turns an event's row into what the engine's replay takes. Rows repeat, so much is remembered."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from agent_client.engine.replay.compare import Comparison
from agent_client.engine.replay.model import DENY, EFFECTS, Machine, RecordedCall, Witness
from agent_client.engine.replay.reading import machine_of
from agent_client.engine.replay.stacks import Stack
from audit_ingest.models import Flag
from audit_ingest.replay.fleet import Fleet
from audit_ingest.store.replayed import CALL, CWD, DEVICE, ID, RULING, TS, USER, Row

T = TypeVar("T")

# No stored text has one.
_SEPARATOR = "\0"
_REMEMBERED = 2048
_RANKS = {effect.value: rank for rank, effect in enumerate(EFFECTS)}


class Setting(NamedTuple):
    """All that an outcome depends on, besides the call and its machine."""

    comparison: Comparison
    then: Stack
    witness: Witness


class Caller(NamedTuple):
    user: str
    device: str


class Numbering(Generic[T]):
    def __init__(self) -> None:
        self.values: list[T] = []
        self._numbers: dict[T, int] = {}

    def number(self, value: T) -> int:
        if value not in self._numbers:
            self._numbers[value] = len(self.values)
            self.values.append(value)
        return self._numbers[value]


class Encoder:
    """Makes rows small enough to sort."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self.settings, self.callers = Numbering[Setting](), Numbering[Caller]()
        # PostgreSQL writes an id with dashes, and SQLite without.
        self._devices = {
            text: governed
            for device_id, governed in fleet.devices.items()
            for text in (str(device_id), device_id.hex)
        }
        self._setting = lru_cache(_REMEMBERED)(self._find_setting)
        self._origin = lru_cache(_REMEMBERED)(self._find_origin)

    def encode(self, rows: list[Row]) -> Iterator[tuple[str, int, int, str, str]]:
        """Leaves out the devices that the policy does not govern."""
        for row in rows:
            if governed := self._devices.get(row[DEVICE]):
                machine, caller = self._origin(row[DEVICE], row[USER], row[CWD])
                setting = self._setting(governed.comparison, row[RULING])
                yield _SEPARATOR.join(row[CALL]) + machine, setting, caller, row[TS], row[ID]

    def _find_origin(self, device: str, user: str, cwd: str) -> tuple[str, int]:
        machine = machine_of(self._devices[device].os, user, cwd)
        return _SEPARATOR.join(("", *machine)), self.callers.number(Caller(user, device))

    def _find_setting(self, comparison: Comparison, ruling: Row) -> int:
        digest, *said = ruling
        then = self._fleet.stack_of(digest)
        return self.settings.number(Setting(comparison, then, _witness(*said)))


def decode(call: str) -> tuple[RecordedCall, Machine]:
    cwd, subject, host_tool, tool, method, agent, keys, coverage, flag, *machine = call.split(
        _SEPARATOR
    )
    # Any part of a malformed line may be missing. With no tool, it is counted as unreadable.
    tool = "" if flag == Flag.INVALID else tool
    names = _names(keys), _names(coverage)
    return RecordedCall(subject, cwd, host_tool, tool, method, agent, *names), Machine(*machine)


@lru_cache(256)
def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def _witness(*said: str) -> Witness:
    decision, monitored, rule_id, layer, mode, found, exceptions, scanned, paused = said
    findings = json.loads(found)
    return Witness(
        effect=max(_RANKS.get(word, DENY) for word in (decision, monitored or decision)),
        rule_id=rule_id,
        layer=layer,
        findings=frozenset(finding["rule_id"] for finding in findings),
        is_scanned=bool(scanned),
        was_masked=any(finding["action"] == "mask" for finding in findings),
        was_excused=bool(paused or json.loads(exceptions)),
        has_local_layers=mode != "hosted",
    )
