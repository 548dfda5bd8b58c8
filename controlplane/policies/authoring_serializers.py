"""What the API takes and gives for edits to a draft, the catalogues and trials."""

from typing import Any

from rest_framework import serializers

from agent_client.engine.packs.model import Action
from agent_client.hosts import HOSTS
from controlplane.policies.detector_catalogue import ACTIONS
from controlplane.policies.draft_edits import POSITIONS
from controlplane.policies.serializers import ProblemSerializer, RestoreSerializer
from controlplane.policies.trials import PLATFORMS

_Plain = serializers.Serializer[Any]


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class RevisionSerializer(RestoreSerializer):
    pass


class NewRuleSerializer(RevisionSerializer):
    rule = serializers.DictField(help_text="An item of `rules`.")
    position = serializers.ChoiceField(list(POSITIONS), required=False)


class RuleRemovalSerializer(RevisionSerializer):
    rule_id = serializers.CharField()


class PackSwitchesSerializer(RevisionSerializer):
    enabled = serializers.DictField(child=serializers.BooleanField(), required=False)
    actions = serializers.DictField(
        child=serializers.ChoiceField([action.value for action in Action], allow_null=True),
        required=False,
    )


class MonitorSwitchesSerializer(RevisionSerializer):
    everything = serializers.BooleanField(required=False, help_text="The whole policy.")
    rules = serializers.DictField(
        child=serializers.BooleanField(), required=False, help_text="Rules and DLP rules, by id."
    )
    packs = serializers.DictField(
        child=serializers.BooleanField(), required=False, help_text="By pack, category or rule."
    )


class PackTextSerializer(_Plain):
    # DRF lifts declared fields off the class, so this does not hide Field.source.
    source = serializers.CharField(trim_whitespace=False, help_text="The pack, as YAML.")  # type: ignore[assignment]


class CustomPackSerializer(RevisionSerializer, PackTextSerializer):
    pass


class PackCheckSerializer(_Plain):
    valid = serializers.BooleanField()
    problems = ProblemSerializer(many=True)


class PackRemovalSerializer(RevisionSerializer):
    pack_id = serializers.CharField()


class DetectorChangesSerializer(RevisionSerializer):
    detectors = serializers.DictField(
        child=serializers.DictField(),
        help_text="For `all`, a category or an id: the keys to change. Null takes one out.",
    )


class NewDlpRuleSerializer(RevisionSerializer):
    rule = serializers.DictField(help_text="An item of `dlp_rules`.")


class DlpRuleChangeSerializer(RuleRemovalSerializer):
    rule = serializers.DictField(help_text="The keys to change. Null takes one out.")


class PackQuery(_Plain):
    q = serializers.CharField(required=False, max_length=200)
    category = serializers.CharField(required=False)


class PackSerializer(_Plain):
    id = serializers.CharField(source="pack.id")
    category = serializers.CharField(source="pack.category")
    title = serializers.CharField(source="pack.title")
    description = serializers.CharField(source="pack.description")
    enabled = serializers.BooleanField()
    windows_only = serializers.BooleanField()
    is_default = serializers.BooleanField()
    is_custom = serializers.BooleanField()
    is_monitored = serializers.BooleanField()
    action = serializers.CharField(allow_null=True)


class ExampleSerializer(_Plain):
    kind = serializers.CharField()
    text = serializers.CharField()


class PackRuleSerializer(_Plain):
    id = serializers.CharField(source="rule.id")
    severity = serializers.CharField(source="rule.severity")
    action = serializers.CharField()
    is_monitored = serializers.BooleanField()
    reason = serializers.CharField(source="rule.reason")
    instead = serializers.CharField(source="rule.instead")
    deny = ExampleSerializer(source="rule.deny", many=True)
    allow = ExampleSerializer(source="rule.allow", many=True)


class PackDetailSerializer(PackSerializer):
    rules = PackRuleSerializer(many=True)


class DetectorSerializer(_Plain):
    id = serializers.CharField()
    name = serializers.CharField()
    category = serializers.CharField(help_text="Empty for `all` and for a category itself.")
    validates = serializers.CharField()
    action = serializers.CharField(help_text=f"One of {', '.join(ACTIONS)}.")
    is_set = serializers.BooleanField(help_text="False if the action is inherited.")
    scopes = _texts()
    exempt_paths = _texts()
    exempt_values = _texts()


class CallSerializer(_Plain):
    tool = serializers.CharField(help_text="`Bash`, `PowerShell`, `cmd`, `prompt` or any tool.")
    arguments = serializers.DictField(default=dict)
    agent = serializers.ChoiceField(list(HOSTS), required=False)
    platform = serializers.ChoiceField(list(PLATFORMS), required=False)
    cwd = serializers.CharField(required=False, max_length=4096)
    branch = serializers.CharField(required=False, max_length=4096)


class TrialSerializer(_Plain):
    outcome = serializers.CharField(help_text="`allow`, `warn`, `ask`, `deny` or `mask`.")
    message = serializers.CharField(help_text="What the agent is told.")
    rewritten = serializers.JSONField(allow_null=True, help_text="The arguments after masking.")
    explanation = serializers.JSONField(source="explanation.to_data")


class SampleSerializer(_Plain):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True)
    rule = serializers.DictField(
        required=False, help_text="A DLP rule, to try in the draft's place."
    )


class MatchSerializer(_Plain):
    start = serializers.IntegerField(help_text="In code points.")
    end = serializers.IntegerField()
    rule_id = serializers.CharField()
    category = serializers.CharField()
    action = serializers.CharField()


class PreviewSerializer(_Plain):
    matches = MatchSerializer(many=True)
    masked = serializers.CharField()
    blocked = serializers.BooleanField()


class OutcomeSerializer(_Plain):
    name = serializers.CharField()
    line = serializers.IntegerField()
    passed = serializers.BooleanField()
    expected = serializers.CharField()
    expected_rule = serializers.CharField()
    got = serializers.CharField()
    rule_id = serializers.CharField()
