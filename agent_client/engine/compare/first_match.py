"""Which way each difference between two lists of rules can move a verdict.

Both lists are laid over each other as one. Where the verdict on an operation changes, the first
entry there that matches it is in one list only, and the other list's match comes later. So each
such entry is compared with what it may overlap further down the other list, as far as the first
rule that covers it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from agent_client.engine.compare.change import Direction, towards
from agent_client.engine.compare.reach import (
    PROMPTS,
    Reach,
    Region,
    covers,
    prefix_lengths_of,
    takes_in,
    wider_patterns,
)
from agent_client.engine.decision import Effect
from agent_client.engine.verdict import STRICTNESS


@dataclass(eq=False)
class Entry:
    reaches: list[Reach]
    is_old: bool
    is_new: bool
    # The same rule in the other list, if it changed or moved.
    twin: "Entry | None" = field(default=None, repr=False)
    position: int = 0
    directions: set[Direction] = field(default_factory=set)


def weigh(entries: Sequence[Entry], old_default: Effect, new_default: Effect) -> None:
    """Fills in `directions`."""
    for position, entry in enumerate(entries):
        entry.position = position
    lengths = {n for entry in entries for reach in entry.reaches for n in prefix_lengths_of(reach)}
    above, live = _Covers(lengths), []
    for entry in entries:
        own = entry.reaches if entry.is_old != entry.is_new else []
        live.append([reach for reach in own if not _is_hidden(reach, entry, above)])
        above.add(entry)
    old, new = _Below(lengths, old_default), _Below(lengths, new_default)
    for entry in reversed(entries):
        for reach in live[entry.position]:
            own_rank = STRICTNESS[reach.rule.effect]
            for rank in (old if entry.is_new else new).ranks(reach, entry):
                ranks = (rank, own_rank) if entry.is_new else (own_rank, rank)
                entry.directions.add(towards(*ranks))
        for side, has_it in ((old, entry.is_old), (new, entry.is_new)):
            if has_it:
                side.add(entry)


def _is_hidden(reach: Reach, entry: Entry, above: "_Covers") -> bool:
    twin = entry.twin
    if twin and twin.position < entry.position and above.is_covered_by(twin, reach, hides=True):
        return True
    return any(True for _ in above.positions(reach, hides=True))


class _Covers:
    """The entries added so far, by pattern. Of those that are alike, the last is kept."""

    def __init__(self, prefix_lengths: set[int]) -> None:
        self._lengths = prefix_lengths
        self._by_gates: dict[Hashable, dict[Hashable, tuple[Reach, int]]] = defaultdict(dict)
        self._by_entry: dict[Hashable, Reach] = {}

    def add(self, entry: Entry) -> None:
        for reach in entry.reaches:
            alike = self._by_gates[reach.tool, reach.method, reach.gates]
            alike[reach.kind] = reach, entry.position
            self._by_entry[reach.tool, reach.method, entry.position] = reach

    def positions(self, reach: Reach, *, hides: bool) -> Iterator[int]:
        for pattern in wider_patterns(reach, self._lengths):
            for gates in {None, reach.gates}:
                for wide, position in self._by_gates.get((*pattern, gates), {}).values():
                    if covers(wide, reach, hides=hides):
                        yield position

    def is_covered_by(self, entry: Entry, reach: Reach, *, hides: bool) -> bool:
        """Unlike `positions`, this sees through gates that differ."""
        patterns = wider_patterns(reach, self._lengths)
        found = (self._by_entry.get((*pattern, entry.position)) for pattern in patterns)
        return any(
            wide and takes_in(wide, reach) and covers(wide, reach, hides=hides) for wide in found
        )


class _Below:
    """One list's entries below the present one."""

    def __init__(self, prefix_lengths: set[int], default: Effect) -> None:
        self._default, self._covers = default, _Covers(prefix_lengths)
        # The nearest position of each effect, in just that region and in all that it holds.
        self._at: dict[Region, dict[Effect, int]] = defaultdict(dict)
        self._within: dict[Region, dict[Effect, int]] = defaultdict(dict)

    def add(self, entry: Entry) -> None:
        self._covers.add(entry)
        for reach in entry.reaches:
            self._at[reach.region][reach.rule.effect] = entry.position
            for region in _leading_to(reach.region):
                self._within[region][reach.rule.effect] = entry.position

    def ranks(self, reach: Reach, entry: Entry) -> set[int]:
        """The verdicts that this list may give where `reach` matches."""
        ends = list(self._covers.positions(reach, hides=False))
        if entry.twin and self._covers.is_covered_by(entry.twin, reach, hides=False):
            ends.append(entry.twin.position)
        end = min(ends, default=None)
        tables = [self._within[reach.region], *(self._at[up] for up in _leading_to(reach.region))]
        effects = {
            effect for table in tables for effect, at in table.items() if end is None or at <= end
        }
        if end is None:
            effects.add(Effect.ALLOW if reach.region == PROMPTS else self._default)
        return {STRICTNESS[effect] for effect in effects}


def _leading_to(region: Region) -> list[Region]:
    return [region[:length] for length in range(1, len(region) + 1)]
