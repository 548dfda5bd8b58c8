"""A device's effective policy, and where each part of it came from."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent_client.engine import policy as engine
from agent_client.engine.packs import catalog
from agent_client.engine.packs.selection import select_packs
from controlplane.fleet.models import Device
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.draft_edits import read_source
from controlplane.policies.models import Policy, PolicyVersion


@dataclass(frozen=True)
class Part:
    # setting, rule, pack, detector or dlp_rule
    kind: str
    name: str
    value: str
    # `baseline`, `group`, or `built-in` for what no policy had to say.
    origin: str
    is_monitored: bool = False


@dataclass(frozen=True)
class Source:
    version: PolicyVersion
    # Whether the device has this version because it is in a rollout's share.
    is_staged: bool


@dataclass(frozen=True)
class Effective:
    sources: list[Source]
    parts: list[Part]


def effective_policy(*, actor: Actor, device: Device) -> Effective:
    """What it is assigned. Files on the machine can tighten that, and the server sees none."""
    actor.require(Scope.DEVICES_READ)
    actor.require(Scope.POLICIES_READ)
    policies = [device.policy, *([device.group.policy] if device.group else [])]
    sources = [_source(policy, device) for policy in policies]
    platform = "win32" if device.os.startswith("Windows") else "linux"
    parts = [
        part
        for source, origin in zip(sources, ("baseline", "group"), strict=False)
        for part in _parts(read_source(source.version.source), origin, platform)
    ]
    return Effective(sources, parts)


def _source(policy: Policy, device: Device) -> Source:
    version = policy.versions.get(id=policy.version_id_for(device.ring))
    return Source(version, version.id == policy.candidate_id)


def _parts(loaded: engine.Policy, origin: str, platform: str) -> Iterator[Part]:
    is_watching = loaded.settings.mode is engine.Mode.MONITOR
    yield from _settings(loaded, origin)
    for rule in loaded.rules:
        value = f"{rule.effect} {', '.join(rule.actions)}"
        value += "" if rule.is_unconditional else ", on conditions"
        yield Part("rule", rule.id, value, origin, is_watching or loaded.monitors(rule.id))
    yield from _packs(loaded, origin, platform, is_watching)
    if origin == "baseline" and "all" not in loaded.detectors.entries:
        yield Part("detector", "all", "detect", "built-in")
    for name, entry in loaded.detectors.entries.items():
        yield Part("detector", name, entry.action or "scopes or exemptions", origin, is_watching)
    for dlp in loaded.dlp_rules:
        yield Part("dlp_rule", dlp.id, dlp.action, origin, is_watching or loaded.monitors(dlp.id))


def _settings(loaded: engine.Policy, origin: str) -> Iterator[Part]:
    values, defaults = (each.to_data()["settings"] for each in (loaded, engine.Policy()))
    for name, value in values.items():
        is_set = value != defaults.get(name)
        # The other settings are the baseline's alone.
        if origin == "baseline" or (is_set and name in ("mode", "allow_pause")):
            yield Part("setting", name, str(value).lower(), origin if is_set else "built-in")


def _packs(loaded: engine.Policy, origin: str, platform: str, is_watching: bool) -> Iterator[Part]:
    packs, is_base = loaded.packs, origin == "baseline"
    actions = packs.everywhere.actions
    in_force = select_packs(packs, platform=platform, is_base=is_base).pack_ids
    for pack_id in in_force:
        is_default = is_base and pack_id in catalog.default_ids(platform) and pack_id not in actions
        is_monitored = is_watching or packs.monitors(f"{pack_id}:*")
        value = actions.get(pack_id, "on")
        yield Part("pack", pack_id, value, "built-in" if is_default else origin, is_monitored)
    for name in dict.fromkeys((*actions, *(each for each in packs.monitored if ":" in each))):
        if name not in in_force:
            value = actions.get(name, "on")
            yield Part("pack", name, value, origin, is_watching or packs.monitors(name))
    for section, profiles in (("agents", packs.agents), ("projects", packs.projects)):
        for profile in profiles:
            changes = [
                *(f"{name} on" for name in profile.enabled),
                *(f"{name} off" for name in profile.disabled),
                *(f"{name} {action}" for name, action in profile.actions.items()),
            ]
            name = f"{section}: {profile.name}"
            yield Part("pack", name, ", ".join(changes), origin, is_watching)
