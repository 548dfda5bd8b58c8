"""The packs that a policy can use, and what it does with each."""

from dataclasses import dataclass

from agent_client.engine import policy as engine
from agent_client.engine.packs import catalog
from agent_client.engine.packs.model import Action, Pack, PackRule
from agent_client.engine.packs.selection import select_packs


@dataclass(frozen=True)
class ListedRule:
    rule: PackRule
    action: Action
    # Whether `packs.actions` names this very rule.
    is_set: bool
    is_monitored: bool


@dataclass(frozen=True)
class ListedPack:
    """Before any profile under `agents` or `projects`."""

    pack: Pack
    enabled: bool
    # It is on because Windows machines have it by default, and so is off elsewhere.
    windows_only: bool
    is_default: bool
    is_custom: bool
    # As a whole.
    is_monitored: bool
    # What `packs.actions` says of the pack as a whole.
    action: Action | None
    rules: list[ListedRule]

    @property
    def is_locked(self) -> bool:
        return self.pack.id == catalog.SELF

    @property
    def category_title(self) -> str:
        return catalog.CATEGORIES.get(self.pack.category, self.pack.category)


def list_packs(loaded: engine.Policy, *, q: str = "", category: str = "") -> list[ListedPack]:
    """Custom packs, then the core, then by category. Each word of `q` must be in a pack."""
    packs = sorted(catalog.all_packs(), key=lambda pack: pack.category != "core")
    words = q.lower().split()
    listed = (
        _listed(loaded, pack)
        for pack in (*loaded.packs.custom, *packs)
        if category in ("", pack.category)
    )
    return [each for each in listed if not words or _mentions(each, words)]


def find_pack(loaded: engine.Policy, pack_id: str) -> ListedPack | None:
    pack = catalog.find_pack(pack_id, loaded.packs.custom)
    return _listed(loaded, pack) if pack else None


def _listed(loaded: engine.Policy, pack: Pack) -> ListedPack:
    on_windows, elsewhere = (select_packs(loaded.packs, platform=p) for p in ("win32", "linux"))
    enabled, actions = pack.id in on_windows.pack_ids, loaded.packs.everywhere.actions
    return ListedPack(
        pack=pack,
        enabled=enabled,
        windows_only=enabled and pack.id not in elsewhere.pack_ids,
        is_default=pack.id in catalog.default_ids("win32"),
        is_custom=pack.id not in catalog.pack_ids(),
        is_monitored=loaded.packs.monitors(f"{pack.id}:*"),
        action=actions.get(pack.id),
        rules=[
            ListedRule(r, on_windows.action(r), r.id in actions, loaded.packs.monitors(r.id))
            for r in pack.rules
        ],
    )


def _mentions(listed: ListedPack, words: list[str]) -> bool:
    pack = listed.pack
    texts = [pack.id, pack.title, pack.description, listed.category_title]
    for rule in pack.rules:
        texts += [rule.name, rule.reason, *(example.text for example in rule.deny)]
    text = "\n".join(texts).lower()
    return all(word in text for word in words)
