"""Takes layers apart, so that what two policies have in common is judged once."""

import json
from collections.abc import Sequence

from agent_client.engine.dlp.model import DlpAction
from agent_client.engine.layer import Layer
from agent_client.engine.replay.dlp import Earlier, watches_of

RULES, PACKS, DLP = "rules", "packs", "dlp"


class Part:
    """One layer's rules, packs or DLP: the enforced ones, or else those in monitor mode."""

    def __init__(self, kind: str, layer: Layer, *, is_base: bool, enforced: bool) -> None:
        self.kind, self.layer, self.is_base, self.enforced = kind, layer, is_base, enforced
        policy = layer.policy
        self.watches = watches_of(layer, is_base=is_base, enforced=enforced) if kind == DLP else []
        self.masks = enforced and any(w.rule.action is DlpAction.MASK for w in self.watches)
        said: object
        if kind == RULES:
            rules = [r.to_data() for r in policy.rules if not (enforced and policy.monitors(r.id))]
            said = [rules, policy.default_effect]
        elif kind == PACKS:
            said = [policy.packs.to_data(), layer.enforces]
        else:
            said = [(each.rule.id, each.key, each.rule.scopes) for each in self.watches]
        # Parts with equal signatures judge every call alike.
        self.signature = json.dumps([kind, layer.name, is_base, enforced, said], sort_keys=True)


class Stack:
    """Layers, taken apart. `known` shares equal parts between stacks, so each is judged once."""

    def __init__(self, layers: Sequence[Layer], known: dict[str, Part]) -> None:
        self.layers, self.earlier = layers, Earlier(layers)
        self.enforced: list[Part] = []
        self.monitored: list[Part] = []
        for position, layer in enumerate(layers):
            policy = layer.policy
            holds_back = {
                RULES: any(policy.monitors(rule.id) for rule in policy.rules),
                PACKS: bool(policy.packs.monitored),
                DLP: True,
            }
            for kind in (DLP, RULES, PACKS):
                for enforced, parts in ((True, self.enforced), (False, self.monitored)):
                    if layer.enforces if enforced else not layer.enforces or holds_back[kind]:
                        part = Part(kind, layer, is_base=position == 0, enforced=enforced)
                        if kind != DLP or part.watches:
                            parts.append(known.setdefault(part.signature, part))
