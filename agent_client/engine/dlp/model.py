"""A DLP rule that has passed validation."""

from dataclasses import dataclass, field
from enum import StrEnum

from agent_client.engine.decision import Mode
from agent_client.engine.text.regexes import Regex

ID_PREFIX = "builtin-"
# Those of the built-in detectors. A custom rule's category is free text.
CATEGORIES = {
    "pii": "Personal data",
    "financial": "Financial data",
    "healthcare": "Health care",
    "secret": "Secrets",
}


class DlpAction(StrEnum):
    """Listed from the strictest to the loosest."""

    BLOCK = "block"
    MASK = "mask"
    DETECT = "detect"
    OFF = "off"


class Scope(StrEnum):
    ARGUMENTS = "arguments"
    PROMPT = "prompt"
    OUTPUT = "output"


@dataclass(frozen=True, slots=True)
class DlpRule:
    id: str
    pattern: str
    action: DlpAction
    # None for a built-in detector.
    regex: Regex | None = field(compare=False, repr=False)
    category: str = "custom"
    name: str = ""
    description: str = ""
    reason: str = ""
    region: str = ""
    context_keywords: tuple[str, ...] = ()
    context_required: bool = False
    # Empty means everywhere.
    scopes: tuple[Scope, ...] = ()
    exempt_paths: tuple[str, ...] = ()
    exempt_values: tuple[str, ...] = ()
    mode: Mode = Mode.ENFORCE

    def looks_at(self, scope: Scope | None) -> bool:
        """None stands for any scope."""
        return not self.scopes or scope is None or scope in self.scopes

    @property
    def intervenes(self) -> bool:
        return self.action in (DlpAction.BLOCK, DlpAction.MASK)
