from dataclasses import fields
from typing import Any

from django import forms

from bundles.rollouts import MOST_CALLS, TO_ALL, Stage


class PercentForm(forms.Form):
    percent = forms.IntegerField(
        label="Percent of devices", min_value=1, max_value=100, initial=TO_ALL.percent
    )


class PublishForm(PercentForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    base_version = forms.IntegerField(widget=forms.HiddenInput)
    note = forms.CharField(required=False, max_length=500, help_text="For the history.")
    halt_above = forms.FloatField(
        label="Halt above",
        min_value=0,
        max_value=100,
        initial=TO_ALL.halt_above,
        help_text="Percentage points over the previous version's deny rate.",
    )
    min_calls = forms.IntegerField(
        label="But not before",
        min_value=1,
        max_value=MOST_CALLS,
        initial=TO_ALL.min_calls,
        help_text="Calls judged by the new version.",
    )

    def terms(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        stage = Stage(**{field.name: data.pop(field.name) for field in fields(Stage)})
        return {"stage": stage, **data}
