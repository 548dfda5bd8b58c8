"""Reads the posture from disk. This runs for every call, so it is never out of date."""

import os
from collections.abc import Mapping
from functools import lru_cache

from agent_client import limits
from agent_client.engine.decide import REPOSITORY_LAYER, Layer
from agent_client.engine.layer import ORGANISATION_LAYER as ORGANISATION_LAYER
from agent_client.engine.layer import defaults_layer
from agent_client.engine.policy import Policy, PolicyError, Problem, TamperBehavior, load_policy
from agent_client.errors import ClientError
from agent_client.files import read_file
from agent_client.home import Home
from agent_client.posture import quarantine
from agent_client.posture.locations import EXPLICIT_LAYER, SYSTEM_LAYER, USER_LAYER, policy_files
from agent_client.posture.managed import load_management
from agent_client.posture.model import Block, Posture
from agent_client.trust import local_signature
from agent_client.trust.cache import load_documents, was_enrolled
from agent_client.trust.device import load_device
from agent_client.trust.dsse import TrustError

NO_POLICY = "checkrein:no-policy"
_INVALID, _TAMPER, _QUARANTINE = (
    "checkrein:invalid-policy",
    "checkrein:tamper",
    "checkrein:quarantine",
)
_REPAIRS: dict[quarantine.Owner, str] = {
    "organisation": "Run `checkrein sync` to fetch a good copy.",
    "local": "Restore the file, or run `checkrein sign-policy` if the change is yours.",
}


def read_posture(
    home: Home,
    *,
    cwd: str = "",
    environment: Mapping[str, str] | None = None,
    is_installed: bool = False,
) -> Posture:
    """`is_installed`: a hook that `install` registered is asking, whatever is left of `home`."""
    posture = Posture()
    _add_organisation(posture, home)
    _add_management(posture)
    keyring = local_signature.load_keyring(home)
    for layer, path in policy_files(
        home, cwd, environment or {}, keyring.signed, posture.is_managed
    ):
        _add_file(posture, home, keyring, layer, path)
    if posture.blocks and not is_installed and _has_only_the_teams_policy(posture, home):
        del posture.blocks[0]
        posture.layers.insert(0, defaults_layer())
    if local := quarantine.held(home, "local"):
        repair = "Put the policy right, then run `checkrein release`."
        reason = f"This machine is quarantined because {local.cause}. {repair}"
        posture.blocks.insert(0, Block(_QUARANTINE, reason))
    return posture


def _add_organisation(posture: Posture, home: Home) -> None:
    try:
        posture.device = load_device(home)
        # Read twice, since an enrollment may have finished in between.
        if posture.device is None and was_enrolled(home) and not load_device(home):
            raise TrustError(f"{home.device.name} has been deleted")
    except TrustError as error:
        posture.tampering.append(str(error))
        reason = f"This machine's enrollment cannot be verified: {error}. Enroll it again."
        posture.blocks.append(Block(_TAMPER, reason))
    if posture.device is None:
        return

    cached = load_documents(home, posture.device)
    verified = posture.verified = cached.verified
    if verified:
        posture.layers += verified.layers
    own = quarantine.held(home, "organisation")
    if own and verified and verified.assignment.released == own.id and not cached.tamper:
        own = None
    if cached.tamper:
        policy = verified.policy if verified else None
        _add_tampering(posture, home, "organisation", cached.tamper, policy)
        own = quarantine.held(home, "organisation")
    posture.quarantine = own.id if own else ""
    if posture.is_quarantined_by_organisation:
        cause = f" because {own.cause}" if own else " by its organisation"
        if verified and verified.assignment.notice:
            cause += f": {verified.assignment.notice.rstrip('.')}"
        reason = f"This machine is quarantined{cause}. An admin can release it on the Devices page."
        posture.blocks.insert(0, Block(_QUARANTINE, reason))


def _add_management(posture: Posture) -> None:
    try:
        management = load_management()
    except ClientError as error:
        posture.blocks.append(Block(_INVALID, str(error)))
        return
    posture.is_managed = management is not None
    if management and not management.accepts(posture.device):
        repair = "Try again in a moment. `checkrein sync` enrolls now, or says why it cannot."
        reason = f"This user is not yet enrolled with {management.server}. {repair}"
        posture.blocks.append(Block("checkrein:not-enrolled", reason))


def _add_file(
    posture: Posture, home: Home, keyring: local_signature.Keyring, layer: str, path: str
) -> None:
    try:
        source = read_file(path, limits.POLICY_BYTES)
    except OSError as error:
        posture.files.append((layer, path))
        posture.blocks.append(Block(_INVALID, f"{path} cannot be read: {error.strerror}."))
        return
    tamper = ""
    if local_signature.is_signed(home, keyring, path):
        checked = local_signature.check(home, keyring, path, source)
        source, tamper = checked.source, checked.tamper
    if source is None and not tamper:
        _add_absence(posture, layer, path)
        return

    posture.files.append((layer, path))
    loaded = None if source is None else _load(source)
    if isinstance(loaded, Policy):
        posture.layers.append(Layer(layer, loaded))
    elif loaded:
        # A repository could link to a private file, to have its lines quoted.
        is_link = layer == REPOSITORY_LAYER and os.path.islink(path)
        detail = "" if is_link else f" {loaded}"
        reason = f"{path} is not a valid policy.{detail} Run `checkrein validate`."
        posture.blocks.append(Block(_INVALID, reason))
    if tamper:
        _add_tampering(
            posture, home, "local", tamper, loaded if isinstance(loaded, Policy) else None
        )


def _add_absence(posture: Posture, layer: str, path: str) -> None:
    base = SYSTEM_LAYER if posture.is_managed else USER_LAYER
    if layer == base and posture.device is None and not posture.blocks:
        command = "checkrein install --managed" if posture.is_managed else "checkrein install"
        repair = f"Restore it, or run `{command}` for a starter policy."
        posture.blocks.append(Block(NO_POLICY, f"There is no policy at {path}. {repair}"))
    elif layer == EXPLICIT_LAYER:
        posture.blocks.append(Block(NO_POLICY, f"CHECKREIN_POLICY names {path}, which is missing."))


def _has_only_the_teams_policy(posture: Posture, home: Home) -> bool:
    """A teammate who never ran `install` has lost no policy."""
    layers = [layer for layer, _ in posture.files]
    lacks_own = posture.blocks[0].rule_id == NO_POLICY and USER_LAYER not in layers
    is_set_up = posture.device or posture.is_managed or os.path.lexists(home.installs)
    return lacks_own and REPOSITORY_LAYER in layers and not is_set_up


def _add_tampering(
    posture: Posture, home: Home, owner: quarantine.Owner, cause: str, last_verified: Policy | None
) -> None:
    posture.tampering.append(cause)
    behavior = last_verified.settings.tamper_behavior if last_verified else TamperBehavior.DENY_ALL
    if behavior is TamperBehavior.WARN:
        return
    if behavior is TamperBehavior.QUARANTINE and not quarantine.held(home, owner):
        quarantine.enter(home, owner, cause)
    reason = f"The policy has been tampered with: {cause}. {_REPAIRS[owner]}"
    posture.blocks.append(Block(_TAMPER, reason, prompts_too=behavior is not TamperBehavior.DENY))


@lru_cache(maxsize=16)
def _load(source: bytes) -> Policy | Problem:
    try:
        return load_policy(source)
    except PolicyError as error:
        return error.problems[0]
