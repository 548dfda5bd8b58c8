"""The layers that each device has, would have with the new text, and had at an event."""

from typing import NamedTuple
from uuid import UUID

from agent_client.engine import policy as engine
from agent_client.engine.layer import GROUP_LAYER, ORGANISATION_LAYER, Layer
from agent_client.engine.replay.compare import Comparison
from agent_client.engine.replay.stacks import Part, Stack
from bundles.models import Bundle
from controlplane.fleet.models import Device
from controlplane.orgs.models import Organisation
from controlplane.policies.models import Policy, PolicyVersion
from controlplane.tenancy import tenant

# A baseline's version, then a group's if there is one. None stands for the new text.
_Versions = tuple[UUID | None, ...]


class Governed(NamedTuple):
    comparison: Comparison
    os: str


class Fleet:
    def __init__(self, org: Organisation, policy_id: UUID, source: str) -> None:
        self._org = org
        self._policies: dict[UUID | None, engine.Policy] = {None: engine.load_policy(source)}
        self._parts: dict[str, Part] = {}
        self._stacks: dict[_Versions, Stack] = {}
        self._comparisons: dict[_Versions, Comparison] = {}
        with tenant(org):
            self.devices = self._governed_by(policy_id)
            bundles = Bundle.objects.values_list("digest", "version", "group_version")
            self._bundles = {digest: tuple(filter(None, ids)) for digest, *ids in bundles}

    def stack_of(self, digest: str) -> Stack:
        """It has no layers if the bundle is not known."""
        with tenant(self._org):
            try:
                return self._stack(self._bundles.get(digest, ()))
            except engine.PolicyError:
                # An earlier release accepted a text that this one does not.
                self._bundles.pop(digest)
                return self._stack(())

    def _governed_by(self, policy_id: UUID) -> dict[UUID, Governed]:
        devices = list(Device.objects.values_list("id", "os", "ring", "policy", "group__policy"))
        policies = Policy.objects.in_bulk()
        governed = {}
        for device_id, system, ring, *own in devices:
            if policy_id not in own:
                continue
            now = {each: policies[each].version_id_for(ring) for each in own if each}
            before = tuple(now.values())
            if before not in self._comparisons:
                after = tuple(None if each == policy_id else now[each] for each in now)
                self._comparisons[before] = Comparison(self._stack(before), self._stack(after))
            governed[device_id] = Governed(self._comparisons[before], system)
        return governed

    def _stack(self, versions: _Versions) -> Stack:
        if versions not in self._stacks:
            named = zip((ORGANISATION_LAYER, GROUP_LAYER), versions, strict=False)
            layers = [Layer(name, self._policy(version)) for name, version in named]
            self._stacks[versions] = Stack(layers, self._parts)
        return self._stacks[versions]

    def _policy(self, version_id: UUID | None) -> engine.Policy:
        if version_id and version_id not in self._policies:
            source = PolicyVersion.objects.get(id=version_id).source
            self._policies[version_id] = engine.load_policy(source)
        return self._policies[version_id]
