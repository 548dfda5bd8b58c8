"""Settings that would work, but not safely. `serve`, Celery and `check --deploy` refuse them.

The other commands do not, because one of them is the way to replace a weak key.
"""

import re
from ipaddress import ip_address
from itertools import pairwise
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.management import BaseCommand, CommandError
from django.db import connection

TAG = "safety"

_PLACEHOLDER = re.compile(
    "changeme|changethis|replaceme|replacethis|replacewith|placeholder|insecure|example"
    "|yoursecret|yourkey|secretkey|password|opensslrand"
)
# Of the 28 or more runs of four steps in a random key, hardly any two are alike.
_DISTINCT_RUNS = 20
_MAKE_ONE = "Make one with `openssl rand -hex 32`"


def is_guessable(key: str) -> bool:
    """Sees a placeholder, a repetition or a run such as abcdef. It cannot prove a key random."""
    steps = [ord(after) - ord(before) for before, after in pairwise(key)]
    runs = {tuple(steps[start : start + 4]) for start in range(len(steps) - 3)}
    letters = re.sub("[^a-z0-9]", "", key.lower())
    return len(runs) < _DISTINCT_RUNS or bool(_PLACEHOLDER.search(letters))


def check_keys(**kwargs: Any) -> list[checks.CheckMessage]:
    keys = {
        "CHECKREIN_SECRET_KEY": (settings.SECRET_KEY, f"{_MAKE_ONE}. Everyone signs in again."),
        "CHECKREIN_METRICS_TOKEN": (settings.METRICS_TOKEN, f"{_MAKE_ONE}."),
    }
    # While a weak key is being replaced, servers must start with both.
    if following := settings.NEXT_KEY_ENCRYPTION_KEY:
        keys["CHECKREIN_NEXT_KEY_ENCRYPTION_KEY"] = following, f"{_MAKE_ONE}."
    else:
        keys["CHECKREIN_KEY_ENCRYPTION_KEY"] = (
            settings.KEY_ENCRYPTION_KEY,
            f"{_MAKE_ONE}. If there are organisations already, set it as "
            "CHECKREIN_NEXT_KEY_ENCRYPTION_KEY and run `checkrein-server rotate_encryption_key`.",
        )
    level = checks.ERROR if _is_public() else checks.WARNING
    return [
        checks.CheckMessage(
            level, f"{name} is a placeholder or a pattern.", fix, id="controlplane.weak_key"
        )
        for name, (key, fix) in keys.items()
        if key and is_guessable(key)
    ]


def require(tags: list[str]) -> None:
    """Raise CommandError for what those checks refuse, and print what they warn of."""
    BaseCommand().check(tags=tags, include_deployment_checks=True)


def refuse_unsafe_serving(*, address: str, workers: int) -> None:
    if not (ip_address(address).is_loopback or _is_public()):
        raise CommandError(
            f"Other machines can reach {address}, and would send their secrets in plain HTTP. Put "
            "a TLS proxy in front and set CHECKREIN_URL to its https:// address, or drop --host."
        )
    if workers > 1 and connection.vendor == "sqlite":
        raise CommandError(
            "The embedded database suits one worker. Drop --workers, or set DATABASE_URL and run "
            "`checkrein-server move_to_postgres`."
        )


def _is_public() -> bool:
    return settings.PUBLIC_URL.startswith("https://")
