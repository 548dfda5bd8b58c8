"""Says what a change of layers does to one recorded call."""

import time
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from agent_client.engine.errors import OutOfTime
from agent_client.engine.packs import catalog
from agent_client.engine.replay.dlp import Sightings
from agent_client.engine.replay.model import (
    ALLOW,
    ASK,
    DENY,
    SILENCE,
    WARN,
    Gap,
    Machine,
    RecordedCall,
    Say,
    Voice,
    Witness,
)
from agent_client.engine.replay.packs import Trial, pack_voices
from agent_client.engine.replay.reading import View, damage, read_views
from agent_client.engine.replay.rules import rule_voices
from agent_client.engine.replay.stacks import DLP, PACKS, RULES, Part, Stack
from agent_client.engine.shell.model import AnalysisError
from agent_client.engine.verdict import DEFAULT_RULE

# The client denied these before any rule had a say, and would again.
_UNJUDGED = ("checkrein:input", "checkrein:limit", "checkrein:error")
_TIMED_OUT = "checkrein:deadline"


class Change(StrEnum):
    DENIED = "denied"
    ASKED = "asked"
    WARNED = "warned"
    ALLOWED = "allowed"


class Outcome(NamedTuple):
    # None if the call fares as it did, or if `gap` says why nobody can tell.
    change: Change | None = None
    # The rule that now objects or, for ALLOWED, the one that used to.
    rule_id: str = ""
    gap: Gap | None = None
    # What the new layers would hold back in monitor mode.
    monitored: Say | None = None
    monitored_gap: Gap | None = None


UNCHANGED = Outcome()


def change_between(before: int, after: int) -> Change | None:
    if after == before or (before, after) == (WARN, ALLOW):
        return None
    if after >= ASK:
        return Change.DENIED if after == DENY else Change.ASKED
    return Change.WARNED if before == ALLOW else Change.ALLOWED


class Comparison:
    def __init__(self, before: Stack, after: Stack) -> None:
        self.before, self.after = before, after
        self.shared = [part for part in after.enforced if part in before.enforced]
        self.removed = [part for part in before.enforced if part not in self.shared]
        self.added = [part for part in after.enforced if part not in self.shared]
        self.shared_masks = [part for part in self.shared if part.masks]


class Case:
    """One distinct call on one kind of machine. It is read, and judged by each part, once."""

    def __init__(self, recorded: RecordedCall, machine: Machine, seconds: float) -> None:
        self._recorded, self._machine, self._seconds = recorded, machine, seconds
        self._views: list[View] | None = None
        self._trials: list[Trial] = []
        self._voices: dict[Part, list[Voice]] = {}
        self._sightings: dict[Part, list[Sightings]] = {}
        self._failure: Gap | None = None

    def outcome(self, comparison: Comparison, then: Stack, witness: Witness) -> Outcome:
        """`then` has the organisation's layers that the device had, or none if they are unknown."""
        has_monitored = bool(comparison.after.monitored)
        has_change = bool(comparison.removed or comparison.added)
        if witness.rule_id in _UNJUDGED or not (has_change or has_monitored):
            return UNCHANGED
        recorded, gap = self._recorded, self._failure
        if witness.rule_id == _TIMED_OUT:
            gap = Gap.SLOW
        gap = gap or damage(recorded.tool) or damage(recorded.host_tool)
        if not gap and not recorded.tool:
            gap = Gap.UNREADABLE
        if not gap:
            try:
                return _Hearing(self, comparison, then, witness).outcome()
            except (OutOfTime, AnalysisError):
                gap = self._failure = Gap.SLOW
            except Exception:
                # As on a device, no one call may stop the others from being judged.
                gap = self._failure = Gap.UNREADABLE
        return Outcome(
            gap=gap if has_change else None, monitored_gap=gap if has_monitored else None
        )

    @property
    def views(self) -> list[View]:
        if self._views is None:
            deadline = time.monotonic() + self._seconds
            self._views = read_views(self._recorded, self._machine, deadline)
        return self._views

    def voices(self, part: Part, then: Stack, witness: Witness) -> list[Voice]:
        if part.kind == DLP:
            found = (
                each.voices(part.watches, then.earlier, witness, enforced=part.enforced)
                for each in self.sightings(part)
            )
            return self._merged([list(each) for each in found])
        if part not in self._voices:
            role = {"is_base": part.is_base, "enforced": part.enforced}
            if part.kind == RULES:
                by_view = [rule_voices(part.layer, view, **role) for view in self.views]
            else:
                self._trials = self._trials or [Trial(view) for view in self.views]
                by_view = [pack_voices(part.layer, trial, **role) for trial in self._trials]
            self._voices[part] = self._merged(by_view)
        return self._voices[part]

    def sightings(self, part: Part) -> list[Sightings]:
        if part not in self._sightings:
            found = [Sightings(part.layer, view, is_base=part.is_base) for view in self.views]
            self._sightings[part] = found
        return self._sightings[part]

    def _merged(self, by_view: list[list[Voice]]) -> list[Voice]:
        if len(by_view) == 1:
            return by_view[0]
        named = [{voice.name: voice for voice in voices} for voices in by_view]
        merged = []
        for name in dict.fromkeys(name for voices in named for name in voices):
            own = [voices.get(name) or Voice(name, (SILENCE,)) for voices in named]
            options = tuple(dict.fromkeys(said for voice in own for said in voice.options))
            key = (name, *(voice.key or voice.most for voice in own))
            gap = next((voice.gap for voice in own if voice.gap), self.views[0].rival)
            merged.append(Voice(name, options, key, gap))
        return merged


class _Hearing:
    def __init__(self, case: Case, comparison: Comparison, then: Stack, witness: Witness) -> None:
        self.case, self.comparison, self.then, self.witness = case, comparison, then, witness
        self._limits: dict[object, tuple[int, int]] | None = None

    def outcome(self) -> Outcome:
        outcome = self._change()
        held = self._heard(self.comparison.after.monitored)
        if not any(voice.most for voice in held):
            return outcome
        enforced = self._whole(self.comparison.after.enforced)
        keys = {voice.key for voice in enforced if voice.key}
        held = self._narrowed([voice for voice in held if voice.key not in keys])
        possible = _effects(self._narrowed(enforced))
        found = {shown if shown > real else ALLOW for shown in _effects(held) for real in possible}
        if len(found) > 1:
            return outcome._replace(monitored_gap=_gap(held, enforced))
        if effect := found.pop():
            return outcome._replace(monitored=Say(effect, _speaker(held)))
        return outcome

    def _change(self) -> Outcome:
        comparison = self.comparison
        removed = self._whole(comparison.removed)
        added = self._whole(comparison.added)
        keys = {voice.key for voice in removed if voice.key} & {voice.key for voice in added}
        shared = [voice for voice in added if voice.key in keys] if keys else []
        if shared:
            removed, added = ([v for v in side if v.key not in keys] for side in (removed, added))
        if comparison.shared_masks and (comparison.removed or comparison.added):
            masked = self._masked()
            removed, added = removed + masked, added + masked
        if len(before := _effects(removed)) == 1 and before == _effects(added):
            return UNCHANGED
        shared += self._whole(comparison.shared)
        found = _changes(shared, removed, added)
        if len(found) > 1:
            shared, removed, added = map(self._narrowed, (shared, removed, added))
            found = _changes(shared, removed, added)
        if len(found) > 1:
            return Outcome(gap=_gap(added, removed, shared))
        if change := found.pop():
            speakers = removed if change is Change.ALLOWED else added + shared
            return Outcome(change, _speaker(speakers))
        return UNCHANGED

    def _heard(self, parts: Iterable[Part]) -> list[Voice]:
        case = self.case
        return [voice for part in parts for voice in case.voices(part, self.then, self.witness)]

    def _whole(self, parts: list[Part]) -> list[Voice]:
        voices = self._heard(parts)
        rule_id = self.witness.rule_id
        # Only the device knows where Checkrein's own files are, and every base guards them.
        if rule_id.startswith(f"{catalog.SELF}:") and any(
            part.kind == PACKS and part.is_base for part in parts
        ):
            voices.append(Voice(rule_id, (Say(DENY, rule_id),)))
        return voices

    def _masked(self) -> list[Voice]:
        """A mask that the device did not have would hand each side a text that we do not have."""
        return [
            voice._replace(key=None)
            for part in self.comparison.shared_masks
            for voice in self.case.voices(part, self.then, self.witness)
            if len(voice.options) > 1
            and any(each.shows(voice.name) for each in self.case.sightings(part))
        ]

    def _narrowed(self, voices: list[Voice]) -> list[Voice]:
        """Without the verdicts that the device is known not to have reached."""
        if not any(voice.key for voice in voices):
            return voices
        if self._limits is None:
            self._limits = self._find_limits()
        narrowed = []
        for voice in voices:
            least, most = self._limits.get(voice.key, (ALLOW, DENY))
            options = tuple(said for said in voice.options if least <= said.effect <= most)
            if least == most and (named := Say(least, self.witness.rule_id)) in options:
                options = (named,)
            narrowed.append(voice._replace(options=options) if options else voice)
        return narrowed

    def _find_limits(self) -> dict[object, tuple[int, int]]:
        witness = self.witness
        if witness.was_excused:
            return {}
        limits: dict[object, tuple[int, int]] = {}
        named = []
        for part in (*self.then.enforced, *self.then.monitored):
            for voice in self._heard([part]):
                if voice.key:
                    limits[voice.key] = ALLOW, witness.effect
                is_named = Say(witness.effect, witness.rule_id) in voice.options
                if is_named and part.layer.name == witness.layer:
                    named.append(voice)
        # Where the masked call drew the verdict, the call itself may not have.
        if len(named) == 1 and named[0].key and not witness.was_masked:
            limits[named[0].key] = witness.effect, witness.effect
        return limits


def _effects(voices: list[Voice]) -> set[int]:
    """What the strictest of them could be."""
    if len(voices) == 1:
        return {said.effect for said in voices[0].options}
    least = max((voice.least for voice in voices), default=ALLOW)
    return {least, *(s.effect for voice in voices for s in voice.options if s.effect > least)}


def _changes(shared: list[Voice], removed: list[Voice], added: list[Voice]) -> set[Change | None]:
    old, new = _effects(removed), _effects(added)
    return {
        change_between(max(both, before), max(both, after))
        for both in _effects(shared)
        for before in old
        for after in new
    }


def _speaker(voices: list[Voice]) -> str:
    """The rule that is surest to have given the strictest verdict. A named one explains more."""
    says = (
        next(said for said in voice.options[::-1] if said.effect == voice.least) for voice in voices
    )
    return max(says, key=lambda said: (said.effect, said.rule_id != DEFAULT_RULE)).rule_id


def _gap(*sides: list[Voice]) -> Gap:
    doubts = (voice.gap for side in sides for voice in side if voice.least != voice.most)
    return next(filter(None, doubts), Gap.UNREADABLE)
