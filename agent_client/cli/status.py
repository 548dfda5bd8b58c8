import os
from dataclasses import asdict
from typing import Any

import click

from agent_client.allowances import grants, ledger, pause
from agent_client.audit import overflow
from agent_client.audit.journal import Journal, StorageError
from agent_client.cli.output import counted, json_option, say, say_json
from agent_client.health.gates import survey
from agent_client.health.site import here
from agent_client.home import Home
from agent_client.posture import Posture, quarantine, read_posture
from agent_client.posture.managed import names_a_server
from agent_client.resident import control
from agent_client.sync.state import load_state
from agent_client.version import __version__

_BAD, _NOTE = "bold red", "yellow"


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the policy in force, the hooks, the audit queue and anything that is wrong."""
    report = _gather(Home.from_environment())
    if as_json:
        say_json(report)
        return
    for label, text, style in _rows(report):
        say((f"{label:<13}", "bold"), (text, style))


def _gather(home: Home) -> dict[str, Any]:
    posture = read_posture(home, cwd=os.getcwd(), environment=os.environ)
    device, verified = posture.device, posture.verified
    return {
        "version": __version__,
        "home": str(home.path),
        "mode": posture.mode,
        "device": device and {"id": device.id, "org": device.org_name, "server": device.server},
        "bundle": verified
        and {
            "policy": verified.bundle.slug,
            "version": verified.bundle.version,
            "group": verified.bundle.group.get("slug"),
            "group_version": verified.bundle.group.get("version"),
            "digest": verified.assignment.bundle_digest,
            "confirmed_at": verified.assignment.issued_at,
            "stale": verified.is_stale,
        },
        "files": [{"layer": layer, "path": path} for layer, path in posture.files],
        "hooks": [
            {"host": gate.host, "config": str(found.path), "problem": gate.report()["reason"]}
            for gate in survey(here(home))
            if (found := gate.registration)
        ],
        "pause": (paused := pause.in_force(home, posture)) and asdict(paused),
        "exceptions": [
            {key: getattr(grant, key) for key in ("id", "kind", "layer", "rule", "expires_at")}
            for grant in grants.in_force(verified)
            if grant.id not in ledger.spent(home)
        ],
        "tampering": posture.tampering,
        "quarantined": posture.is_quarantined_by_organisation
        or bool(quarantine.held(home, "local")),
        "denying": [block.reason for block in posture.blocks],
        "audit": _audit(home, posture),
        "sync": (device or names_a_server() or None) and asdict(load_state(home)),
        "resident_pid": control.ping(home),
    }


def _audit(home: Home, posture: Posture) -> dict[str, Any]:
    report = {"queued": 0, "shed": 0, "lost": 0, "chain_broken_at": "", "error": ""}
    if not home.path.exists():
        return report
    try:
        head = Journal(home).inspect(posture.device)
    except StorageError as error:
        return report | {"queued": overflow.count(home), "error": str(error)}
    counts = {"queued": head.queued, "shed": head.shed, "lost": head.lost}
    return report | counts | {"chain_broken_at": head.broken_at}


def _rows(report: dict[str, Any]) -> list[tuple[str, str, str]]:
    rows = [("Checkrein", f"{report['version']}, {report['mode']} mode, in {report['home']}", "")]
    if device := report["device"]:
        rows.append(("Organisation", f"{device['org']} at {device['server']}", ""))
    if bundle := report["bundle"]:
        rows.append(("Policy", f"{bundle['policy']}, version {bundle['version']}", ""))
        if bundle["group"]:
            rows.append(("Group", f"{bundle['group']}, version {bundle['group_version']}", ""))
        if bundle["stale"]:
            rows.append(
                ("Stale", f"Last confirmed {bundle['confirmed_at']}; still enforced", _NOTE)
            )
    rows += [("Policy", f"{file['path']} ({file['layer']})", "") for file in report["files"]]
    for hook in report["hooks"]:
        state = hook["problem"] or f"registered in {hook['config']}"
        rows.append(("Hook", f"{hook['host']}: {state}", _BAD if hook["problem"] else ""))
    if not report["hooks"]:
        rows.append(("Hook", "None. Run `checkrein install HOST`.", _NOTE))
    if paused := report["pause"]:
        rows.append(("Paused", f"Until {paused['until']}: {paused['reason']}", _BAD))
    for grant in report["exceptions"]:
        scope = ", for one call" if grant["kind"] == "once" else ""
        text = f"{grant['rule']} ({grant['layer']}) is lifted{scope}, until {grant['expires_at']}"
        rows.append(("Exception", text, _NOTE))
    rows += [("Tampering", cause, _BAD) for cause in report["tampering"]]
    rows += [("Denying", reason, _BAD) for reason in report["denying"]]

    audit = report["audit"]
    if sync := report["sync"]:
        last = sync["succeeded_at"] or "never"
        rows.append(
            ("Sync", f"Last succeeded {last}; {counted(audit['queued'], 'event')} queued", "")
        )
        rows += [("Sync error", sync["error"], _BAD)] if sync["error"] else []
    if audit["error"]:
        waiting = f"{counted(audit['queued'], 'event')} set aside"
        rows.append(("Audit", f"The log cannot be written ({audit['error']}); {waiting}", _BAD))
    if audit["shed"] or audit["lost"]:
        text = f"{audit['shed']:,} shed from a full spool, {audit['lost']:,} never written"
        rows.append(("Events lost", text, _BAD))
    if audit["chain_broken_at"]:
        rows.append(("Audit", f"The log was found altered at {audit['chain_broken_at']}", _BAD))
    pid = report["resident_pid"]
    rows.append(("Resident", f"Running as {pid}" if pid else "Starts with the next call", ""))
    return rows
