"""Where a policy stands among a device's layers."""

from agent_client.engine import policy as engine
from agent_client.engine.layer import ORGANISATION_LAYER, Layer
from agent_client.engine.policy.loading import NO_RULES
from controlplane.policies.draft_edits import read_source
from controlplane.policies.models import DEFAULT_SLUG, Policy


def below(policy: Policy) -> list[Layer]:
    """A group's policy is tried over the organisation's default baseline."""
    if policy.is_baseline:
        return []
    baseline = Policy.objects.select_related("current_version").get(slug=DEFAULT_SLUG)
    return [Layer(ORGANISATION_LAYER, read_source(baseline.published.source))]


def stack(policy: Policy, loaded: engine.Policy) -> list[Layer]:
    """The layers for trying `loaded` as the text of `policy`."""
    return [*below(policy), Layer(policy.layer, loaded)]


def warnings_of(policy: Policy, loaded: engine.Policy) -> list[engine.Problem]:
    if policy.is_baseline:
        return list(loaded.warnings)
    kept = [warning for warning in loaded.warnings if warning.message != NO_RULES]
    if loaded.settings.audit_capture is engine.AuditCapture.KEYS:
        message = "`audit_capture` has no effect in a group's policy. Set it in the baseline."
        kept.insert(0, engine.Problem(1, 1, message))
    return kept
