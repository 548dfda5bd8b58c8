"""Replay through the API, on events that the engine and the client's own code wrote."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from agent_client.engine.layer import Layer
from agent_client.engine.policy import load_policy
from agent_client.engine.replay import compare
from audit_ingest.replay import job, judging
from audit_ingest.replay.models import Replay
from audit_ingest.replay.tasks import catch_up_replays, run_replay
from audit_ingest.store import replayed
from controlplane.orgs.access import Scope
from controlplane.policies.models import Policy
from tests.audit_ingest.test_rollups import worker  # noqa: F401
from tests.support.replay import SECRET, event_of, laptop, shell, tool
from tests.support.server import Chain, at_once, deny, moment

pytestmark = pytest.mark.django_db(transaction=True)

CURL, LS = shell("curl https://example.com"), shell("ls")
LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture(autouse=True)
def no_thread_outlives_its_test(transactional_db):
    yield
    for thread in list(job._threads.values()):
        thread.join()


def record(machine, *calls, **fields):
    layers, chain = [Layer("organisation", load_policy(deny("nothing")))], Chain()
    fields.setdefault("bundle_digest", machine.assignment().bundle_digest)
    machine.upload(*(chain.line(**event_of(layers, call, laptop()) | fields) for call in calls))


def finished(org, replay_id):
    deadline = time.monotonic() + 60
    while (found := org.api.get(f"replays/{replay_id}").json())["state"] in ("queued", "running"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def replay(org, source, slug="default", **terms):
    response = org.api.post(f"policies/{slug}/replays", {"source": source, **terms})
    assert response.status_code == 202, response.content
    return finished(org, response.json()["id"])


def by_rule(changes):
    return {
        (change["change"], rule["rule"]): (rule["calls"], rule["people"], rule["devices"])
        for change in changes
        for rule in change["rules"]
    }


def stored(org, **fields):
    """A replay for which no message was sent."""
    fields = {"source": deny("curl"), "days": 7, "base_version": 1, **fields}
    with org.inside():
        return Replay.objects.create(policy=Policy.objects.get(), **fields)


def reloaded(org, replay):
    with org.inside():
        return Replay.objects.get(id=replay.id)


def test_it_counts_calls_and_people_by_rule_with_examples(acme, globex, machine):
    record(globex.enroll(), CURL)
    record(machine, CURL, CURL, LS, shell("npm test"), user="ann", ts=moment(hours=-2))
    record(acme.enroll(), shell("curl example.org"), shell(f"echo {SECRET}"), user="bo")
    source = deny("curl").replace("rules:\n", "rules:\n  - {id: ask-npm, ask: 'Bash:npm'}\n")
    found = replay(acme, source)
    assert (found["state"], found["progress"]) == ("done", 100)
    assert found["summary"] == (
        "Would newly deny 3 calls by 2 people, and ask about 1 call by 1 person. "
        "1 of 6 calls is undecidable."
    )
    result = found["result"]
    assert (result["calls"], result["distinct"], result["unchanged"]) == (6, 5, 1)
    assert by_rule(result["changes"]) == {
        ("denied", "no-curl"): (3, 2, 2),
        ("asked", "ask-npm"): (1, 1, 1),
    }
    assert [(gap["cause"], gap["calls"]) for gap in result["undecidable"]] == [("redacted", 1)]
    examples = result["changes"][0]["rules"][0]["examples"]
    assert [each["user"] for each in examples] == ["bo", "ann"]
    for example in examples:
        event = acme.api.get(f"audit/events/{example['event_id']}").json()
        assert (event["subject"], event["user"]) == (example["subject"], example["user"])


def test_only_calls_in_the_period_count(acme, machine):
    record(machine, CURL, ts=moment(days=-3))
    record(machine, CURL)
    for kind in ("result", "output", "system"):
        record(machine, CURL, kind=kind)
    assert [replay(acme, deny("curl"), days=n)["result"]["calls"] for n in (1, 4)] == [1, 2]


def test_each_distinct_call_is_read_once_across_pieces(acme, machine, monkeypatch):
    monkeypatch.setattr(replayed, "PIECE_ROWS", 4)
    read, read_views = [], compare.read_views
    monkeypatch.setattr(compare, "read_views", lambda *a: read.append(a[0]) or read_views(*a))
    # Pieces end among events of one instant.
    record(machine, *[CURL, LS] * 5, ts=moment(hours=-1))
    record(acme.enroll(), *[CURL, LS] * 3, bundle_digest="")
    result = replay(acme, deny("curl"))["result"]
    assert by_rule(result["changes"]) == {("denied", "no-curl"): (8, 1, 2)}
    assert (result["calls"], len(read)) == (16, 2)


def test_a_device_is_judged_by_its_baseline_and_its_group(acme, machine):
    assert acme.api.post("groups", {"slug": "ci", "name": "CI"}).status_code == 201
    acme.api.publish(deny("curl"), "ci")
    runner = acme.enroll()
    assert runner.id == acme.api.send("PATCH", f"devices/{runner.id}", {"group": "ci"}).json()["id"]
    record(machine, CURL, LS)
    record(runner, CURL, LS)
    baseline = replay(acme, deny("curl"))["result"]
    assert (baseline["calls"], by_rule(baseline["changes"])) == (
        4,
        {("denied", "no-curl"): (1, 1, 1)},
    )
    group = replay(acme, deny("ls"), "ci")["result"]
    assert group["calls"] == 2
    assert set(by_rule(group["changes"])) == {("denied", "no-ls"), ("allowed", "no-curl")}


def test_findings_under_the_bundle_of_the_time_decide_a_detector(acme, machine):
    record(machine, *(tool("Write", file_path="a", content=text) for text in (SECRET, "Hello")))
    result = replay(acme, deny("nothing") + "detectors: {secret: block}\n")["result"]
    assert [change["calls"] for change in result["changes"]] == [1]
    assert (result["unchanged"], result["undecidable"]) == (1, [])


@pytest.mark.parametrize(
    "excuse",
    [
        {"exceptions": ["0" * 32]},
        {"monitored": "warn", "reason": "Careful. Not enforced, during a pause."},
    ],
)
def test_an_excused_call_does_not_prove_that_a_rule_missed_it(acme, machine, excuse):
    source = "rules:\n  - {deny: file_write, when: {content: '*TODO*'}}\n  - allow: '*'\n"
    acme.api.publish(source)
    record(machine, tool("Write", file_path="a", content="Hello"))
    record(machine, tool("Write", file_path="b", content="TODO"), **excuse)
    result = replay(acme, deny("nothing"))["result"]
    assert result["unchanged"] == 1
    assert [gap["examples"][0]["subject"] for gap in result["undecidable"]] == ["b"]


def test_monitor_mode_is_reported_apart(acme, machine):
    record(machine, CURL, LS)
    found = replay(acme, deny("curl") + "settings: {mode: monitor}\n")
    assert found["summary"] == "Would change nothing in 2 calls."
    assert by_rule(found["result"]["monitored"]) == {("denied", "no-curl"): (1, 1, 1)}


def test_a_malformed_event_is_undecidable(acme, machine, chain):
    machine.upload(chain.line(subject=["curl"]), chain.line(tool="", user="a\0b"))
    (gap,) = replay(acme, deny("curl"))["result"]["undecidable"]
    assert (gap["cause"], gap["calls"]) == ("unreadable", 2)


def test_the_draft_is_the_default_and_the_start_is_logged(acme, machine):
    record(machine, CURL)
    acme.api.draft().write(deny("curl"))
    started = acme.api.post("policies/default/replays", {}).json()
    assert (started["state"], started["result"], started["days"]) == ("queued", None, 7)
    assert finished(acme, started["id"])["summary"] == "Would newly deny 1 call by 1 person."
    (entry,) = (each for each in acme.api.list("admin-log") if each["action"] == "replay.start")
    assert entry["after"]["days"] == 7


def test_no_calls_is_said_plainly(acme):
    assert "recorded no calls" in replay(acme, deny("curl"))["summary"]


@pytest.mark.parametrize(
    "body", [{"days": 0}, {"days": 91}, {"days": "x"}, {"source": "rules: ["}, {"source": "a\0"}]
)
def test_bad_input_is_refused(acme, body):
    assert acme.api.post("policies/default/replays", body).status_code == 400
    with acme.inside():
        assert not Replay.objects.exists()


def test_it_needs_both_read_scopes_and_its_own_organisation(acme, globex):
    path = f"replays/{replay(acme, deny('curl'))['id']}"
    assert globex.api.get(path).status_code == 404
    for scope in (Scope.AUDIT_READ, Scope.POLICIES_READ):
        api = acme.api_for(acme.owner, [scope])
        assert api.get(path).status_code == 403
        assert api.post("policies/default/replays", {}).status_code == 403


def test_equal_replays_are_joined_and_others_are_limited(acme):
    def start(days):
        return acme.api.post("policies/default/replays", {"days": days})

    with job._turn:
        first, again = at_once(lambda: start(1), lambda: start(1))
        assert first.json()["id"] == again.json()["id"]
        assert [start(days).status_code for days in (2, 3, 4)] == [202, 202, 409]
    assert finished(acme, first.json()["id"])["state"] == "done"


def test_repeated_messages_run_it_once(acme, machine):
    record(machine, CURL)
    waiting = stored(acme)
    assert at_once(*[lambda: run_replay(str(acme.org.id), str(waiting.id))] * 3) == [None] * 3
    done = reloaded(acme, waiting)
    assert (done.state, done.attempt, done.result["calls"], done.source) == ("done", 1, 1, "")


def test_an_organisation_holds_one_celery_process_at_a_time(acme, globex, settings, monkeypatch):
    settings.REDIS_URL, messages = "redis://unused", []
    monkeypatch.setattr(job.jobs, "after_commit", lambda name, *args: messages.append(args))
    first, second, theirs = stored(acme, state="running"), stored(acme), stored(globex)
    job.run(acme.org, second.id), job.run(globex.org, theirs.id)
    assert (reloaded(acme, second).state, reloaded(globex, theirs).state) == ("queued", "done")

    job._Attempt(acme.org, first).end("done")
    (message,) = messages
    run_replay(*message)
    assert reloaded(acme, second).state == "done"


def test_progress_rises_and_a_superseded_worker_writes_nothing(acme, machine, monkeypatch):
    record(machine, *(shell(f"ls {n}") for n in range(6)))
    waiting, seen, decode = stored(acme), [], judging.decode

    def on_call(call):
        seen.append(reloaded(acme, waiting).progress)
        with acme.inside():
            Replay.objects.update(attempt=2 if len(seen) == 4 else 1)
        return decode(call)

    monkeypatch.setattr(job, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(judging, "decode", on_call)
    job.run(acme.org, waiting.id)
    assert seen == sorted(set(seen))
    assert len(seen) == 4
    assert reloaded(acme, waiting).state == "running"


def test_without_redis_reading_takes_up_what_a_restart_left(acme, machine):
    record(machine, CURL)
    alive = stored(acme, state="running", attempt=1)
    dead = stored(acme, state="running", attempt=1, alive_at=LONG_AGO)
    assert finished(acme, dead.id)["result"]["calls"] == 1
    assert reloaded(acme, alive).attempt == 1


def test_one_that_keeps_killing_its_worker_fails(acme):
    dead = stored(acme, state="running", attempt=job.ATTEMPTS, alive_at=LONG_AGO)
    assert "stopped 3 times" in finished(acme, dead.id)["error"]


def test_a_failure_ends_it_with_a_message(acme):
    found = finished(acme, stored(acme, source="rules: [").id)
    assert (found["state"], found["summary"]) == ("failed", "")
    assert "PolicyError" in found["error"]


def test_old_replays_are_dropped(acme):
    stored(acme, state="done", created_at=timezone.now() - timedelta(days=8))
    recent = stored(acme, state="done")
    catch_up_replays()
    with acme.inside():
        assert list(Replay.objects.all()) == [recent]


@pytest.mark.usefixtures("worker")
def test_a_real_worker_runs_it_and_takes_up_lost_ones(acme, machine):
    record(machine, CURL, LS)
    assert replay(acme, deny("curl"))["summary"] == "Would newly deny 1 call by 1 person."
    lost = [stored(acme), stored(acme, state="running", attempt=1, alive_at=LONG_AGO)]
    catch_up_replays()
    assert [finished(acme, each.id)["result"]["calls"] for each in lost] == [2, 2]
