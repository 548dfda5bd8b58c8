"""Which item of a new list is which item of the old one."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")
# From an item and its index. None leaves the item to a later key.
Key = Callable[[T, int], Hashable | None]


def pair(old: Sequence[T], new: Sequence[T], keys: Sequence[Key[T]]) -> dict[int, int]:
    """The old index for each new one that has any. Each key pairs what the earlier ones left."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(old):
            if index not in taken and (value := key(item, index)) is not None:
                waiting[value].append(index)
        for index, item in enumerate(new):
            if index not in pairs and (queue := waiting.get(key(item, index))):
                pairs[index] = queue.popleft()
    return dict(sorted(pairs.items()))


def unmoved(pairs: dict[int, int]) -> set[int]:
    """The new indexes of the most pairs that keep their order. The others have moved."""
    ends: list[int] = []
    last: list[int] = []
    previous: dict[int, int | None] = {}
    for index, old_index in pairs.items():
        length = bisect_left(ends, old_index)
        previous[index] = last[length - 1] if length else None
        ends[length : length + 1], last[length : length + 1] = [old_index], [index]
    kept, at = set(), last[-1] if last else None
    while at is not None:
        kept.add(at)
        at = previous[at]
    return kept
