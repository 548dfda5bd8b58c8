from dataclasses import dataclass

from agent_client.engine.decision import Effect
from agent_client.engine.policy.model import Mode, Policy, Settings

ORGANISATION_LAYER, GROUP_LAYER, REPOSITORY_LAYER = "organisation", "group", "repository"
# With no policy to go by, only the packs and detectors that are on by default have a say.
DEFAULTS_LAYER = "built-in"
_BASE_LAYERS = (ORGANISATION_LAYER, "user")


@dataclass(frozen=True, slots=True)
class Layer:
    """`name` is organisation, group, system, user, explicit or repository."""

    name: str
    policy: Policy
    # The ids of this layer's rules that an exception has lifted for this call.
    lifted: frozenset[str] = frozenset()
    is_paused: bool = False

    @property
    def enforces(self) -> bool:
        return self.policy.settings.mode is Mode.ENFORCE and not self.is_paused

    def enforces_rule(self, rule_id: str) -> bool:
        return self.enforces and not self.policy.monitors(rule_id)


def defaults_layer() -> Layer:
    return Layer(DEFAULTS_LAYER, Policy(Settings(default_action=Effect.ALLOW)))


def stack_alone(policy: Policy, name: str) -> list[Layer]:
    """The layers for trying one policy by itself. One that is never the base gets a base."""
    own = Layer(name, policy)
    return [own] if name in _BASE_LAYERS else [defaults_layer(), own]
