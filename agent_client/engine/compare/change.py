"""One difference between two policies, and the words for it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from agent_client.engine.policy.problems import quoted

Direction = Literal["looser", "stricter", "mixed", "neutral"]
Part = Literal["setting", "rule", "pack", "detector", "dlp_rule", "test"]
_LISTED = 3


@dataclass(frozen=True, slots=True)
class Change:
    direction: Direction
    part: Part
    # The id of what changed.
    subject: str
    # One sentence, with the author's text between backticks.
    summary: str
    # In the new policy. 0 for what has gone, or keeps no line.
    line: int = 0

    def to_data(self) -> dict[str, Any]:
        return asdict(self)


def towards(before: int, after: int) -> Direction:
    """Between two ranks, of which the higher is the stricter."""
    return "neutral" if before == after else "stricter" if after > before else "looser"


def combined(directions: Iterable[Direction]) -> Direction:
    found: set[Direction] = {each for each in directions if each != "neutral"}
    return "mixed" if len(found) > 1 else found.pop() if found else "neutral"


def code(text: str) -> str:
    # A backtick of the author's would end the quotation early.
    return quoted(text.replace("`", "'"))


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


def listed(texts: Sequence[str]) -> str:
    shown = [code(text) for text in texts[:_LISTED]]
    return joined([*shown, f"{len(texts) - _LISTED:,} more"] if texts[_LISTED:] else shown)


def missing_from(others: Iterable[str], texts: Iterable[str]) -> list[str]:
    known = set(others)
    return [text for text in dict.fromkeys(texts) if text not in known]
