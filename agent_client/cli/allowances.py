import difflib
import os
from dataclasses import asdict
from datetime import UTC, date, datetime, time
from pathlib import Path

import click

from agent_client.allowances import allowlist as stored
from agent_client.allowances import appeals, once
from agent_client.allowances.grants import can_be_lifted
from agent_client.allowances.ruling import EXCEPTION_RULE
from agent_client.audit.events import system_event
from agent_client.audit.journal import Journal
from agent_client.cli.output import json_option, say, say_json
from agent_client.clock import parse_span
from agent_client.engine.decision import Effect
from agent_client.engine.dlp.catalogue import DETECTORS
from agent_client.engine.packs.catalog import find_pack
from agent_client.engine.verdict import DEFAULT_RULE
from agent_client.errors import ClientError
from agent_client.home import Home
from agent_client.posture import read_posture


@click.command()
@click.argument("code")
def allow_once(code: str) -> None:
    """Let the call that was denied with this CODE run once, exactly as it was."""
    home = Home.from_environment()
    if appeals.recall(home, code):
        command = f'checkrein request {once.as_code(code)} --reason "..."'
        raise ClientError(f"Only an admin can lift that rule. Ask for it: {command}")
    denial = once.grant(home, code)
    _record(home, f"The user lifted rule {denial.rule} for one call: {denial.subject}")
    say(f"Allowed once, within {once.GRANT_MINUTES} minutes: ", (denial.subject, "bold"))
    say("Ask the agent to repeat the call.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def allowlist(context: click.Context, as_json: bool) -> None:
    """Lift one of your own rules for a while. An organisation's rules cannot be lifted here."""
    if not context.invoked_subcommand:
        context.invoke(list_entries, as_json=as_json)


@allowlist.command("list")
@json_option
def list_entries(as_json: bool) -> None:
    """Show the entries."""
    entries = stored.load(Home.from_environment())
    if as_json:
        say_json([asdict(entry) | {"expired": entry.has_expired} for entry in entries])
        return
    for entry in entries:
        say((f"{entry.id}  ", "bold"), _describe(entry))
    if not entries:
        say("The allowlist is empty.")


@allowlist.command()
@click.argument("rule")
@click.option("--reason", required=True, help="Why. It is recorded with each use.")
@click.option(
    "--expires", default="30d", show_default=True, help="Such as 2h, 7d, 2030-01-31 or never."
)
@click.option("--command", default="", help="Only for exactly this command line.")
@click.option(
    "--in",
    "folder",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Only for agents that work in this folder.",
)
def add(rule: str, reason: str, expires: str, command: str, folder: Path | None) -> None:
    """Lift RULE, an id as a denial shows it."""
    home = Home.from_environment()
    if not reason.strip():
        raise click.BadParameter("Say why.", param_hint="--reason")
    if not can_be_lifted(rule):
        raise ClientError(f"{rule} protects Checkrein itself, and cannot be lifted.")
    _check_exists(home, rule, str(folder or Path.cwd()))
    scope = command.strip(), str(folder or "")
    entry = stored.Entry(os.urandom(3).hex(), rule, reason.strip(), _moment(expires), *scope)
    others = [
        old for old in stored.load(home) if (old.rule, old.command, old.folder) != (rule, *scope)
    ]
    stored.save(home, [*others, entry])
    _record(home, f"The user added to the allowlist: {_describe(entry)}")
    say(f"Added {entry.id}: {_describe(entry)}")
    if home.device.exists():
        say("It lifts only rules from files on this machine, never the organisation's.")


@allowlist.command()
@click.argument("name", metavar="ID_OR_RULE")
def remove(name: str) -> None:
    """Remove one entry, or all the entries for a rule."""
    home = Home.from_environment()
    entries = stored.load(home)
    gone = [entry for entry in entries if name in (entry.id, entry.rule)]
    if not gone:
        raise ClientError(f"There is no entry {name}. Run `checkrein allowlist` to see them.")
    stored.save(home, [entry for entry in entries if entry not in gone])
    for entry in gone:
        say(f"Removed {entry.id}: {_describe(entry)}")


def _check_exists(home: Home, rule: str, cwd: str) -> None:
    policies = [
        layer.policy for layer in read_posture(home, cwd=cwd, environment=os.environ).layers
    ]
    custom = [pack for policy in policies for pack in policy.packs.custom]
    known = [DEFAULT_RULE, *DETECTORS]
    known += [each.id for policy in policies for each in policy.rules]
    known += [each.id for policy in policies for each in policy.dlp_rules]
    if pack := find_pack(rule.partition(":")[0], custom):
        known += [each.id for each in pack.rules]
    if rule not in known:
        close = difflib.get_close_matches(rule, known, n=1, cutoff=0.5)
        hint = f"Did you mean {close[0]}?" if close else "Copy its id from the denial."
        raise ClientError(f"There is no rule {rule} in this folder's policies. {hint}")


def _moment(text: str) -> str:
    text, now = text.strip().lower(), datetime.now(UTC)
    if text == "never":
        return ""
    try:
        if (span := parse_span(text)) is not None:
            moment = now + span
        else:
            moment = datetime.combine(date.fromisoformat(text), time.max).astimezone(UTC)
    except (ValueError, OverflowError):
        message = "Give a span such as 2h or 7d, a date such as 2030-01-31, or never."
        raise click.BadParameter(message, param_hint="--expires") from None
    if moment <= now:
        raise click.BadParameter("That time has passed.", param_hint="--expires")
    return moment.isoformat(timespec="seconds")


def _describe(entry: stored.Entry) -> str:
    parts = [
        entry.rule,
        entry.command and f"for `{entry.command}`",
        entry.folder and f"in {entry.folder}",
    ]
    if entry.expires:
        when = datetime.fromisoformat(entry.expires).astimezone().strftime("%Y-%m-%d %H:%M")
        parts.append(f"(expired {when})" if entry.has_expired else f"until {when}")
    return f"{' '.join(filter(None, parts))}. {entry.reason}"


def _record(home: Home, what: str) -> None:
    posture = read_posture(home)
    Journal(home).record(system_event(posture, Effect.WARN, EXCEPTION_RULE, what), posture.device)
