"""`pause.json`: for a while, every layer only monitors."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache

from agent_client.engine.decision import Decision, Effect
from agent_client.engine.layer import DEFAULTS_LAYER, Layer
from agent_client.engine.policy import load_policy
from agent_client.files import read_record, write_record
from agent_client.home import Home
from agent_client.posture import Posture

PAUSE_RULE = "checkrein:pause"
PAUSE_NOTE = "Not enforced, during a pause."
LONGEST = timedelta(hours=8)


@dataclass(frozen=True, slots=True)
class Pause:
    since: str
    until: str
    reason: str


def why_forbidden(posture: Posture) -> str:
    if posture.blocks:
        return f"A pause would not help. {posture.blocks[0].reason}"
    layer = next((each for each in posture.layers if not each.policy.settings.allow_pause), None)
    return f"The {layer.name} policy forbids pausing." if layer else ""


def begin(home: Home, span: timedelta, reason: str) -> Pause:
    now = datetime.now(UTC).replace(microsecond=0)
    pause = Pause(now.isoformat(), (now + span).isoformat(), reason)
    write_record(home.pause, asdict(pause))
    return pause


def in_force(home: Home, posture: Posture) -> Pause | None:
    """A damaged record pauses nothing, nor does one that `begin` would not have written."""
    try:
        if not (record := read_record(home.pause)):
            return None
        pause = Pause(str(record["since"]), str(record["until"]), str(record["reason"]))
        since, until = datetime.fromisoformat(pause.since), datetime.fromisoformat(pause.until)
        is_running = since <= datetime.now(UTC) < until <= since + LONGEST
    except (OSError, ValueError, KeyError, TypeError, OverflowError):
        return None
    return pause if is_running and not why_forbidden(posture) else None


def paused(posture: Posture) -> Posture:
    layers = [replace(layer, is_paused=True) for layer in posture.layers]
    return replace(posture, layers=[*layers, _self_protection()])


def label(decision: Decision) -> Decision:
    if decision.effect is Effect.DENY:
        return decision
    return replace(decision, reason=f"{decision.reason} {PAUSE_NOTE}".lstrip())


@cache
def _self_protection() -> Layer:
    """Otherwise an agent could use a pause to make it last."""
    return Layer(DEFAULTS_LAYER, load_policy(b"packs: {enabled: [core.self]}"))
