"""A throwaway client for a benchmark."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent_client.home import Home
from agent_client.resident import control


@contextmanager
def machine() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, ".checkrein"))
        home.create()
        try:
            yield home
        finally:
            control.stop(home)
