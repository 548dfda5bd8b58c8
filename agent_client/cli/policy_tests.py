import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_client.cli.output import counted, json_option, say, say_json
from agent_client.cli.trial import FILE, layer_of, read_policy
from agent_client.errors import ClientError
from agent_client.home import Home
from agent_client.posture.locations import EXPLICIT_LAYER, USER_LAYER, policy_files

if TYPE_CHECKING:
    from agent_client.engine.policy_tests import Outcome

_LAYERS = ("organisation", "group", "system", "user", "explicit", "repository")


@click.command("test")
@click.argument("files", nargs=-1, type=FILE)
@click.option("--policy", "more", type=FILE, multiple=True, help="The same as naming FILES.")
@click.option(
    "--layer",
    type=click.Choice(_LAYERS, case_sensitive=False),
    help="The layer that FILES are for. By default, user, or repository for a checkrein.yaml.",
)
@json_option
def run_policy_tests(
    files: tuple[Path, ...], more: tuple[Path, ...], layer: str | None, as_json: bool
) -> None:
    """Run the `tests:` of policy files: those named, or all that apply in this folder."""
    from agent_client.engine.policy_tests import run_tests

    named = [(layer or layer_of(path), path) for path in (*files, *more)]
    results = [
        (path, outcome)
        for name, path in named or _local_files()
        for outcome in run_tests(read_policy(path), layer=name)
    ]
    failed = sum(not outcome.passed for _, outcome in results)
    if as_json:
        tests = [{"path": str(path), **outcome.to_data()} for path, outcome in results]
        say_json({"version": 1, "passed": len(tests) - failed, "failed": failed, "tests": tests})
    elif results:
        for path, outcome in results:
            _print(path, outcome)
        say(f"{counted(len(results), 'test')}: {len(results) - failed:,} passed, {failed:,} failed")
    else:
        say("There are no tests. Add some, as in `tests: [{shell: git status, expect: allow}]`.")
    if failed:
        raise SystemExit(1)


def _local_files() -> list[tuple[str, Path]]:
    home = Home.from_environment()
    # On an enrolled machine the user's file only adds to the base, as an explicit one does.
    own = EXPLICIT_LAYER if home.device.exists() else USER_LAYER
    found = [
        (own if layer == USER_LAYER else layer, Path(path))
        for layer, path in policy_files(home, os.getcwd(), os.environ, ())
        if os.path.lexists(path)
    ]
    if not found:
        raise ClientError(f"There is no policy at {home.policy}. Name a file to test.")
    return found


def _print(path: Path, outcome: "Outcome") -> None:
    status = ("PASS  ", "green") if outcome.passed else ("FAIL  ", "bold red")
    say(status, f"{path}:{outcome.line}  ", outcome.name)
    if not outcome.passed:
        expected = " by ".join(filter(None, (outcome.expected, outcome.expected_rule)))
        got = " by ".join(filter(None, (outcome.got, outcome.rule_id)))
        say(f"      Expected {expected}, got {got}. {outcome.reason}".rstrip())
