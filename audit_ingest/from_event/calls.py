"""The call that an event records, as far as a rule or a test can rely on it."""

from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError

from agent_client.engine.call import PROMPT_TOOL
from agent_client.engine.decide import Examination
from agent_client.engine.decision import Effect
from agent_client.engine.layer import GROUP_LAYER, Layer
from agent_client.engine.replay.model import Gap, RecordedCall
from agent_client.engine.replay.reading import UNRECORDED, View, damage, machine_of, read_views
from agent_client.engine.verdict import Verdict
from audit_ingest.models import DECISIONS, NOT_CALLS, Event, Flag
from bundles.models import Bundle
from controlplane.policies import trials
from controlplane.policies.draft_edits import read_source
from controlplane.policies.models import Policy

_LACKS = {
    Gap.KEYS_ONLY: "The event has no command, path or URL, as under `audit_capture: keys`.",
    Gap.REDACTED: "Part of this call was redacted on the device, so its real text is not known.",
    Gap.CUT: "This call was too long for its event, which holds only its start.",
    Gap.CONTENTS: "This command carries a file's contents, which no event records.",
    Gap.ARGUMENTS: "The event does not record this tool's arguments.",
    Gap.PROMPT: "A prompt's text is never recorded.",
    Gap.PATHS: "The event does not show where each of this call's paths starts and ends.",
    Gap.WORKDIR: "The event does not record the folder that this command ran in.",
    Gap.MACHINE: "This call depends on the user's home folder, which the event does not show.",
    Gap.GIT: "This call depends on the state of a git repository, which no event records.",
}


def lacking(gap: Gap | None) -> ValidationError:
    cause = _LACKS.get(gap or Gap.UNREADABLE, "The call cannot be rebuilt from this event.")
    return ValidationError(f"{cause} Write what you need in the policy's editor.")


@dataclass(frozen=True)
class Rebuilt:
    event: Event
    # The real call is one of these. They have one subject, so whatever is added must fit them all.
    views: list[View]

    @property
    def view(self) -> View:
        return self.views[0]

    @property
    def effect(self) -> Effect:
        """What the rules said, before monitor mode or the agent's limits had their say."""
        event = self.event
        said = "ask" if event.escalated_from == "ask" else event.monitored or event.decision
        return Effect(said if said in DECISIONS else event.decision)

    def verdicts(self, layers: list[Layer], position: int, *, enforced: bool) -> list[Verdict]:
        """Of one layer. Without `enforced`, what is in monitor mode counts too."""
        return [
            verdict
            for view in self.views
            for verdict in Examination(layers, view.call, view.context).layer_verdicts(
                position, enforced=enforced
            )
        ]

    def from_home(self, path: str) -> str:
        """A spelling that suits every user's machine."""
        home = self.view.context.user_home
        return "~" + path[len(home) :] if f"{path}/".startswith(f"{home}/") else path

    def require_recorded(self, data: object) -> None:
        if UNRECORDED in repr(data):
            raise lacking(Gap.CONTENTS if self.view.has_contents else self.view.haze)

    def require_same_verdict(self) -> None:
        """Refuses if the device's policy objected to something that the event does not hold."""
        event, layers = self.event, _layers_then(self.event)
        names = [layer.name for layer in layers]
        if self.effect is Effect.ALLOW or event.layer not in names:
            return
        position = names.index(event.layer)
        found = (self.verdicts(layers, position, enforced=each) for each in (True, False))
        if not any(verdict.rule_id == event.policy_id for each in found for verdict in each):
            raise ValidationError(
                f"`{event.policy_id}` matched something that the event does not record, such as "
                "a file's contents, another argument or the git branch. Write what you need in "
                "the policy's editor."
            )


def is_tool_call(event: Event) -> bool:
    is_call = event.kind not in (*NOT_CALLS, PROMPT_TOOL) and event.decision in DECISIONS
    return is_call and event.flag != Flag.INVALID and bool(event.tool)


def rebuild(event: Event) -> Rebuilt:
    if not is_tool_call(event):
        raise lacking(Gap.PROMPT if event.kind == PROMPT_TOOL else Gap.UNREADABLE)
    if gap := damage(event.tool) or damage(event.host_tool):
        raise lacking(gap)
    recorded = RecordedCall(
        subject=event.subject,
        cwd=event.cwd,
        host_tool=event.host_tool,
        tool=event.tool,
        method=event.method,
        agent=event.agent,
        args_keys=tuple(event.args_keys),
        # So that an ask stays an ask, and a mask a mask, whatever this agent could do.
        coverage=("ask", "mask"),
    )
    machine = machine_of(event.device.os, event.user, event.cwd)
    guessed = "win32" if event.cwd[1:2] == ":" else "linux"
    machine = machine._replace(platform=machine.platform or guessed)
    views = read_views(recorded, machine, trials.deadline())
    for view in views:
        if view.blind or view.request.subject != views[0].request.subject:
            raise lacking(view.blind or view.rival)
    return Rebuilt(event, views)


def with_more_time(call: Rebuilt) -> Rebuilt:
    """For after reading a draft or waiting for its lock, neither of which is the call's doing."""
    context = replace(call.view.context, deadline=trials.deadline())
    return replace(call, views=[replace(view, context=context) for view in call.views])


def policy_for(event: Event) -> Policy:
    """The group's policy if that decided, and else the device's baseline."""
    bundle, device = _bundle_of(event), event.device
    if event.layer == GROUP_LAYER and bundle and bundle.group_version:
        return bundle.group_version.policy
    return device.group.policy if event.layer == GROUP_LAYER and device.group else device.policy


def _bundle_of(event: Event) -> Bundle | None:
    return Bundle.objects.defer("envelope").filter(digest=event.bundle_digest).first()


def _layers_then(event: Event) -> list[Layer]:
    bundle = _bundle_of(event)
    versions = filter(None, (bundle.version, bundle.group_version)) if bundle else ()
    return [Layer(version.policy.layer, read_source(version.source)) for version in versions]
