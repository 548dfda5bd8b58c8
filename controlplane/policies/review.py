"""What an admin should know of a text before it is published."""

from typing import Any

from agent_client.engine import policy as engine
from agent_client.engine.policy_tests import Outcome
from controlplane.policies import layers, trials
from controlplane.policies.draft_edits import read_source
from controlplane.policies.models import Policy

# Longer than the editor's, since running out of it refuses the publish.
TEST_SECONDS = 20.0
_NAMED_FAILURES = 200


class FailedTests(engine.PolicyError):
    """Each problem is one of the policy's own `tests`."""


def compile_tested(policy: Policy, source: str) -> dict[str, Any]:
    """`source`, as a bundle holds it. Raises `PolicyError`, or `FailedTests`."""
    loaded = read_source(source)
    if failed := [outcome for outcome in _run_tests(policy, loaded) if not outcome.passed]:
        raise FailedTests(map(trials.failure_of, failed[:_NAMED_FAILURES]))
    return loaded.to_data()


def _run_tests(policy: Policy, loaded: engine.Policy) -> tuple[Outcome, ...]:
    return trials.run_policy_tests(loaded, below=layers.below(policy), seconds=TEST_SECONDS)
