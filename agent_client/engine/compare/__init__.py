"""What became looser or stricter between two versions of a policy.

A change is called stricter or neutral only where the text proves that no call gets through that
did not before. Where it cannot, the change is `mixed`.
"""

from agent_client.engine.compare.change import Change, Direction, Part
from agent_client.engine.compare.dlp import compare_detectors, compare_dlp_rules
from agent_client.engine.compare.packs import compare_packs
from agent_client.engine.compare.rules import compare_rules
from agent_client.engine.compare.settings import compare_settings, compare_tests
from agent_client.engine.policy.model import Policy

__all__ = ["Change", "Direction", "Part", "compare"]


def compare(old: Policy, new: Policy, *, is_base: bool = True) -> list[Change]:
    """A layer that is not the base has no default, and no packs or detectors but its own."""
    return [
        *compare_settings(old, new, is_base=is_base),
        *compare_rules(old, new, is_base=is_base),
        *compare_packs(old.packs, new.packs, is_base=is_base),
        *compare_detectors(old, new, is_base=is_base),
        *compare_dlp_rules(old, new),
        *compare_tests(old, new),
    ]
