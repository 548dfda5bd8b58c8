"""What a draft has in monitor mode, and what monitor mode would have blocked."""

from django.http import HttpRequest, HttpResponse

from agent_client.engine.decision import Effect, Mode
from agent_client.engine.packs import catalog
from audit_ingest.monitored import DAYS, report_monitored
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.monitor_edits import set_monitored
from frontend.access import org_view
from frontend.draft_page import DraftPage


@org_view(get=Scope.POLICIES_READ, post=Scope.POLICIES_WRITE)
def index(request: HttpRequest, actor: Actor, slug: str) -> HttpResponse:
    page = DraftPage(request, actor, slug)
    if request.method == "POST" and _save(page):
        return page.redirect("policy-monitor")
    loaded = page.loaded
    days = next((n for n in DAYS if str(n) == request.GET.get("days")), 7)
    rules = [rule.id for rule in loaded.rules if rule.effect is not Effect.ALLOW]
    rules += [rule.id for rule in loaded.dlp_rules if rule.intervenes]
    packs = [*(pack.id for pack in loaded.packs.custom), *catalog.pack_ids()]
    return page.render(
        "monitor.html",
        everything=loaded.settings.mode is Mode.MONITOR,
        monitored=[
            *(("rule", name) for name in rules if loaded.monitors(name)),
            *(("pack", name) for name in loaded.packs.monitored),
        ],
        offered={
            "rule": [name for name in rules if not loaded.monitors(name)],
            "pack": [name for name in packs if name not in (catalog.SELF, *loaded.packs.monitored)],
        },
        held=report_monitored(actor=actor, policy=page.policy, days=days),
        days=days,
        periods=DAYS,
    )


def _save(page: DraftPage) -> bool:
    """`monitor` or `enforce` holds `policy`, `rule=ID` or `pack=NAME`."""
    is_on = "monitor" in page.request.POST
    kind, _, name = page.request.POST.get("monitor" if is_on else "enforce", "").partition("=")
    state = "in monitor mode" if is_on else "enforced"
    if kind == "policy":
        return page.save(set_monitored, f"The draft is {state}.", everything=is_on)
    targets = {"packs" if kind == "pack" else "rules": {name: is_on}}
    return page.save(set_monitored, f"`{name}` is {state} in the draft.", **targets)
