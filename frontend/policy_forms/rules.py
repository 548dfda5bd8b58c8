from typing import Any

from django import forms

from agent_client.hosts import HOSTS
from controlplane.policies.draft_edits import POSITIONS
from frontend.policy_forms.widgets import ListField, capitalised, code_input, segments


class RuleForm(forms.Form):
    effect = segments(capitalised(["deny", "ask", "warn", "allow"]), label="Action")
    patterns = ListField(
        label="Calls",
        widget=code_input("Bash:curl, git_push:main", list="patterns"),
        help_text="Globs over tool:method, with commas between them.",
    )
    id = forms.CharField(label="Id", max_length=128, widget=code_input("no-downloads"))
    reason = forms.CharField(required=False, help_text="The agent is told this.")
    position = forms.ChoiceField(choices=POSITIONS.items())

    monitor = forms.BooleanField(label="Only monitor it for now", required=False)
    argument = forms.CharField(required=False, widget=code_input("file_path", list="arguments"))
    op = forms.ChoiceField(
        label="Test",
        required=False,
        choices=[
            ("glob", "Fits the glob"),
            ("contains", "Contains"),
            ("equals", "Equals"),
            ("matches", "Matches the regular expression"),
            ("gt", "Is greater than"),
            ("lt", "Is less than"),
        ],
    )
    value = forms.CharField(required=False, widget=code_input("*/.env"))
    clients = forms.MultipleChoiceField(
        label="Only for these agents",
        required=False,
        choices=[(host.name, host.title) for host in HOSTS.values()],
        widget=forms.CheckboxSelectMultiple,
    )

    MORE = ("argument", "op", "value", "clients")

    def clean(self) -> None:
        argument, value = (self.cleaned_data.get(name) for name in ("argument", "value"))
        if bool(argument) != bool(value):
            missing = "value" if argument else "argument"
            self.add_error(missing, "A condition needs both an argument and a value.")

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MORE]

    def more_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MORE]

    def uses_more(self) -> bool:
        return any(self.data.get(name) for name in self.MORE if name != "op")

    def rule(self) -> dict[str, Any]:
        data = self.cleaned_data
        patterns, op, value = data["patterns"], data["op"] or "glob", data["value"]
        rule = {"id": data["id"], data["effect"]: patterns[0] if len(patterns) == 1 else patterns}
        if value:
            rule["when"] = {data["argument"]: value if op == "glob" else {"op": op, "value": value}}
        if data["monitor"]:
            rule["mode"] = "monitor"
        return rule | {name: data[name] for name in ("clients", "reason") if data[name]}
