"""What the pages that show a draft as forms share."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agent_client.engine.policy import PolicyError
from controlplane.errors import Conflict
from controlplane.orgs.access import Actor, Scope
from controlplane.policies.draft_edits import read_source
from controlplane.policies.drafts import DraftConflict, changes_since
from controlplane.policies.models import Draft
from controlplane.policies.pack_edits import BadPack
from frontend import diffs
from frontend.forms import RevisionForm
from frontend.pages import render_page
from frontend.views.policies import get_policy


class DraftPage:
    """While the draft has errors, `loaded` is the latest version, which cannot be edited."""

    def __init__(self, request: HttpRequest, actor: Actor, slug: str) -> None:
        self.request, self.actor = request, actor
        self.policy = get_policy(actor, slug)
        self.status = 200
        self._state: dict[str, Any] = {}
        self._load()

    def accepts(self, form: BaseForm) -> bool:
        if not form.is_valid():
            self.status = 400
        return form.is_valid()

    def save(self, service: Callable[..., Draft], done: str, **arguments: Any) -> bool:
        """Call a service that edits the draft. If it refuses, `render` shows why."""
        form = RevisionForm(self.request.POST)
        if not form.is_valid():
            raise BadRequest("The draft's revision is missing.")
        revision = form.cleaned_data["revision"]
        try:
            draft = service(actor=self.actor, policy=self.policy, revision=revision, **arguments)
        except DraftConflict as conflict:
            self._meet(conflict.draft, revision)
        except BadPack:
            self.refuse("The pack was not saved: mend the errors below.")
        except PolicyError:
            self.refuse("Nothing was saved, because the draft has errors.")
        except ValidationError as error:
            self.refuse(*error.messages)
        except Conflict as error:
            self.refuse(str(error))
        else:
            changed = draft.revision != revision
            said = f"{done} Devices get it when you publish." if changed else "Nothing changed."
            messages.success(self.request, said)
            return True
        return False

    def refuse(self, *reasons: str) -> None:
        self.status, self._state["refusals"] = 400, reasons

    def redirect(self, route: str, *args: str) -> HttpResponse:
        return redirect(route, self.actor.org.slug, self.policy.slug, *args)

    def render(self, template: str, **context: Any) -> HttpResponse:
        context |= self._state | {
            "policy": self.policy,
            "loaded": self.loaded,
            "draft_problems": self.problems,
            "editable": self.actor.can(Scope.POLICIES_WRITE) and not self.problems,
        }
        return render_page(self.request, self.actor, f"policies/{template}", context, self.status)

    def _load(self) -> None:
        self.problems: tuple[object, ...] = ()
        try:
            self.loaded = read_source(self.policy.draft.source)
        except PolicyError as error:
            self.problems = error.problems
            self.loaded = read_source(self.policy.latest.source)

    def _meet(self, theirs: Draft, revision: int) -> None:
        # The page comes back on their revision, so that saving again adds to their work.
        self.policy.draft = theirs
        self._load()
        saves = changes_since(actor=self.actor, policy=self.policy, revision=revision)
        hunks = [hunk for change in saves for hunk in diffs.parse(change)]
        self.status, self._state["conflict"] = 409, {"draft": theirs, "their_changes": hunks}
