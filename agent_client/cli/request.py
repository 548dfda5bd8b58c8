import time
from contextlib import closing, suppress
from datetime import datetime

import click

from agent_client.allowances import appeals, grants, ledger, once, requests
from agent_client.allowances.requests import Answer
from agent_client.audit.journal import Journal
from agent_client.cli.output import json_option, say, say_json
from agent_client.clock import parse_span
from agent_client.errors import ClientError
from agent_client.home import Home
from agent_client.posture import read_posture
from agent_client.sync.round import Syncer
from agent_client.sync.server import ServerError
from agent_client.trust.device import Device

_REFUSED, _STILL_PENDING = 3, 4
_POLL_SECONDS = 2
_SCOPES = {
    "once": "for this call, once",
    "device": "for every call on this machine",
    "group": "for every machine in this group",
}


@click.command()
@click.argument("code", required=False)
@click.option("--reason", help="Why you need it. Your admins see it.")
@click.option("--wait", is_flag=True, help="Wait for the answer, and fetch an approval at once.")
@click.option("--timeout", default="15m", show_default=True, help="How long --wait waits.")
@json_option
def request(code: str | None, reason: str | None, wait: bool, timeout: str, as_json: bool) -> None:
    """Ask your admins for an exception to the denial with this CODE.

    Without --reason, show how that request stands. Without CODE, list this machine's requests.

    Exits with 3 if it was declined or is over, and with 4 if --wait ran out.
    """
    if (span := parse_span(timeout)) is None:
        raise click.BadParameter("Give a span such as 30s or 2h.", param_hint="--timeout")
    if reason is not None and not 0 < len(reason.strip()) <= requests.REASON_CHARS:
        message = f"Say why, in at most {requests.REASON_CHARS:,} characters."
        raise click.BadParameter(message, param_hint="--reason")
    if code is None and (reason or wait):
        raise click.UsageError("Give the CODE from the denial.")
    home = Home.from_environment()
    device = _device(home, code or "")
    if code is None:
        _list(requests.recent(device), as_json)
        return

    answer = _file(home, device, code, reason.strip()) if reason else _find(home, device, code)
    if wait and answer["state"] == "pending":
        say(f"Waiting up to {timeout} for an admin. Ctrl+C leaves the request open.", error=True)
        answer = _await(device, answer, time.monotonic() + span.total_seconds())
    answer["in_force"] = _fetch_approval(home, answer)
    if as_json:
        say_json(answer)
    else:
        _print(answer)
    if _standing(answer) not in ("pending", "approved"):
        raise SystemExit(_REFUSED)
    if wait and answer["state"] == "pending":
        raise SystemExit(_STILL_PENDING)


def _device(home: Home, code: str) -> Device:
    if once.is_offered(home, code):
        command = f"checkrein allow-once {once.as_code(code)}"
        raise ClientError(f"That rule is from a file on this machine. Lift it yourself: {command}")
    if device := read_posture(home).device:
        return device
    raise ClientError("This machine is not enrolled, so it has no admins to ask.")


def _unknown_code() -> ClientError:
    return ClientError(
        "No recent denial on this machine has that code. Let the agent try again, for a new one."
    )


def _file(home: Home, device: Device, code: str, reason: str) -> Answer:
    appeal = appeals.recall(home, code)
    if not appeal or appeal.device != device.id:
        raise _unknown_code()
    # So that the server has the denial's event, and knows if an earlier approval was used.
    _sync(home)
    try:
        return requests.send(home, device, appeal, reason)
    except ServerError as error:
        if error.status:
            raise
        advice = "The code stays valid: run the same command when you are online."
        raise ClientError(f"The request was not filed. {error} {advice}") from error


def _find(home: Home, device: Device, code: str) -> Answer:
    if not (code := once.as_code(code)):
        raise _unknown_code()
    if found := requests.recent(device, code):
        return found[0]
    if appeals.recall(home, code):
        raise ClientError('That denial has no request yet. Add --reason "..." to make one.')
    raise _unknown_code()


def _await(device: Device, answer: Answer, until: float) -> Answer:
    pause: float = _POLL_SECONDS
    while answer["state"] == "pending" and (left := until - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        try:
            answer = next(iter(requests.recent(device, answer["code"])), answer)
            pause = _POLL_SECONDS
        except ServerError as error:
            # A laptop may well lose its network while it waits.
            if 0 < error.status < 500 and error.status != 429:
                raise
            pause = max(error.retry_after, 2 * _POLL_SECONDS)
    return answer


def _fetch_approval(home: Home, answer: Answer) -> bool:
    """Whether the hook would honour it now. The answer is not signed, so it decides nothing."""
    if _standing(answer) != "approved":
        return False
    _sync(home)
    name = answer["exception"]["id"]
    if name in ledger.spent(home):
        answer["exception"]["status"] = "used"
        return False
    return any(grant.id == name for grant in grants.in_force(read_posture(home).verified))


def _sync(home: Home) -> None:
    with suppress(ClientError, OSError), closing(Journal(home)) as journal:
        Syncer(home, journal).run(seconds=5)


def _standing(answer: Answer) -> str:
    grant = answer["exception"]
    return str(grant["status"] if grant and grant["status"] != "active" else answer["state"])


def _list(answers: list[Answer], as_json: bool) -> None:
    if as_json:
        say_json(answers)
        return
    for answer in answers:
        note = f"  ({answer['note']})" if answer["note"] else ""
        what = f"{_standing(answer):<9} {answer['rule']}  {answer['subject'][:60]}"
        say((f"{answer['code']:<10}", "bold"), what.rstrip(), note)
    if not answers:
        say("This machine has made no requests.")


def _print(answer: Answer) -> None:
    standing, grant = _standing(answer), answer["exception"]
    say((f"Request {answer['code']}: {standing}", "bold"))
    rows = {
        "Rule": answer["rule"],
        "Call": answer["subject"] or "Not sent, so say in your reason what it is.",
        "Your reason": answer["reason"],
        "Decided by": answer["decided_by"],
        "Their note": answer["note"],
        "Lifted": standing == "approved" and _scope(grant["scope"], grant["expires_at"]),
    }
    for label, text in rows.items():
        if text:
            say((f"  {label:<13}", "dim"), text)
    if standing == "pending":
        say(f"It is in your admins' inbox. For the answer: checkrein request {answer['code']}")
    elif answer["in_force"]:
        say("It is in force. Ask the agent to repeat the call.")
    elif standing == "approved":
        say("It is not in force on this machine. `checkrein sync` says if anything is wrong.")
    else:
        say("To ask again, give a new --reason.")


def _scope(scope: str, until: str) -> str:
    with suppress(ValueError):
        until = f"{datetime.fromisoformat(until).astimezone():%Y-%m-%d %H:%M}"
    return f"{_SCOPES.get(scope, scope).capitalize()}, until {until}"


COMMANDS: tuple[click.Command, ...] = (request,)
