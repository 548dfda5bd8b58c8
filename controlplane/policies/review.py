"""What an admin should know of a text before it is published."""

from dataclasses import dataclass
from typing import Any

from agent_client.engine import policy as engine
from agent_client.engine.compare import Change, compare
from agent_client.engine.policy_tests import Outcome
from controlplane.orgs.access import Actor, Scope
from controlplane.policies import layers, trials
from controlplane.policies.draft_edits import read_source
from controlplane.policies.drafts import clean_source
from controlplane.policies.models import Policy, PolicyVersion
from controlplane.policies.versions import diff

# Longer than the editor's, since running out of it refuses the publish.
TEST_SECONDS = 20.0
_NAMED_FAILURES = 200


class FailedTests(engine.PolicyError):
    """Each problem is one of the policy's own `tests`."""


@dataclass(frozen=True)
class Review:
    # The version that it is compared with, and that publishing would build on.
    base_version: int
    diff: str
    changes: list[Change]
    # Rules that can never match, mostly.
    warnings: list[engine.Problem]
    tests: tuple[Outcome, ...]
    needs_approval: bool

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.tests if not outcome.passed]

    @property
    def passed(self) -> bool:
        return not self.failures


def review(
    *, actor: Actor, policy: Policy, source: str | None = None, base: PolicyVersion | None = None
) -> Review:
    """By default, of the draft against the latest version. Raises `PolicyError`."""
    actor.require(Scope.POLICIES_READ)
    source = policy.draft.source if source is None else clean_source(source)
    loaded, old = read_source(source), base or policy.latest
    return Review(
        base_version=old.number,
        diff=diff(old.source, source, old_name=str(old), new_name=f"{policy.slug} draft"),
        changes=compare(read_source(old.source), loaded, is_base=policy.is_baseline),
        warnings=layers.warnings_of(policy, loaded),
        tests=_run_tests(policy, loaded),
        needs_approval=actor.org.requires_approval and policy.lacks(source),
    )


def compile_tested(policy: Policy, source: str) -> dict[str, Any]:
    """`source`, as a bundle holds it. Raises `PolicyError`, or `FailedTests`."""
    loaded = read_source(source)
    if failed := [outcome for outcome in _run_tests(policy, loaded) if not outcome.passed]:
        raise FailedTests(map(trials.failure_of, failed[:_NAMED_FAILURES]))
    return loaded.to_data()


def _run_tests(policy: Policy, loaded: engine.Policy) -> tuple[Outcome, ...]:
    return trials.run_policy_tests(loaded, below=layers.below(policy), seconds=TEST_SECONDS)
