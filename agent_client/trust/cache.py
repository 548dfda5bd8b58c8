"""The signed documents on disk: those in force, and a spare copy to fall back on.

Neither copy is believed. Both are verified whenever they are used.

Under one root, replacing the assignment is the moment of a change. A new root changes all three
files, so they are first written together as one, which stands in until the copies are whole.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent_client import limits
from agent_client.files import read_file, replace_file
from agent_client.home import Home
from agent_client.trust.device import Device
from agent_client.trust.dsse import TrustError
from agent_client.trust.verify import (
    Envelopes,
    Verified,
    check_successor,
    verify,
    verify_assignment,
)

_CURRENT, _SPARE, _INCOMING = "current", "last-good", "incoming"
_INCOMING_FORMAT = b"checkrein incoming 1"


@dataclass(frozen=True, slots=True)
class Cached:
    # The last verified state, if there is one.
    verified: Verified | None
    # What is wrong with the files in force.
    tamper: str = ""
    # A change of root was cut short, so the files in force need writing again.
    is_unfinished: bool = False


def load_documents(home: Home, device: Device) -> Cached:
    cached = _load(home, device)
    # A sync may have replaced the files between two of our reads.
    return _load(home, device) if cached.tamper else cached


def store_current(home: Home, device: Device, verified: Verified) -> None:
    folder, incoming = Path(_folder(home, device, _CURRENT)), Path(_folder(home, device, _INCOMING))
    envelopes = verified.envelopes
    if incoming.exists() or (folder.exists() and not _holds_roots(folder, envelopes.roots)):
        # NUL is in no JSON text.
        parts = (_INCOMING_FORMAT, envelopes.roots, envelopes.assignment, envelopes.bundle)
        replace_file(incoming, b"\0".join(parts))
    _write(folder, verified)


def store_spare(home: Home, device: Device, verified: Verified) -> None:
    """Comes last: a spare that is newer than the files in force means that they were put back."""
    spare = _read_spare(_folder(home, device, _SPARE), device)
    if not spare or spare.envelopes != verified.envelopes:
        _write(Path(_folder(home, device, _SPARE)), verified)
        for folder in home.trust.iterdir():
            if folder.name != device.stream:
                shutil.rmtree(folder, ignore_errors=True)
    Path(_folder(home, device, _INCOMING)).unlink(missing_ok=True)


def was_enrolled(home: Home) -> bool:
    return home.trust.exists() and any(home.trust.glob(f"*/{_SPARE}"))


def _load(home: Home, device: Device) -> Cached:
    spare_folder = _folder(home, device, _SPARE)
    try:
        current = _read(_folder(home, device, _CURRENT), device)
    except TrustError as error:
        spare = _read_spare(spare_folder, device)
        if incoming := _read_incoming(home, device, spare):
            return Cached(incoming, is_unfinished=True)
        return Cached(spare, str(error))
    with suppress(TrustError):
        if _bytes(spare_folder, "assignment") == current.envelopes.assignment:
            return Cached(current)
    if spare := _read_spare(spare_folder, device):
        try:
            check_successor(spare, current, device)
        except TrustError as error:
            return Cached(spare, str(error))
    return Cached(current)


def _read_spare(folder: str, device: Device) -> Verified | None:
    try:
        return _read(folder, device)
    except TrustError:
        return None


def _read_incoming(home: Home, device: Device, spare: Verified | None) -> Verified | None:
    with suppress(OSError, TrustError):
        data = read_file(_folder(home, device, _INCOMING), 3 * limits.BUNDLE_ENVELOPE_BYTES)
        header, *parts = (data or b"").split(b"\0")
        if header != _INCOMING_FORMAT or len(parts) != 3:
            return None
        incoming = verify(Envelopes(*parts), device)
        if spare:
            check_successor(spare, incoming, device)
        # It excuses nothing once the spare has its root: anyone could make it from those files.
        return None if spare and spare.root == incoming.root else incoming
    return None


def _holds_roots(folder: Path, roots: bytes) -> bool:
    try:
        return _bytes(str(folder), "root") == roots
    except TrustError:
        return False


def _read(folder: str, device: Device) -> Verified:
    roots, assignment = _bytes(folder, "root"), _bytes(folder, "assignment")
    wanted = verify_assignment(roots, assignment, device).bundle_digest
    return verify(Envelopes(roots, assignment, _bytes(folder, "bundle", f"-{wanted}")), device)


def _bytes(folder: str, document: str, suffix: str = "") -> bytes:
    try:
        data = read_file(f"{folder}/{document}{suffix}.json", limits.BUNDLE_ENVELOPE_BYTES)
    except OSError as error:
        raise TrustError(f"the {document} cannot be read ({error.strerror})") from error
    if data is None:
        raise TrustError(f"the {document} has been deleted")
    return data


def _write(folder: Path, verified: Verified) -> None:
    # The assignment names its bundle, so replacing it is the moment of the change.
    bundle = folder / f"bundle-{verified.assignment.bundle_digest}.json"
    replace_file(bundle, verified.envelopes.bundle)
    replace_file(folder / "root.json", verified.envelopes.roots)
    replace_file(folder / "assignment.json", verified.envelopes.assignment)
    for other in folder.glob("bundle-*.json"):
        if other != bundle:
            other.unlink(missing_ok=True)


def _folder(home: Home, device: Device, copy: str) -> str:
    return f"{home.trust}/{device.stream}/{copy}"
