"""Decides one hook call and records it. The resident and a lone hook process run this same code."""

import os
from dataclasses import dataclass, replace
from typing import Any

from agent_client.allowances import appeals, pause
from agent_client.allowances.ledger import Attempt
from agent_client.allowances.ruling import UNAUDITED, intervenes, rule_on
from agent_client.audit.calls import Sighting, sighting
from agent_client.audit.events import Event, call_event, make_event
from agent_client.audit.journal import Journal
from agent_client.engine.call import Context
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.output import decide_output
from agent_client.home import Home
from agent_client.hook.context import make_context
from agent_client.hook.messages import explain, standing_warnings
from agent_client.hook.reading import read_payload, read_variables
from agent_client.hook.wire import Answer, Request
from agent_client.hosts import find_caller
from agent_client.hosts.answers import Terms
from agent_client.hosts.base import Host
from agent_client.hosts.coverage import DENY, MASK, Phase
from agent_client.hosts.payloads import HostEvent, UnreadablePayload
from agent_client.posture import Posture, read_posture

_UNRECORDED = "Checkrein could not record this call: the disk is full or read-only."


@dataclass(frozen=True, slots=True)
class _Visit:
    """One run of the hook."""

    request: Request
    host: Host
    event: HostEvent
    # Tells apart the registrations and events through which one call can come.
    route: str
    posture: Posture
    abilities: dict[str, str]
    context: Context

    def describe(self, decision: Decision, **fields: Any) -> Event:
        return call_event(
            decision,
            self.posture,
            self.event.call,
            id=self.request.id,
            conversation=self.event.conversation,
            call_id=self.event.call_id,
            coverage=list(self.abilities),
            evidence=self.abilities.get(MASK if self.event.phase is Phase.RESULT else DENY, ""),
            **fields,
        )

    def sighting(self, decision: Decision | None = None) -> Sighting:
        call = self.event.call
        if decision and decision.rewritten is not None:
            # A result will name the call as it ran.
            call = replace(call, arguments=decision.rewritten)
        return sighting(call, self.event.conversation, self.event.call_id, self.route)


class Gate:
    def __init__(self, home: Home) -> None:
        self.home, self.journal = home, Journal(home)

    def answer(self, request: Request) -> Answer:
        registered_as, environment = request.option("--host"), read_variables(request)
        host, phase = None, None
        try:
            payload = read_payload(request)
            host = find_caller(payload, registered_as, environment)
            phase = host.phase(payload)
            event = host.read(payload, request.cwd)
            if event is None:
                return host.proceed(Terms(), None)
            route = f"{request.arguments} {host.event_name(payload)}"
            visit = self._visit(request, host, event, route, environment)
            return self._screen(visit) if phase is Phase.RESULT else self._judge(visit)
        except UnreadablePayload as error:
            refusal = "checkrein:input", f"The hook's input {error}."
        except Exception as error:
            # Its own message may quote the call.
            name = type(error).__name__
            refusal = "checkrein:error", f"Checkrein failed ({name}). Run `checkrein status`."
        host = host or find_caller({}, registered_as, environment)
        return self._refuse(request, host, phase or Phase.TOOL, Decision(Effect.DENY, *refusal))

    def _visit(
        self, request: Request, host: Host, event: HostEvent, route: str, variables: dict[str, str]
    ) -> _Visit:
        call = replace(event.call, cwd=os.path.join(request.cwd, event.call.cwd))
        posture = read_posture(
            self.home, cwd=call.cwd, environment=variables, is_installed=not request.by_hand
        )
        abilities = host.abilities(event.phase, call)
        if not event.can_rewrite:
            abilities.pop(MASK, None)
        context = make_context(self.home, variables, tuple(abilities), started=request.started)
        return _Visit(request, host, replace(event, call=call), route, posture, abilities, context)

    def _judge(self, visit: _Visit) -> Answer:
        host, call, phase = visit.host, visit.event.call, visit.event.phase
        attempt = Attempt(visit.route, visit.event.conversation, visit.request.id)
        ruling = rule_on(self.home, visit.posture, call, visit.context, attempt=attempt)
        decision = ruling.decision
        is_blocked = decision.effect is Effect.DENY and DENY in visit.abilities
        status = "blocked" if is_blocked else "unknown"
        event = visit.describe(decision, status=status, **ruling.event_keys)
        recorded = self.journal.record(
            event,
            visit.posture.device,
            may_repeat=visit.request.is_retry,
            sighting=visit.sighting(decision),
        )
        if ruling.exceptions and not recorded:
            return host.deny(explain(UNAUDITED, is_prompt=call.is_prompt), phase)
        if decision.effect is Effect.DENY:
            message = explain(
                decision,
                is_prompt=call.is_prompt,
                code=ruling.code,
                request_code=appeals.remember(self.home, visit.posture, event, ruling.sealed),
                approved=ruling.approved,
            )
            return host.deny(message, phase)
        message = explain(decision, is_prompt=call.is_prompt)
        warnings = [message] if decision.effect is Effect.WARN else []
        warnings += [*standing_warnings(visit.posture, call), *(() if recorded else [_UNRECORDED])]
        ask = message if decision.effect is Effect.ASK else ""
        answer = host.proceed(Terms(ask, "\n".join(warnings), decision.rewritten), phase)
        if visit.request.by_hand and host.name == "manual":
            return answer._replace(stderr=f"{message}\n".encode(errors="replace"))
        return answer

    def _screen(self, visit: _Visit) -> Answer:
        """Masks what a tool returned, and records what became of its call."""
        event, layers = visit.event, visit.posture.layers
        decision = Decision(Effect.ALLOW)
        if event.output is not None and layers:
            decision = decide_output(layers, event.call, event.output, visit.context)
        if intervenes(decision) and pause.in_force(self.home, visit.posture):
            layers = pause.paused(visit.posture).layers
            decision = pause.label(decide_output(layers, event.call, event.output, visit.context))
        is_news = bool(decision.findings) or not decision.allowed
        self.journal.settle(
            visit.describe(
                decision if is_news else Decision(Effect.ALLOW, dlp_scanned=decision.dlp_scanned),
                kind="output" if is_news else "result",
                status="failed" if event.failed else "ran",
            ),
            visit.posture.device,
            visit.sighting(),
            proves_it_ran=not (event.failed or visit.host.reports_denied_calls),
        )
        if decision.rewritten is None:
            return visit.host.proceed(Terms(), Phase.RESULT)
        return visit.host.replace_output(decision.rewritten["output"])

    def _refuse(self, request: Request, host: Host, phase: Phase, decision: Decision) -> Answer:
        try:
            posture = read_posture(self.home)
        except Exception:
            posture = Posture()
        fields = (
            {"kind": "output", "status": "unknown"} if phase is Phase.RESULT else {"kind": phase}
        )
        event = make_event(decision, posture, id=request.id, agent=host.name, **fields)
        self.journal.record(event, posture.device, may_repeat=True)
        return host.deny(explain(decision), phase)
