"""Switching packs on and off in a draft, setting their actions, and keeping custom ones."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from agent_client.engine import policy as engine
from agent_client.engine.packs import catalog
from agent_client.engine.packs.loading import load_pack
from agent_client.engine.packs.model import Pack
from agent_client.engine.policy.pack_schema import reserved_id_problem
from agent_client.engine.policy.problems import quoted
from agent_client.yaml_edit.document import Document
from agent_client.yaml_edit.writing import Verbatim
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.draft_edits import edit_draft, place_of
from controlplane.policies.drafts import clean_source
from controlplane.policies.models import Draft, Policy
from controlplane.policies.trials import check_examples

_CUSTOM = ("packs", "custom")
_ACTIONS = ("packs", "actions")


class BadPack(engine.PolicyError):
    """Its lines are those of the pack's own text."""


def set_packs(
    *,
    actor: Actor,
    policy: Policy,
    revision: int,
    enabled: Mapping[str, bool] | None = None,
    actions: Mapping[str, str | None] | None = None,
) -> Draft:
    """`enabled` names packs and categories. An action of None takes that setting out."""

    def change(document: Document, loaded: engine.Policy) -> None:
        switches = Switches(document, [pack.id for pack in loaded.packs.custom])
        # Categories first, so that a pack can be the exception to its own.
        for name, is_on in sorted((enabled or {}).items(), key=lambda item: "." in item[0]):
            switches.turn(name, is_on=is_on)
        for target, action in (actions or {}).items():
            document.put_or_remove([*_ACTIONS, document.spelling(_ACTIONS, target)], action)

    return edit_draft(actor=actor, policy=policy, revision=revision, change=change)


def read_custom_pack(source: str) -> Pack:
    """Raises `BadPack` if the text has errors, or an example does not do as it says."""
    try:
        pack = load_pack(clean_source(source, what="The pack"))
    except engine.PolicyError as error:
        raise BadPack(error.problems) from error
    if problem := reserved_id_problem(pack.id):
        raise BadPack([engine.Problem(Document(source).line_of("id"), 1, problem)])
    if failures := check_examples(pack):
        raise BadPack(failures)
    return pack


def put_custom_pack(*, actor: Actor, policy: Policy, revision: int, source: str) -> Draft:
    """Add a pack to the draft, or replace the one that has its id."""
    actor.require(Scope.POLICIES_WRITE)
    pack = read_custom_pack(source)

    def change(document: Document, loaded: engine.Policy) -> None:
        ids = [each.id for each in loaded.packs.custom]
        at = ids.index(pack.id) if pack.id in ids else len(ids)
        document.insert(_CUSTOM, Verbatim(clean_source(source)), at=at)
        if at < len(ids):
            document.remove([*_CUSTOM, at + 1])

    return edit_draft(actor=actor, policy=policy, revision=revision, change=change)


def remove_custom_pack(*, actor: Actor, policy: Policy, revision: int, pack_id: str) -> Draft:
    """What `packs` says about it goes too."""

    def change(document: Document, loaded: engine.Policy) -> None:
        ids = [each.id for each in loaded.packs.custom]
        document.remove([*_CUSTOM, place_of(pack_id, ids)])
        ids.remove(pack_id)
        gone = {pack_id}
        if not catalog.expand([catalog.category_of(pack_id)], ids):
            gone.add(catalog.category_of(pack_id))
        gone.update(name for name in loaded.packs.monitored if name.startswith(f"{pack_id}:"))
        for key in ("enabled", "disabled", "monitor"):
            Switches(document, ids).drop(key, gone)
        for target in list(document.get(*_ACTIONS) or ()):
            if target.strip().lower().partition(":")[0] in gone:
                document.remove([*_ACTIONS, target])

    return edit_draft(actor=actor, policy=policy, revision=revision, change=change)


def custom_pack_source(source: str, loaded: engine.Policy, pack_id: str) -> str:
    """A custom pack's text as it stands in the policy `source`, comments and all."""
    at = place_of(pack_id, [pack.id for pack in loaded.packs.custom])
    return Document(source).text_of(_CUSTOM, at)


class Switches:
    """Makes the smallest change to `enabled` and `disabled`. Of the two, `disabled` wins."""

    def __init__(self, document: Document, custom: list[str]) -> None:
        self.document, self.custom = document, custom

    def turn(self, name: str, *, is_on: bool) -> None:
        members = set(catalog.expand([name], self.custom, presets=False))
        if not members:
            raise ValidationError(f"There is no pack or category {quoted(name)}.")
        if is_on:
            self._turn_on(name, members)
            return
        self.drop("enabled", {name, *members})
        self.drop("monitor", {name, *members})
        # Named alone, the pack that guards Checkrein is left for the engine to refuse.
        if (members - {catalog.SELF}) & self._in_force() or name == catalog.SELF:
            self.document.insert(["packs", "disabled"], name)

    def drop(self, key: str, names: set[str]) -> None:
        for at, name in reversed(list(enumerate(self._names(key)))):
            if name in names:
                self.document.remove(["packs", key, at])

    def _turn_on(self, name: str, members: set[str]) -> None:
        category, disabled = catalog.category_of(name), self._names("disabled")
        if category in disabled:
            stay_off = set(catalog.expand([category], self.custom, presets=False)) - members
            for other in sorted(stay_off - {catalog.SELF, *disabled}):
                self.document.insert(["packs", "disabled"], other)
        self.drop("disabled", {category, *members})
        is_new_preset = name in catalog.PRESETS and name not in self._names("enabled")
        if is_new_preset or not members <= self._in_force():
            self.document.insert(["packs", "enabled"], name)

    def _in_force(self) -> set[str]:
        chosen = {*catalog.default_ids("win32"), *self.custom}
        chosen.update(catalog.expand(self._names("enabled"), self.custom))
        chosen.update(catalog.expand(self._names("monitor"), self.custom, presets=False))
        return chosen.difference(
            catalog.expand(self._names("disabled"), self.custom, presets=False)
        )

    def _names(self, key: str) -> list[str]:
        return [name.strip().lower() for name in self.document.items("packs", key)]
