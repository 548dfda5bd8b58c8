"""Decides a call with the exceptions to its rules. They are read only after a rule has objected."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from agent_client.allowances import allowlist, grants, ledger, matched, once, pause
from agent_client.allowances.grants import SIGNED_LAYERS, Grant, can_be_lifted
from agent_client.allowances.ledger import Attempt
from agent_client.engine.call import Call, Context
from agent_client.engine.decide import REPOSITORY_LAYER, redact
from agent_client.engine.decision import Decision, Effect
from agent_client.errors import ClientError
from agent_client.home import Home
from agent_client.posture import Posture
from agent_client.posture.locations import EXPLICIT_LAYER, USER_LAYER

EXCEPTION_RULE = "checkrein:exception"
UNAUDITED = Decision(
    Effect.DENY,
    "checkrein:error",
    "The use of an exception must be recorded, and the disk is full or read-only.",
)
_OWN_LAYERS = (USER_LAYER, EXPLICIT_LAYER, REPOSITORY_LAYER)
_ANYONE = Attempt()


@dataclass(frozen=True, slots=True)
class Ruling:
    decision: Decision
    # For `allow-once`, if the user may lift this denial.
    code: str = ""
    # The layer and the id of each rule that was lifted.
    lifted: frozenset[tuple[str, str]] = frozenset()
    # The ids of the admins' grants that this call has used.
    exceptions: tuple[str, ...] = ()
    # What a grant would name, if an admin may lift this denial.
    fingerprint: str = ""
    definition: str = ""
    # What detectors found in it, for `matched.hide`.
    sealed: dict[str, Any] = field(default_factory=dict)

    @property
    def approved(self) -> list[str]:
        return sorted(rule for layer, rule in self.lifted if layer in SIGNED_LAYERS)

    @property
    def event_keys(self) -> dict[str, Any]:
        """The audit event's optional keys."""
        if not (self.exceptions or self.fingerprint):
            return {}
        keys = {
            "exceptions": list(self.exceptions),
            "fingerprint": self.fingerprint,
            "rule_definition": self.definition,
        }
        return {key: value for key, value in keys.items() if value}


@dataclass(frozen=True, slots=True)
class _Lift:
    layers: tuple[str, ...]
    rule: str
    why: str
    own_grant: once.Denial | None = None
    grant: Grant | None = None


def intervenes(decision: Decision) -> bool:
    return decision.effect is not Effect.ALLOW or decision.rewritten is not None


def rule_on(
    home: Home,
    posture: Posture,
    call: Call,
    context: Context,
    *,
    attempt: Attempt = _ANYONE,
    is_trial: bool = False,
) -> Ruling:
    """A trial uses up no grant and offers no code."""
    first = decision = posture.decide(call, context)
    if not intervenes(first):
        return Ruling(first)
    if pause.in_force(home, posture):
        return Ruling(pause.label(pause.paused(posture).decide(call, context)))

    lifts: list[_Lift] = []
    lifted: frozenset[tuple[str, str]] = frozenset()
    while (decision.layer, decision.rule_id) not in lifted and (
        lift := _own_lift(home, call, decision)
        or _approved_lift(home, posture, call, decision, None if is_trial else attempt)
    ):
        lifts.append(lift)
        lifted |= {(layer, lift.rule) for layer in lift.layers}
        decision = _without(posture, lifted).decide(call, context)

    if decision.effect is Effect.DENY:
        denial = Ruling(decision, lifted=lifted)
        return denial if is_trial else _with_code(home, posture, call, context, denial)
    if not lifts:
        return Ruling(decision)
    if not is_trial and not _spend(home, lifts, call, attempt):
        return _with_code(home, posture, call, context, Ruling(first))
    note = " ".join(f"Rule {lift.rule} {lift.why}" for lift in lifts)
    note = redact(posture.layers, note, context)
    if decision.effect is Effect.ALLOW and not decision.monitored:
        decision = replace(decision, rule_id=EXCEPTION_RULE, reason=note, layer=lifts[0].layers[0])
    else:
        decision = replace(decision, reason=f"{decision.reason} {note}".lstrip())
    used = tuple(lift.grant.id for lift in lifts if lift.grant)
    return Ruling(decision, lifted=lifted, exceptions=used)


def _is_the_users_to_lift(decision: Decision) -> bool:
    is_objection = decision.effect is not Effect.ALLOW
    return is_objection and decision.layer in _OWN_LAYERS and can_be_lifted(decision.rule_id)


def _is_an_admins_to_lift(decision: Decision) -> bool:
    is_signed = decision.layer in SIGNED_LAYERS
    return not decision.allowed and is_signed and can_be_lifted(decision.rule_id)


def _own_lift(home: Home, call: Call, decision: Decision) -> _Lift | None:
    if not _is_the_users_to_lift(decision):
        return None
    rule = decision.rule_id
    # A damaged allowlist lifts nothing. `checkrein allowlist` says what is wrong with it.
    with suppress(ClientError):
        for entry in allowlist.load(home):
            if entry.lifts(rule, call):
                return _Lift(_OWN_LAYERS, rule, f"is on the allowlist: {entry.reason}")
    if once.is_granted(home, denial := once.Denial.of(call, decision)):
        return _Lift(_OWN_LAYERS, rule, "was lifted once.", own_grant=denial)
    return None


def _approved_lift(
    home: Home, posture: Posture, call: Call, decision: Decision, attempt: Attempt | None
) -> _Lift | None:
    device, verified = posture.device, posture.verified
    if not (device and verified and _is_an_admins_to_lift(decision)):
        return None
    layer, rule = decision.layer, decision.rule_id
    named = [each for each in grants.in_force(verified) if (each.layer, each.rule) == (layer, rule)]
    if not named:
        return None
    definition = grants.definition_of(verified, layer, rule)
    fingerprint = ledger.fingerprint(home, device, call, decision, create=False)
    # One for the whole rule comes first, so that a once-grant is not spent for nothing.
    for grant in sorted(named, key=lambda each: each.is_once):
        if grant.definition != definition:
            continue
        if not grant.is_once:
            return _Lift((layer,), rule, "was lifted by an admin's exception.", grant=grant)
        if grant.fingerprint == fingerprint and ledger.is_open(home, grant, call, attempt):
            return _Lift((layer,), rule, "was lifted once by an admin's exception.", grant=grant)
    return None


def _spend(home: Home, lifts: list[_Lift], call: Call, attempt: Attempt) -> bool:
    # The user's own go first: should one fail, they can make another without waiting for anyone.
    if not all(once.use(home, lift.own_grant, attempt.route) for lift in lifts if lift.own_grant):
        return False
    signed = [lift.grant for lift in lifts if lift.grant and lift.grant.is_once]
    return not signed or ledger.spend(home, signed, call, attempt)


def _with_code(
    home: Home, posture: Posture, call: Call, context: Context, ruling: Ruling
) -> Ruling:
    decision = ruling.decision
    if decision.effect is not Effect.DENY:
        return ruling
    if _is_the_users_to_lift(decision):
        return replace(ruling, code=once.offer(home, once.Denial.of(call, decision)))
    if not (posture.device and posture.verified and _is_an_admins_to_lift(decision)):
        return ruling
    return replace(
        ruling,
        fingerprint=ledger.fingerprint(home, posture.device, call, decision, create=True),
        definition=grants.definition_of(posture.verified, decision.layer, decision.rule_id),
        sealed=matched.seal(posture.layers, call, context) if decision.findings else {},
    )


def _without(posture: Posture, lifted: frozenset[tuple[str, str]]) -> Posture:
    layers = [
        replace(layer, lifted=frozenset(rule for name, rule in lifted if name == layer.name))
        for layer in posture.layers
    ]
    return replace(posture, layers=layers)
