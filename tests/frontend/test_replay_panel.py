import pytest

from audit_ingest.intake import ingest
from audit_ingest.models import Event
from audit_ingest.replay import job
from audit_ingest.replay.models import Replay
from audit_ingest.replay.replays import digest_of
from bundles import approvals
from controlplane.orgs.models import Organisation
from controlplane.policies.drafts import save_draft
from tests.frontend.world import NO_CURL
from tests.support.replay import SECRET, event_of, laptop, layers_of, shell, with_rules
from tests.support.server import Chain, deny

LIVE = {"HX-Request": "true"}


def write(ours, source):
    policy = ours.policy()
    ours.call(save_draft, policy=policy, source=source, revision=policy.draft.revision)


def record(ours, *lines):
    device, chain, layers = ours.enroll(), Chain(), layers_of(with_rules())
    events = [chain.line(**event_of(layers, shell(line), laptop())) for line in lines]
    with ours.inside():
        ingest(device=device, lines=events)


def start(ours, source=NO_CURL, days=7, **options):
    form = {"digest": digest_of(source), "days": days}
    return ours.viewer.post(ours.url("policy-replays", "default"), form, **options)


def test_the_panel_polls_and_then_keeps_its_result_until_the_text_changes(ours):
    record(ours, "curl '<b>\u202e'", f"echo {SECRET}")
    write(ours, NO_CURL)
    review = ours.url("policy-review", "default")
    assert digest_of(NO_CURL) in ours.viewer.get(review).text
    assert "hx-trigger" in start(ours, headers=LIVE).text
    replay = ours.get(Replay)
    job.run(ours.org, replay.id)

    fragment = ours.viewer.get(ours.url("policy-replay", "default", replay.id), headers=LIVE).text
    assert "hx-trigger" not in fragment
    for text in (fragment, ours.viewer.get(review).text):
        assert "Would newly deny 1 call by 1 person." in text
        assert "1 undecidable: Part of the call was redacted" in text
        assert ours.url("event", ours.get(Event, method="curl").id) in text
        assert "&lt;b&gt;" in text
        assert "\u202e" not in text
    write(ours, deny("wget"))
    assert "Would newly" not in ours.viewer.get(review).text


def test_it_works_without_scripts(ours):
    write(ours, NO_CURL)
    assert "Waiting to start." in start(ours, follow=True).text


def test_a_proposal_is_replayed_by_its_own_text(ours):
    Organisation.objects.filter(id=ours.org.id).update(requires_approval=True)
    ours.org.refresh_from_db()
    ours.call(approvals.submit, policy=ours.policy(), source=NO_CURL)
    write(ours, deny("wget"))
    start(ours)
    assert ours.get(Replay).source == NO_CURL


@pytest.mark.parametrize(
    ("draft", "shown", "days", "refusal"),
    [
        (NO_CURL, deny("wget"), 7, "The text has changed"),
        (NO_CURL, NO_CURL, 91, "Choose from 1 to 90 days."),
        (NO_CURL, NO_CURL, "x", "whole number"),
        ("rules: [", "rules: [", 7, "cannot be replayed"),
    ],
)
def test_a_refusal_is_shown(ours, draft, shown, days, refusal):
    write(ours, draft)
    assert refusal in start(ours, shown, days, headers=LIVE).text
    assert refusal in start(ours, shown, days, follow=True).text
    assert ours.all(Replay) == []


def test_another_organisation_cannot_read_it(ours, theirs):
    write(ours, NO_CURL)
    start(ours)
    url = theirs.url("policy-replay", "default", ours.get(Replay).id)
    assert theirs.owner.get(url).status_code == 404
