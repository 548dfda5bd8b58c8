"""Recognises, in a request's reason, what a detector matched in the denied call.

Many matches depend on their surroundings, as `hunter2` does on `password=`, so scanning the reason
would miss them. Only salted digests are kept, and they stay on this machine.
"""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from agent_client.engine.call import Call, Context
from agent_client.engine.decide import Examination
from agent_client.engine.dlp.redaction import REDACTED
from agent_client.engine.dlp.spans import cover
from agent_client.engine.layer import Layer

_MOST_VALUES = 200


def seal(layers: Sequence[Layer], call: Call, context: Context) -> dict[str, Any]:
    """Empty if the call could not be scanned again in time."""
    with suppress(Exception):
        # The long ones are the likeliest to be recognised without their surroundings.
        values = sorted(Examination(layers, call, context).redactor().values, key=len)
        salt = os.urandom(16).hex()
        digests = {_digest(salt, value): len(value) for value in values[:_MOST_VALUES]}
        return {"salt": salt, "lengths": digests}
    return {}


def hide(text: str, sealed: Mapping[str, Any]) -> str:
    lengths = sealed.get("lengths", {})
    covers = [
        (start, start + length, REDACTED)
        for length in set(lengths.values())
        for start in range(len(text) - length + 1)
        if _digest(sealed["salt"], text[start : start + length].lower()) in lengths
    ]
    return cover(text, covers) if covers else text


def _digest(salt: str, value: str) -> str:
    return hashlib.sha256(f"{salt}{value}".encode(errors="replace")).hexdigest()[:16]
