"""The forms that approve a request, and that make an exception from an event."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from controlplane.exceptions.inbox import scopes_for
from controlplane.exceptions.models import TEXT_CHARS, ExceptionRequest, Reach
from frontend.policy_forms.widgets import TypedText

_HOURS = {1: "1 hour", 8: "8 hours", 24: "1 day", 168: "7 days", 720: "30 days", 2160: "90 days"}


def _words(**options: Any) -> forms.CharField:
    return TypedText(max_length=TEXT_CHARS, widget=forms.Textarea({"rows": 3}), **options)


class _TermsForm(forms.Form):
    scope = forms.ChoiceField(label="Allow", choices=Reach.choices)
    hours = forms.TypedChoiceField(
        label="Expires",
        choices=[(hours, f"In {label}") for hours, label in _HOURS.items()],
        coerce=int,
        initial=24,
    )

    def __init__(self, data: Any, *, request: ExceptionRequest) -> None:
        super().__init__(data, initial={"scope": request.asked_scope})
        self.fields["scope"].widget.choices = [(s.value, s.label) for s in scopes_for(request)]

    @property
    def expires_at(self) -> datetime:
        return timezone.now() + timedelta(hours=self.cleaned_data["hours"])


class ApprovalForm(_TermsForm):
    note = _words(required=False, help_text="The user sees it, whichever way you decide.")


class EventExceptionForm(_TermsForm):
    reason = _words(help_text="It goes in the admin log, and the device's user can read it.")
