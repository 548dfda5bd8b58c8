"""Every route in the root URLconf, tried anonymously, as a viewer, and with another tenant's ids.

A new route fails here until it has a row in ROUTES, which must list every method that it answers.
"""

import re

from django.apps import apps
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.client import ClientHandler
from django.urls import URLResolver, get_resolver

from controlplane.orgs.models import Membership
from controlplane.orgs.tokens import create_token
from controlplane.tenancy import TenantModel, tenant
from tests.frontend.events import DENIAL
from tests.frontend.world import CALL, NO_CURL, signed_in
from tests.support.server import custom_pack

HANDLER = ClientHandler(enforce_csrf_checks=False)
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
READ_ONLY_SQL = {"SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK"}
# Who may call: anyone; a link's holder; any account; a viewer; an admin; a device; a key's holder;
# the holder of something that we signed, which tests/keys tries.
OPEN, LINK, ACCOUNT, VIEWER, ADMIN, DEVICE, KEY, SIGNED = range(8)
READ = {"GET": VIEWER}
WRITE = {"POST": ADMIN}
TRIAL = {"POST": VIEWER}
ADMIN_PAGE = {"GET": ADMIN, "POST": ADMIN}

ROUTES = {
    "healthz": {"GET": OPEN},
    "readyz": {"GET": OPEN},
    # Absent without its token. tests/ops tries it with one.
    "metrics": {"GET": LINK},
    "": {"GET": ACCOUNT},
    "setup/<token>": {"GET": LINK, "POST": LINK},
    "invite/<token>": {"GET": LINK, "POST": LINK},
    "accounts/login/": {"GET": OPEN, "POST": OPEN, "PUT": OPEN},
    "accounts/logout/": {"GET": OPEN, "POST": OPEN},
    "accounts/password/": {"GET": ACCOUNT, "POST": ACCOUNT, "PUT": ACCOUNT},
    "orgs/new/": {"GET": ACCOUNT, "POST": ACCOUNT},
    "o/<org>/": READ,
    "o/<org>/policies/": READ,
    "o/<org>/policies/new/": ADMIN_PAGE,
    "o/<org>/policies/<slug>/": READ | WRITE,
    "o/<org>/policies/<slug>/check/": WRITE,
    "o/<org>/policies/<slug>/rules/": READ | WRITE,
    "o/<org>/policies/<slug>/packs/": READ | WRITE,
    "o/<org>/policies/<slug>/packs/custom/new/": ADMIN_PAGE,
    "o/<org>/policies/<slug>/packs/custom/check/": WRITE,
    "o/<org>/policies/<slug>/packs/<pack_id>/": READ | WRITE,
    "o/<org>/policies/<slug>/detectors/": READ | WRITE,
    "o/<org>/policies/<slug>/detectors/<key>/": READ | WRITE,
    "o/<org>/policies/<slug>/dlp/": READ | WRITE,
    "o/<org>/policies/<slug>/playground/": READ | TRIAL,
    "o/<org>/policies/<slug>/monitor/": READ | WRITE,
    "o/<org>/policies/<slug>/review/": READ | WRITE,
    "o/<org>/policies/<slug>/review/<proposal_id>/": READ | WRITE,
    "o/<org>/policies/<slug>/replays/": TRIAL,
    "o/<org>/policies/<slug>/replays/<replay_id>/": READ,
    "o/<org>/policies/<slug>/rollouts/": READ,
    "o/<org>/policies/<slug>/rollouts/<rollout_id>/": WRITE,
    "o/<org>/policies/<slug>/versions/": READ,
    "o/<org>/policies/<slug>/versions/<number>/": READ,
    "o/<org>/policies/<slug>/versions/<number>/restore/": WRITE,
    "o/<org>/devices/": READ,
    "o/<org>/devices/regroup/": WRITE,
    "o/<org>/devices/groups/": READ | WRITE,
    "o/<org>/devices/groups/<group>/delete/": WRITE,
    "o/<org>/devices/emergency/": READ | WRITE,
    "o/<org>/devices/<device_id>/": READ,
    "o/<org>/devices/<device_id>/quarantine/": WRITE,
    "o/<org>/devices/<device_id>/history/": READ,
    "o/<org>/devices/<device_id>/revoke/": WRITE,
    "o/<org>/devices/<device_id>/release/": WRITE,
    "o/<org>/devices/<device_id>/move/": WRITE,
    "o/<org>/enroll/": READ | WRITE,
    "o/<org>/enroll/<key_id>/arrivals/": READ,
    "o/<org>/enroll/<key_id>/revoke/": WRITE,
    "o/<org>/audit/": READ,
    "o/<org>/audit/findings/": READ,
    "o/<org>/audit/export.<kind>": READ,
    "o/<org>/audit/<event_id>/": READ,
    "o/<org>/audit/<event_id>/rule/": ADMIN_PAGE,
    "o/<org>/audit/<event_id>/test/": ADMIN_PAGE,
    "o/<org>/exceptions/": READ,
    "o/<org>/exceptions/active/": READ,
    "o/<org>/exceptions/history/": READ,
    "o/<org>/exceptions/<exception_id>/revoke/": WRITE,
    "o/<org>/exceptions/from-event/<event_id>/": ADMIN_PAGE,
    "o/<org>/exceptions/requests/<request_id>/": READ,
    "o/<org>/exceptions/requests/<request_id>/approve/": WRITE,
    "o/<org>/exceptions/requests/<request_id>/decline/": WRITE,
    "o/<org>/settings/": READ | WRITE,
    "o/<org>/settings/keys/": READ,
    "o/<org>/settings/keys/rotate/": WRITE,
    "o/<org>/settings/keys/<signing_key_id>/revoke/": WRITE,
    "o/<org>/settings/organisation/approval/": WRITE,
    "o/<org>/settings/organisation/retention/": WRITE,
    "o/<org>/settings/members/<member_id>/role/": WRITE,
    "o/<org>/settings/members/<member_id>/remove/": WRITE,
    "o/<org>/settings/invitations/<invitation_id>/revoke/": WRITE,
    "o/<org>/settings/tokens/": ADMIN_PAGE,
    "o/<org>/settings/tokens/<token_id>/revoke/": WRITE,
    "o/<org>/settings/log/": READ,
    "o/<org>/settings/organisation/": ADMIN_PAGE,
    "api/v1/schema": {"GET": OPEN},
    "api/v1/schemas/<name>.json": {"GET": OPEN},
    "api/v1/packs/validate": TRIAL,
    "api/v1/members": READ,
    "api/v1/members/<member_id>": {"PATCH": ADMIN, "DELETE": ADMIN},
    "api/v1/invitations": READ | WRITE,
    "api/v1/invitations/<invitation_id>/revoke": WRITE,
    "api/v1/tokens": ADMIN_PAGE,
    "api/v1/tokens/<token_id>/revoke": WRITE,
    "api/v1/admin-log": READ,
    "api/v1/policies": READ | WRITE,
    "api/v1/policies/validate": TRIAL,
    "api/v1/policies/<slug>": READ,
    "api/v1/policies/<slug>/draft": READ | {"PUT": ADMIN},
    "api/v1/policies/<slug>/draft/rules": WRITE,
    "api/v1/policies/<slug>/draft/rules/remove": WRITE,
    "api/v1/policies/<slug>/draft/packs": READ | {"PATCH": ADMIN},
    "api/v1/policies/<slug>/draft/packs/<pack_id>": READ,
    "api/v1/policies/<slug>/draft/custom-packs": WRITE,
    "api/v1/policies/<slug>/draft/custom-packs/remove": WRITE,
    "api/v1/policies/<slug>/draft/detectors": READ | {"PATCH": ADMIN},
    "api/v1/policies/<slug>/draft/dlp-rules": WRITE | {"PATCH": ADMIN},
    "api/v1/policies/<slug>/draft/dlp-rules/remove": WRITE,
    "api/v1/policies/<slug>/draft/tests": READ,
    "api/v1/policies/<slug>/draft/try": TRIAL,
    "api/v1/policies/<slug>/draft/preview": TRIAL,
    "api/v1/policies/<slug>/diff": READ,
    "api/v1/policies/<slug>/publish": WRITE,
    "api/v1/policies/<slug>/versions": READ,
    "api/v1/policies/<slug>/versions/<number>": READ,
    "api/v1/policies/<slug>/versions/<number>/restore": WRITE,
    "api/v1/policies/<slug>/draft/monitor": {"PATCH": ADMIN},
    "api/v1/policies/<slug>/monitored": READ,
    "api/v1/policies/<slug>/review": TRIAL,
    "api/v1/policies/<slug>/rollouts": READ,
    "api/v1/policies/<slug>/replays": TRIAL,
    "api/v1/replays/<replay_id>": READ,
    "api/v1/rollouts/<rollout_id>": READ | {"PATCH": ADMIN},
    "api/v1/rollouts/<rollout_id>/promote": WRITE,
    "api/v1/rollouts/<rollout_id>/roll-back": WRITE,
    "api/v1/proposals": READ,
    "api/v1/proposals/<proposal_id>": READ,
    "api/v1/proposals/<proposal_id>/approve": WRITE,
    "api/v1/proposals/<proposal_id>/reject": WRITE,
    "api/v1/organisation": READ | {"PATCH": ADMIN},
    "api/v1/roots": READ,
    "api/v1/signing-keys": READ,
    "api/v1/signing-keys/rotate": WRITE,
    "api/v1/signing-keys/<signing_key_id>/revoke": WRITE,
    "api/v1/exception-requests": READ,
    "api/v1/exception-requests/<request_id>": READ,
    "api/v1/exception-requests/<request_id>/approve": WRITE,
    "api/v1/exception-requests/<request_id>/decline": WRITE,
    "api/v1/exceptions": READ,
    "api/v1/exceptions/<exception_id>/revoke": WRITE,
    "api/v1/groups": READ | WRITE,
    "api/v1/groups/<group>": READ | {"DELETE": ADMIN},
    "api/v1/groups/<group>/quarantine": WRITE,
    "api/v1/groups/<group>/release": WRITE,
    "api/v1/fleet/quarantine": READ | WRITE,
    "api/v1/fleet/release": WRITE,
    "api/v1/enrollment-keys": READ | WRITE,
    "api/v1/enrollment-keys/<key_id>/revoke": WRITE,
    "api/v1/devices": READ,
    "api/v1/devices/<device_id>": READ | {"PATCH": ADMIN},
    "api/v1/devices/<device_id>/history": READ,
    "api/v1/devices/<device_id>/revoke": WRITE,
    "api/v1/devices/<device_id>/release": WRITE,
    "api/v1/devices/<device_id>/quarantine": WRITE,
    "api/v1/devices/<device_id>/policy": READ,
    "api/v1/devices/move": WRITE,
    "api/v1/audit/events": READ,
    "api/v1/audit/events/<event_id>/exception": WRITE,
    "api/v1/audit/events/<event_id>/rule": WRITE,
    "api/v1/audit/events/<event_id>/test": WRITE,
    "api/v1/audit/events/<event_id>": READ,
    "api/v1/audit/findings": READ,
    "api/v1/audit/export": READ,
    "api/v1/audit/retention": READ | {"PUT": ADMIN},
    "device/v1/enroll": {"POST": KEY},
    "device/v1/exception-requests": {"POST": DEVICE},
    "device/v1/exception-requests/recent": {"GET": DEVICE},
    "device/v1/recovery": {"POST": SIGNED},
    "device/v1/root": {"GET": DEVICE},
    "device/v1/assignment": {"GET": DEVICE},
    "device/v1/bundles/<digest>": {"GET": DEVICE},
    "device/v1/heartbeat": {"POST": DEVICE},
    "device/v1/events": {"POST": DEVICE},
}

# Good enough for every write to succeed, so that a refusal is never only a complaint about input.
BODY = {
    "name": "walked",
    "slug": "walked",
    "email": "walked@example.com",
    "role": "viewer",
    "scopes": ["audit:read"],
    "policy": "default",
    "source": NO_CURL,
    "revision": 3,
    "reason": "Walked",
}
# What some routes need besides, by how they end.
MORE = {
    "rules/": {"effect": "deny", "patterns": "Bash:rm", "id": "walked", "position": "first"},
    "packs/": {"on": "database"},
    "<pack_id>/": {"on": "database"},
    "custom/new/": {"source": custom_pack("walked.tool")},
    "detectors/": {"action": "secret=block"},
    "<key>/": {"action": "block", "scopes": []},
    "dlp/": {"id": "walked", "pattern": "x", "action": "block", "scopes": []},
    "draft/rules": {"rule": {"deny": "Bash:rm"}},
    "draft/rules/remove": {"rule_id": "no-curl"},
    "custom-packs": {"source": custom_pack("walked.tool")},
    "detectors": {"detectors": {"secret": {"action": "block"}}},
    "dlp-rules": {"rule_id": "code", "rule": {"pattern": "x"}},
    "dlp-rules/remove": {"rule_id": "code"},
    "try": {"tool": "Bash", "arguments": {"command": "ls"}},
    "preview": {"text": "x"},
    "monitor/": {"monitor": "policy"},
    "draft/monitor": {"rules": {"no-curl": True}},
    "<rollout_id>/": {"percent": 100},
    "<rollout_id>": {"percent": 100},
    "review/": {"base_version": 2, "percent": 100, "halt_above": 5, "min_calls": 50},
    "retention": {"days": 30},
    "emergency/": {"target": "*"},
    "rotate/": {"purpose": "online"},
    "rotate": {"purpose": "online"},
    "approve/": {"scope": "once", "hours": 8},
    "from-event/<event_id>/": {"scope": "once", "hours": 8},
    "<event_id>/rule/": {"effect": "allow", "match": "call"},
    "<event_id>/rule": {"effect": "allow", "revision": 2},
    "<event_id>/test": {"revision": 2},
    "<event_id>/test/": {"expect": "deny"},
    "device/v1/exception-requests": {"version": 1, "denial": DENIAL | CALL},
}


def routes_in(patterns, prefix=""):
    for entry in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from routes_in(entry.url_patterns, route)
        else:
            yield route


def ids_of(owner):
    """What a URL can name that belongs to one tenant."""
    return {
        "org": owner.org.slug,
        "slug": owner.slug,
        "pack_id": owner.pack_id,
        "digest": owner.digest(),
        "device_id": owner.device.id,
        "event_id": owner.event.id,
        "key_id": owner.key.id,
        "member_id": owner.members["admin"].id,
        "invitation_id": owner.invitation.id,
        "token_id": owner.token.id,
        "group": owner.group.slug,
        "rollout_id": owner.rollout.id,
        "proposal_id": owner.proposal.id,
        "request_id": owner.request.id,
        "exception_id": owner.grant.id,
        "signing_key_id": owner.signing_key.id,
        "replay_id": owner.replay.id,
    }


def rows_of(owner):
    models = [model for model in apps.get_models() if issubclass(model, TenantModel)]
    with tenant(owner.org):
        return [list(model.objects.order_by("id").values()) for model in models]


def caller(secret=None):
    """One with no cookies. They share a handler, since making one lists every static file."""
    client = Client(headers={"Authorization": f"Bearer {secret}"} if secret else None)
    client.handler = HANDLER
    return client


class Walk:
    def __init__(self, ours, theirs):
        self.ours, self.theirs = ours, theirs
        self.our_ids, self.their_ids = ids_of(ours), ids_of(theirs)
        self.their_rows = rows_of(theirs)
        self.failures = []
        # A viewer cannot make a token, but can be left with one from their time as an admin.
        token, self.viewer_secret = ours.call(create_token, name="old", scopes=ours.token.scopes)
        with tenant(ours.org):
            token.membership = Membership.objects.get(role="viewer")
            token.save()

    def expect(self, statuses, who, client, method, route, ids=None):
        values = {"number": 1, "kind": "csv", "token": "unknown", "name": "policy", "key": "secret"}
        values |= self.our_ids | (ids or {})
        body = BODY | {"pack_id": values["pack_id"]}
        body |= next((more for end, more in MORE.items() if f"/{route}".endswith(f"/{end}")), {})
        if route.endswith("devices/move"):
            body |= {"devices": [values["device_id"]], "group": values["group"]}
        url = "/" + re.sub(r"<(\w+)>", lambda name: str(values[name[1]]), route)
        cache.clear()
        verbs = set()

        def note_verb(execute, sql, *rest):
            verbs.add(sql.split()[0])
            return execute(sql, *rest)

        with transaction.atomic():
            with connection.execute_wrapper(note_verb):
                status, text, location = self.send(client, method, url, body)
            if self.theirs.domain in text or str(self.theirs.org.id) in text:
                self.failures.append(f"{method} {route} as {who} shows another tenant's data")
            if verbs - READ_ONLY_SQL and rows_of(self.theirs) != self.their_rows:
                self.failures.append(f"{method} {route} as {who} changes another tenant's data")
            transaction.set_rollback(True)
        if location.startswith("/accounts/login/?next="):
            status = "sign in"
        if status not in statuses:
            self.failures.append(f"{method} {route} as {who}: {status}, not {statuses}")

    def send(self, client, method, url, data):
        if url.startswith(("/api/", "/device/")):
            query = "?as=csv" if url.endswith("/export") else ""
            body = {} if method == "GET" else {"data": data, "content_type": "application/json"}
            response = getattr(client, method.lower())(url + query, **body)
        elif method == "POST":
            response = client.post(url, data | {"expires_at": "never"})
        else:
            response = client.generic(method, url)
        text = response.getvalue().decode()
        return response.status_code, text, response.get("Location", "")

    def visit(self, route, method, who):
        ours, works = self.ours, (200, 201, 202, 204, 302)
        if route.startswith("device/"):
            secret = ours.key_secret if KEY in ROUTES[route].values() else ours.device_token
            entitled, viewer, turned_away = caller(secret), caller(self.viewer_secret), [401]
        elif route.startswith("api/"):
            entitled, viewer = caller(ours.token_secret), caller(self.viewer_secret)
            turned_away = [401]
        elif route.startswith("o/"):
            entitled, viewer, turned_away = ours.owner, ours.viewer, ["sign in"]
        else:
            # These may end the session.
            entitled, viewer = (signed_in(ours.members[role].user) for role in ("owner", "viewer"))
            turned_away = ["sign in"]

        if who is None:
            client = caller() if OPEN in ROUTES[route].values() else entitled
            self.expect([405], "one entitled", client, method, route)
        elif who == SIGNED:
            for name, client in (("nobody", caller()), ("a viewer", viewer)):
                self.expect([400, 401], name, client, method, route)
        elif who in (OPEN, LINK):
            for name, client in (("nobody", caller()), ("a viewer", viewer)):
                self.expect(works if who == OPEN else [404], name, client, method, route)
        else:
            self.expect(works, "one entitled", entitled, method, route)
            self.expect(turned_away, "nobody", caller(), method, route)
            for_viewer = {ACCOUNT: works, VIEWER: works, ADMIN: [403]}.get(who, [401])
            self.expect(for_viewer, "a viewer", viewer, method, route)
            for name, client in self.wrong_credentials(route, who):
                self.expect(turned_away, name, client, method, route)
            for name in self.their_ids:
                if f"<{name}>" in route:
                    ids = {name: self.their_ids[name]}
                    self.expect([404], f"an outsider to {name}", entitled, method, route, ids)
            if "<org>" in route:
                self.expect([404], "an outsider", entitled, method, route, self.their_ids)

    def wrong_credentials(self, route, who):
        """Each kind of credential opens its own door alone."""
        is_api = route.startswith("api/")
        if who != KEY:
            yield "an enrollment key", caller(self.ours.key_secret)
        if who != DEVICE:
            yield "a device", caller(self.ours.device_token)
        if not is_api:
            yield "an API token", caller(self.ours.token_secret)
        if is_api or who in (KEY, DEVICE):
            yield "a browser session", self.ours.owner


def test_every_route_keeps_out_strangers_viewers_and_other_tenants(ours, theirs):
    assert sorted(routes_in(get_resolver().url_patterns)) == sorted(ROUTES)

    walk = Walk(ours.fill(), theirs)
    for route, access in ROUTES.items():
        for method in METHODS:
            walk.visit(route, method, access.get(method))

    assert not walk.failures, "\n".join(walk.failures)
