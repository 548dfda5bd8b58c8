"""What the dashboard's forms and playground do to a draft, through the same services."""

from collections.abc import Callable

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agent_client.engine import policy as engine
from agent_client.engine.layer import Layer
from controlplane.api.schema import lists
from controlplane.api.views import AdminView, SerializerClass
from controlplane.orgs.access import Scope
from controlplane.policies import authoring_serializers as shapes
from controlplane.policies import (
    dlp_edits,
    draft_edits,
    layers,
    monitor_edits,
    pack_catalogue,
    pack_edits,
    trials,
)
from controlplane.policies.api_views import PolicyView
from controlplane.policies.detector_catalogue import list_detectors
from controlplane.policies.models import Draft, Policy
from controlplane.policies.serializers import DraftSerializer
from controlplane.policies.versions import list_policies


class DraftView(PolicyView):
    def loaded(self, slug: str) -> engine.Policy:
        policy = list_policies(actor=self.actor).get(slug=slug)
        return draft_edits.read_source(policy.draft.source)

    def below(self, slug: str) -> list[Layer]:
        return layers.below(Policy.objects.get(slug=slug))

    def edit(self, slug: str, service: Callable[..., Draft], body: SerializerClass) -> Response:
        draft = service(actor=self.actor, policy=Policy.objects.get(slug=slug), **self.body(body))
        return Response(DraftSerializer(draft).data)


class TrialView(DraftView):
    # These are POSTs, but change nothing.
    writes = Scope.POLICIES_READ


class Rules(DraftView):
    @extend_schema(request=shapes.NewRuleSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return self.edit(slug, draft_edits.add_rule, shapes.NewRuleSerializer)


class RuleRemoval(DraftView):
    @extend_schema(request=shapes.RuleRemovalSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return self.edit(slug, draft_edits.remove_rule, shapes.RuleRemovalSerializer)


class Monitor(DraftView):
    @extend_schema(request=shapes.MonitorSwitchesSerializer, responses=DraftSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Put things in monitor mode with true, and enforce them with false."""
        return self.edit(slug, monitor_edits.set_monitored, shapes.MonitorSwitchesSerializer)


class Packs(DraftView):
    @lists(shapes.PackSerializer, parameters=[shapes.PackQuery])
    def get(self, request: Request, slug: str) -> Response:
        packs = pack_catalogue.list_packs(self.loaded(slug), **self.query(shapes.PackQuery))
        return self.results(packs, shapes.PackSerializer, cursor=None)

    @extend_schema(request=shapes.PackSwitchesSerializer, responses=DraftSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Switch packs and categories, and set actions."""
        return self.edit(slug, pack_edits.set_packs, shapes.PackSwitchesSerializer)


class PackDetail(DraftView):
    @extend_schema(responses=shapes.PackDetailSerializer)
    def get(self, request: Request, slug: str, pack_id: str) -> Response:
        if not (listed := pack_catalogue.find_pack(self.loaded(slug), pack_id)):
            raise Http404
        return Response(shapes.PackDetailSerializer(listed).data)


class CustomPacks(DraftView):
    @extend_schema(request=shapes.CustomPackSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Add a pack, or replace the one with its id. Its examples must pass."""
        return self.edit(slug, pack_edits.put_custom_pack, shapes.CustomPackSerializer)


class CustomPackRemoval(DraftView):
    @extend_schema(request=shapes.PackRemovalSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return self.edit(slug, pack_edits.remove_custom_pack, shapes.PackRemovalSerializer)


class PackCheck(AdminView):
    writes = Scope.POLICIES_READ

    @extend_schema(request=shapes.PackTextSerializer, responses=shapes.PackCheckSerializer)
    def post(self, request: Request) -> Response:
        """Validate a pack and run its examples."""
        problems: tuple[engine.Problem, ...] = ()
        try:
            pack_edits.read_custom_pack(**self.body(shapes.PackTextSerializer))
        except pack_edits.BadPack as error:
            problems = error.problems
        result = {"valid": not problems, "problems": problems}
        return Response(shapes.PackCheckSerializer(result).data)


class Detectors(DraftView):
    @lists(shapes.DetectorSerializer, parameters=[])
    def get(self, request: Request, slug: str) -> Response:
        settings = list_detectors(self.loaded(slug)).values()
        return self.results(settings, shapes.DetectorSerializer, cursor=None)

    @extend_schema(request=shapes.DetectorChangesSerializer, responses=DraftSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        return self.edit(slug, dlp_edits.set_detectors, shapes.DetectorChangesSerializer)


class DlpRules(DraftView):
    @extend_schema(request=shapes.NewDlpRuleSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return self.edit(slug, dlp_edits.add_dlp_rule, shapes.NewDlpRuleSerializer)

    @extend_schema(request=shapes.DlpRuleChangeSerializer, responses=DraftSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        return self.edit(slug, dlp_edits.change_dlp_rule, shapes.DlpRuleChangeSerializer)


class DlpRuleRemoval(DraftView):
    @extend_schema(request=shapes.RuleRemovalSerializer, responses=DraftSerializer)
    def post(self, request: Request, slug: str) -> Response:
        return self.edit(slug, dlp_edits.remove_dlp_rule, shapes.RuleRemovalSerializer)


class Tests(DraftView):
    @lists(shapes.OutcomeSerializer, parameters=[])
    def get(self, request: Request, slug: str) -> Response:
        """Run the draft's `tests`."""
        outcomes = trials.run_policy_tests(self.loaded(slug), below=self.below(slug))
        return self.results(outcomes, shapes.OutcomeSerializer, cursor=None)


class Try(TrialView):
    @extend_schema(request=shapes.CallSerializer, responses=shapes.TrialSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Decide a call by the draft. Nothing is run, stored or logged."""
        call = self.body(shapes.CallSerializer)
        trial = trials.try_call(self.loaded(slug), below=self.below(slug), **call)
        return Response(shapes.TrialSerializer(trial).data)


class Preview(TrialView):
    @extend_schema(request=shapes.SampleSerializer, responses=shapes.PreviewSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Find and mask sensitive data in a text. Nothing is stored or logged."""
        preview = trials.preview_text(self.loaded(slug), **self.body(shapes.SampleSerializer))
        return Response(shapes.PreviewSerializer(preview).data)
