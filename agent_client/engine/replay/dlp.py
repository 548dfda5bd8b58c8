"""What a policy's detectors and DLP rules could have said of a call."""

from collections.abc import Iterator, Sequence

from agent_client.engine.decide import unquoted_texts
from agent_client.engine.dlp.arguments import collect_texts
from agent_client.engine.dlp.builtin import builtin_rules
from agent_client.engine.dlp.exemptions import stays_within
from agent_client.engine.dlp.model import DlpAction, DlpRule, Scope
from agent_client.engine.dlp.scan import Scan
from agent_client.engine.layer import Layer
from agent_client.engine.policy.model import Policy
from agent_client.engine.replay.conditions import Truth
from agent_client.engine.replay.model import DENY, SILENCE, Gap, Say, Voice, Witness
from agent_client.engine.replay.reading import View

# All that decides where a rule matches, apart from its scopes and exemptions.
Search = tuple[object, ...]


def rules_of(policy: Policy, *, is_base: bool) -> list[DlpRule]:
    return [*policy.dlp_rules, *builtin_rules(policy, is_base=is_base).values()]


def _search(rule: DlpRule) -> Search:
    if rule.regex is None:
        return (rule.id,)
    keywords = rule.context_keywords if rule.context_required else None
    return rule.pattern, rule.regex.flags, keywords


def _exemptions(rule: DlpRule) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(rule.exempt_paths), frozenset(rule.exempt_values)


class Watch:
    """One rule that blocks or masks."""

    def __init__(self, rule: DlpRule) -> None:
        self.rule, self.search, self.exemptions = rule, _search(rule), _exemptions(rule)
        self.key = repr((self.search, *map(sorted, self.exemptions), rule.action))
        self.unseen = (Say(DENY, rule.id), SILENCE)


class Earlier:
    """The rules that a device had. Their findings speak for the text that was not kept."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._by_search: dict[Search, list[DlpRule]] = {}
        self._by_id: dict[str, list[DlpRule]] = {}
        for position, layer in enumerate(layers):
            for rule in rules_of(layer.policy, is_base=position == 0):
                self._by_search.setdefault(_search(rule), []).append(rule)
                self._by_id.setdefault(rule.id, []).append(rule)

    def matched(self, watch: Watch, scope: Scope, witness: Witness) -> bool | None:
        paths, values = watch.exemptions
        if watch.rule.regex is None and watch.rule.id in witness.findings and not (paths or values):
            return True
        for rule in self._by_search.get(watch.search, ()):
            if not rule.looks_at(scope):
                continue
            if rule.id not in witness.findings:
                spares_no_more = paths.issuperset(rule.exempt_paths)
                if witness.is_scanned and spares_no_more and values.issuperset(rule.exempt_values):
                    return False
            # A finding has only an id, which a local file may have used too.
            elif not witness.has_local_layers and all(
                _search(twin) == watch.search
                and paths.issubset(twin.exempt_paths)
                and values.issubset(twin.exempt_values)
                for twin in self._by_id[rule.id]
            ):
                return True
        return None


class Sightings:
    """One layer's rules against the text of one view, which is scanned only if it has to be."""

    def __init__(self, layer: Layer, view: View, *, is_base: bool) -> None:
        self.layer, self.view, self.is_base = layer, view, is_base
        self.scope = Scope.PROMPT if view.call.is_prompt else Scope.ARGUMENTS
        self._found: set[str] | None = None

    def voices(
        self, watches: Sequence[Watch], earlier: Earlier, witness: Witness, *, enforced: bool
    ) -> Iterator[Voice]:
        can_mask = self.view.context.can_rewrite
        for watch in watches:
            rule = watch.rule
            masks = rule.action is DlpAction.MASK and can_mask
            if not rule.looks_at(self.scope) or (masks and not enforced):
                continue
            truth = earlier.matched(watch, self.scope, witness)
            if truth is False:
                continue
            found: Truth = truth or self._matches(rule)
            if found and masks:
                # The masked call is judged again, and is denied if the mask has changed its shape.
                gap = found if isinstance(found, Gap) else Gap.MASKED
                yield Voice(rule.id, watch.unseen, watch.key, gap)
            elif isinstance(found, Gap):
                yield Voice(rule.id, watch.unseen, watch.key, found)
            elif found:
                yield Voice(rule.id, watch.unseen[:1])

    def shows(self, rule_id: str) -> bool:
        """Whether the rule matches in the text that was kept."""
        if self._found is None:
            view = self.view
            texts = collect_texts(view.request.arguments, view.context.deadline)
            layers = [Layer("", Policy())] * (not self.is_base) + [self.layer]
            unquoted = unquoted_texts(view.request)
            deadline = view.context.deadline
            scan = Scan(layers, self.scope, texts, deadline, unquoted=unquoted, must_finish=True)
            self._found = {hit.rule.id for hit in scan.hits[-1]}
        return rule_id in self._found

    def _matches(self, rule: DlpRule) -> Truth:
        view = self.view
        if gap := view.blind or view.rival or (Gap.CONTENTS if view.has_contents else None):
            return gap
        # What the shell makes of `~` and `$PWD` is scanned too.
        if view.haze and view.is_shell and any(sign in view.request.subject for sign in "~$%"):
            return view.haze
        if rule.exempt_paths:
            if view.haze and (view.is_shell or not view.knows_cwd or "~" in view.request.subject):
                return view.haze
            spared = {stays_within(rule.exempt_paths, view.request, each) for each in view.homes()}
            if True in spared:
                return Gap.MACHINE if False in spared else False
        known = view.hidden is not None and not any(
            value is not None and key in view.hidden for key, value in view.call.arguments.items()
        )
        if known and self.shows(rule.id):
            return True
        return False if view.hidden == frozenset() else view.hidden_gap


def watches_of(layer: Layer, *, is_base: bool, enforced: bool) -> list[Watch]:
    rules = rules_of(layer.policy, is_base=is_base)
    return [
        Watch(rule)
        for rule in rules
        if rule.intervenes and layer.enforces_rule(rule.id) == enforced
    ]
