import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_client import limits
from agent_client.cli.output import EFFECT_STYLES, counted, json_option, say, say_json
from agent_client.cli.trial import host_option, policy_option, trial_context, trial_posture
from agent_client.engine.call import PROMPT_TOOL, Call
from agent_client.engine.decision import Effect
from agent_client.engine.layer import DEFAULTS_LAYER
from agent_client.engine.policy.tests_schema import SHELL_TOOLS
from agent_client.home import Home

if TYPE_CHECKING:
    from agent_client.engine.explain import Explanation, LayerVerdicts, ParsedCommand

_TOOLS = {
    "bash": SHELL_TOOLS["shell"],
    **{name: SHELL_TOOLS[name] for name in ("powershell", "cmd")},
}
_ESCALATIONS = {"ask": "ask for approval", "mask": "have data masked"}


@click.command()
@click.argument("command")
@click.option("--shell", type=click.Choice(list(_TOOLS), case_sensitive=False), help="[bash]")
@click.option("--tool", help="Explain a call to this tool. COMMAND is its arguments, as JSON.")
@click.option("--prompt", "is_prompt", is_flag=True, help="COMMAND is a prompt.")
@policy_option
@host_option
@click.option("--cwd", type=click.Path(), default=".", help="Where it would run.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if it would be denied or asked about.")
@json_option
def explain(
    command: str,
    shell: str | None,
    tool: str | None,
    is_prompt: bool,
    file: Path | None,
    host: str | None,
    cwd: str,
    exit_code: bool,
    as_json: bool,
) -> None:
    """Show how a command would be judged, and why. Nothing is run or recorded.

    Put COMMAND in quotes, or give - to read it from standard input.
    """
    from dataclasses import replace

    from agent_client.allowances.ruling import rule_on
    from agent_client.engine.explain import explain as explain_call
    from agent_client.hosts import HOSTS

    if sum(map(bool, (shell, tool, is_prompt))) > 1:
        raise click.UsageError("Give only one of --shell, --tool and --prompt.")
    call = _call(_text(command), shell or "bash", tool, is_prompt)
    call = replace(call, host=host or "", cwd=cwd if cwd[1:2] == ":" else os.path.abspath(cwd))
    home = Home.from_environment()
    posture = trial_posture(home, file, call.cwd)
    known = HOSTS.get(call.host)
    context = trial_context(home, known.coverage(call)) if known else trial_context(home)
    if shell in ("powershell", "cmd"):
        context = replace(context, platform="win32")
    if file:
        explanation = explain_call(posture.layers, call, context)
    else:
        ruling = rule_on(home, posture, call, context, is_trial=True)
        explanation = explain_call(
            posture.layers, call, context, decision=ruling.decision, lifted=ruling.lifted
        )
    if as_json:
        say_json(explanation.to_data())
    else:
        _print(explanation)
    if exit_code and not explanation.decision.allowed:
        raise SystemExit(1)


def _text(command: str) -> str:
    if command == "-":
        data = sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
        if len(data) > limits.HOOK_INPUT_BYTES:
            raise click.UsageError("The command is larger than 32 MiB.")
        command = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n")
    if not command.strip():
        raise click.UsageError("The command is empty.")
    return command


def _call(text: str, shell: str, tool: str | None, is_prompt: bool) -> Call:
    if is_prompt:
        return Call(PROMPT_TOOL, {"prompt": text})
    if not tool:
        return Call(_TOOLS[shell], {"command": text})
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise click.UsageError("""With --tool, give a JSON object, such as '{"path": ".env"}'.""")
    return Call(tool, arguments)


def _print(explanation: "Explanation") -> None:
    decision = explanation.decision
    source = f" by {decision.rule_id}" if decision.rule_id else ""
    layer = f", in the {decision.layer} layer" if decision.layer else ""
    say((decision.effect.upper(), EFFECT_STYLES[decision.effect]), source, layer)
    found = (f"{each.rule_id} x{each.count} ({each.action})" for each in decision.findings)
    cannot = _ESCALATIONS.get(decision.escalated_from)
    _rows(
        ("Why", decision.reason),
        ("Part", decision.offending),
        ("Instead", "" if decision.effect is Effect.ALLOW else decision.alternative),
        ("Note", f"It is denied because the agent cannot {cannot} here." if cannot else ""),
        ("Monitor", f"It would be {decision.monitored} if enforced." if decision.monitored else ""),
        ("Found", ", ".join(found)),
        ("Masked", "It would run with that data replaced." if explanation.is_masked else ""),
    )
    if explanation.commands:
        _heading(counted(len(explanation.commands), "command").capitalize())
    for number, command in enumerate(explanation.commands, 1):
        _print_command(number, command)
    if explanation.actions:
        _heading("Names that rules can match")
        say("  ", "  ".join(explanation.actions))
    for each in explanation.layers:
        _print_layer(each)
    if explanation.is_shortened:
        _heading("There are more commands or verdicts than are shown.")


def _print_command(number: int, command: "ParsedCommand") -> None:
    say(f"  {number}. ", (command.text, "bold"))
    where = command.cwd if command.place == "local" else f"{command.place} {command.cwd}"
    _rows(
        ("program", " ".join((command.program, *command.subcommands))),
        ("under", ", ".join(command.wrappers)),
        ("options", "  ".join(command.options)),
        ("operands", "  ".join(command.operands)),
        ("redirects", "  ".join(command.redirects)),
        ("runs in", where),
        *(("does", effect) for effect in command.effects),
        *(("note", note) for note in command.notes),
        indent=5,
    )


def _print_layer(layer: "LayerVerdicts") -> None:
    traits = [
        *(["base"] if layer.is_base else []),
        *([] if layer.enforces else ["monitor mode"]),
        *(["default packs only"] if layer.name == DEFAULTS_LAYER else []),
    ]
    _heading(f"Layer {layer.name}" + (f" ({', '.join(traits)})" if traits else ""))
    for verdict in layer.verdicts:
        say(
            (f"  {verdict.effect.upper():<7}", EFFECT_STYLES[verdict.effect]),
            f"{verdict.source:<9}",
            (verdict.rule_id, "bold"),
            f"  {verdict.offending}" if verdict.offending else "",
            ("  <- decides" if verdict.is_deciding else "", "bold"),
            ("  <- monitor mode" if verdict.is_monitored else "", "bold"),
            ("  <- lifted by an exception" if verdict.is_lifted else "", "bold"),
        )
    if layer.lifted:
        say("  Lifted by an exception: ", ", ".join(layer.lifted))
    if not layer.verdicts:
        say("  No verdict.")


def _heading(text: str) -> None:
    say()
    say((text, "bold"))


def _rows(*rows: tuple[str, str], indent: int = 2) -> None:
    for label, text in rows:
        if text:
            say((f"{'':<{indent}}{label:<11}", "dim"), text)
