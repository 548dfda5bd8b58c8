"""Previews and saves what an event adds to a draft."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from agent_client.engine import policy as engine
from agent_client.engine.errors import LimitExceeded, OutOfTime, UnreadableCall
from agent_client.engine.shell.model import AnalysisError
from agent_client.yaml_edit.document import NotEditable
from audit_ingest.from_event import calls
from audit_ingest.from_event.cases import with_test
from audit_ingest.from_event.rules import Edit, with_rule
from audit_ingest.models import Event
from controlplane.orgs import admin_log
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import drafts, layers, trials
from controlplane.policies.draft_edits import problems_without_lines, read_source
from controlplane.policies.models import Draft, Policy
from controlplane.policies.versions import diff

RULE, TEST = "rule", "test"


@dataclass(frozen=True)
class Addition:
    policy: Policy
    # The draft's, once it is saved. In a preview, the one that it builds on.
    revision: int
    source: str
    diff: str
    summary: str
    cautions: list[str]


def read_call(*, actor: Actor, event: Event) -> calls.Rebuilt:
    """Raises `ValidationError` if the event lacks what any rule or test would need."""
    # The draft will show the event's text.
    actor.require(Scope.AUDIT_READ)
    actor.require(Scope.POLICIES_WRITE)
    with _refusals():
        return calls.rebuild(event)


def preview(
    *, actor: Actor, event: Event, kind: str, policy: Policy | None = None, **choices: Any
) -> Addition:
    """`choices` are those of `with_rule`, or for the kind TEST of `with_test`."""
    call = read_call(actor=actor, event=event)
    policy = policy or calls.policy_for(event)
    return _work_out(call, kind, policy, Draft.objects.get(policy=policy), choices)


@transaction.atomic
def add(
    *,
    actor: Actor,
    event: Event,
    kind: str,
    policy: Policy | None = None,
    revision: int | None = None,
    **choices: Any,
) -> Addition:
    """Without a `revision` it builds on the draft as it is, under its lock."""
    call = read_call(actor=actor, event=event)
    policy = policy or calls.policy_for(event)
    draft = drafts.lock_draft(policy, revision=revision)
    addition = _work_out(call, kind, policy, draft, choices)
    saved = drafts.save_draft(
        actor=actor, policy=policy, source=addition.source, revision=draft.revision
    )
    after = {"event": str(event.id), "revision": saved.revision, "result": addition.summary}
    admin_log.record(actor, f"policy.{kind}_from_event", policy, after=after)
    return replace(addition, revision=saved.revision)


def _work_out(
    call: calls.Rebuilt, kind: str, policy: Policy, draft: Draft, choices: dict[str, Any]
) -> Addition:
    try:
        before = read_source(draft.source)
    except engine.PolicyError as error:
        raise ValidationError("This policy's draft has errors. Mend them first.") from error
    make = with_rule if kind == RULE else with_test
    with _refusals():
        edit: Edit = make(calls.with_more_time(call), policy, draft.source, **choices)
    cautions = list(edit.cautions)
    if kind == RULE:
        cautions += _broken_tests(policy, before, read_source(edit.source))
    change = diff(draft.source, edit.source, old_name="before", new_name="after")
    return Addition(policy, draft.revision, edit.source, change, edit.summary, cautions)


def _broken_tests(policy: Policy, before: engine.Policy, after: engine.Policy) -> Iterator[str]:
    below = layers.below(policy)
    runs = (trials.run_policy_tests(loaded, below=below) for loaded in (before, after))
    for old, new in zip(*runs, strict=True):
        if old.passed and not new.passed:
            yield f"The test on line {new.line} now fails, and will refuse the publish."


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        with problems_without_lines():
            yield
    except NotEditable as error:
        raise ValidationError(f"{error} Make this change in the editor.") from error
    except (OutOfTime, LimitExceeded, UnreadableCall, AnalysisError, RecursionError) as error:
        raise ValidationError(
            "The engine could not judge this call: it is too deeply nested, or a pattern in the "
            "policy is too slow."
        ) from error
