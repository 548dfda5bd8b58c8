"""Putting a draft, or its rules and packs, in monitor mode, and enforcing them again."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from agent_client.engine import policy as engine
from agent_client.engine.packs import catalog
from agent_client.engine.packs.selection import select_packs
from agent_client.engine.policy.problems import quoted
from agent_client.yaml_edit.document import Document
from controlplane.orgs.access import Actor
from controlplane.policies.draft_edits import edit_draft, place_of
from controlplane.policies.models import Draft, Policy
from controlplane.policies.pack_edits import Switches

_MONITOR = engine.Mode.MONITOR.value


def set_monitored(
    *,
    actor: Actor,
    policy: Policy,
    revision: int,
    everything: bool | None = None,
    rules: Mapping[str, bool] | None = None,
    packs: Mapping[str, bool] | None = None,
) -> Draft:
    """`rules` has the ids of rules and DLP rules; `packs` names packs, categories and rules."""

    def change(document: Document, loaded: engine.Policy) -> None:
        if everything is not None:
            document.put_or_remove(["settings", "mode"], _MONITOR if everything else None)
        dlp_ids = [rule.id for rule in loaded.dlp_rules]
        for rule_id, is_on in (rules or {}).items():
            is_dlp = rule_id in dlp_ids
            at = place_of(rule_id, dlp_ids if is_dlp else [rule.id for rule in loaded.rules])
            path: list[str | int] = ["dlp_rules" if is_dlp else "rules", at, "mode"]
            document.put_or_remove(path, _MONITOR if is_on else None)
        for name, is_on in (packs or {}).items():
            _set_pack(document, loaded, name.strip().lower(), is_on=is_on)

    return edit_draft(actor=actor, policy=policy, revision=revision, change=change)


def _set_pack(document: Document, loaded: engine.Policy, name: str, *, is_on: bool) -> None:
    custom = [pack.id for pack in loaded.packs.custom]
    switches, members = Switches(document, custom), catalog.expand([name], custom, presets=False)
    if not (members or catalog.find_rule(name, loaded.packs.custom)):
        raise ValidationError(f"There is no pack, category or pack's rule {quoted(name)}.")
    written = [each.strip().lower() for each in document.items("packs", "monitor")]
    if is_on:
        if name not in written:
            document.insert(["packs", "monitor"], name)
        return
    pack_id = name.partition(":")[0]
    for wider in dict.fromkeys((catalog.category_of(pack_id), pack_id)):
        if wider != name and wider in written:
            raise ValidationError(f"All of {quoted(wider)} is in monitor mode. Enforce that first.")
    were_on = set(members).intersection(select_packs(loaded.packs, platform="win32").pack_ids)
    switches.drop("monitor", {name})
    # Being monitored may be all that had it on.
    for each in [name] if were_on and were_on == set(members) else sorted(were_on):
        switches.turn(each, is_on=True)
