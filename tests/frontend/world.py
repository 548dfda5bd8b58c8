"""An organisation for tests, built through the real services."""

from django.test import Client
from django.urls import reverse

from agent_client.yaml_edit.document import Document
from agent_client.yaml_edit.writing import Verbatim
from audit_ingest import rollups
from audit_ingest.intake import ingest
from audit_ingest.models import Event
from audit_ingest.replay.replays import start_replay
from bundles import approvals
from bundles.groups import create_group
from bundles.models import Bundle, SigningKey
from bundles.publishing import create_policy, publish_policy
from controlplane.exceptions import denials, inbox
from controlplane.exceptions.models import Grant
from controlplane.fleet.enrollment import create_enrollment_key, enroll_device
from controlplane.fleet.heartbeat import record_heartbeat
from controlplane.orgs.access import Actor, Scope
from controlplane.orgs.invitations import invite
from controlplane.orgs.tokens import create_token
from controlplane.policies.models import Policy, Rollout
from tests.frontend.events import DENIAL, chain
from tests.support.server import BareOrg, custom_pack, deny, finding, gate

NO_CURL = deny("curl")
CALL = {"fingerprint": "ab" * 16, "id": "event-1"}


class Tenant(BareOrg):
    """`owner`, `admin` and `viewer` are signed-in clients."""

    def __init__(self, name, domain):
        super().__init__(name, domain)
        actors = {"owner": self.actor, **{role: self.member(role) for role in ("admin", "viewer")}}
        self.members = {role: actor.membership for role, actor in actors.items()}
        self.owner, self.admin, self.viewer = (signed_in(m.user) for m in self.members.values())

    def url(self, route, *args):
        return reverse(route, args=[self.org.slug, *args])

    def all(self, model, **lookups):
        with self.inside():
            return list(model.objects.filter(**lookups))

    def get(self, model, **lookups):
        (row,) = self.all(model, **lookups)
        return row

    def policy(self, slug="default"):
        with self.inside():
            return Policy.objects.select_related("draft", "current_version").get(slug=slug)

    def digest(self):
        return self.get(Bundle, version=self.policy().published).digest

    def publish(self, source=NO_CURL, slug="default", note=""):
        return self.call(publish_policy, policy=self.policy(slug), source=source, note=note)

    def enroll(self, name="build-01", **state):
        self.key, self.key_secret = self.call(create_enrollment_key, name=f"Key of {self.domain}")
        with self.inside():
            device, self.device_token = enroll_device(key=self.key, report={"name": name})
            record_heartbeat(device=device, report=state)
        return device

    def send(self, device, *events, raw=()):
        with self.inside():
            ingest(device=device, lines=[*chain(*events), *raw])
            rollups.fold_pending()

    def invite(self, email, role="viewer"):
        self.invitation, token = self.call(invite, email=email, role=role)
        return reverse("invitation", args=[token])

    def request_exception(self, device, why="A download", **denial):
        report = {"version": 1, "denial": DENIAL | CALL | denial, "reason": why}
        with self.inside():
            return inbox.file_from_device(wanted=denials.read_report(device, report))[0]

    def propose(self, source, slug="default"):
        """By the admin. A second approver stays required."""
        self.call(approvals.require_approval, required=True)
        with self.inside():
            admin = Actor.for_member(self.members["admin"])
            admin.org.refresh_from_db()
            return approvals.submit(actor=admin, policy=self.policy(slug), source=source)

    def fill(self):
        """One of everything, each labelled with this organisation's domain."""
        self.slug = f"{self.org.slug}-only"
        self.call(create_policy, slug=self.slug, name=self.domain)
        self.pack_id = f"{self.org.slug}.tool"
        source = Document(f"{NO_CURL}dlp_rules: [{{id: code, pattern: '{self.domain}'}}]\n")
        source.insert(["packs", "custom"], Verbatim(custom_pack(self.pack_id)))
        self.publish(source.source, slug=self.slug, note=self.domain)
        self.publish(f"# {self.domain}\n{NO_CURL}")
        self.rollout = self.get(Rollout, version=self.policy(self.slug).published)
        self.proposal = self.propose(f"# Proposed\n{source.source}", self.slug)
        self.call(approvals.require_approval, required=False)
        self.group = self.call(create_group, slug=f"{self.org.slug}-team", name=self.domain)
        self.signing_key = self.get(SigningKey, purpose="online")
        broken = gate(state="broken", reason=self.domain)
        self.device = self.enroll(f"build.{self.domain}", quarantine="q1", gates=[broken])
        call = {"subject": f"curl {self.domain}", "dlp_findings": [finding(self.domain)]}
        self.send(self.device, CALL | call)
        granted = self.request_exception(self.device, self.domain, fingerprint="cd" * 16)
        self.call(inbox.approve_request, request=granted, scope="device")
        self.grant = self.get(Grant)
        self.request = self.request_exception(self.device, self.domain, fingerprint="ef" * 16)
        self.event = self.get(Event)
        self.replay = self.call(start_replay, policy=self.policy(self.slug))
        self.invite(f"invited@{self.domain}")
        self.token, self.token_secret = self.call(
            create_token, name=self.domain, scopes=Scope.values
        )
        return self


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def secret_in(response, element_id):
    return response.text.split(f'<code id="{element_id}">')[1].split("</code>")[0]
