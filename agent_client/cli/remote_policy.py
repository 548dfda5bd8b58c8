"""`checkrein policy`: a server's policy as a file. docs/policy-as-code.md has the exit codes."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from agent_client.cli.output import counted, json_option, say, say_json
from agent_client.errors import ClientError
from agent_client.policy_as_code import transfer
from agent_client.policy_as_code.admin_api import AdminApi, Answer
from agent_client.policy_as_code.local import PolicyFile, UnreadableFile
from agent_client.policy_as_code.standing import Standing
from agent_client.sync.server import ServerError

FAILED, CONFLICT, TROUBLE = 1, 3, 4
_MOST_REPLAY_DAYS = 90
_SLUG = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")
_DIRECTION_STYLES = {"looser": "bold red", "mixed": "yellow", "stricter": "green", "neutral": ""}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class Job:
    api: AdminApi
    slug: str
    file: PolicyFile
    as_json: bool

    def report(self, **fields: Any) -> None:
        say_json({"version": 1, "policy": self.slug, "path": str(self.file.path), **fields})


@click.group()
def policy() -> None:
    """Keep one of the server's policies in a file.

    The API token comes from CHECKREIN_TOKEN, or from stdin with --token-stdin.
    """


def _command(run: Callable[..., None]) -> click.Command:
    """Gives `run` a `Job` made of the options that all share, and its failures their exit codes."""

    @wraps(run)
    def command(
        path: Path, slug: str | None, server: str, token_stdin: bool, as_json: bool, **own: Any
    ) -> None:
        file = PolicyFile(path)
        token = sys.stdin.readline() if token_stdin else os.environ.get("CHECKREIN_TOKEN", "")
        if not (token := token.strip().removeprefix("\ufeff")):
            raise click.UsageError("Put an API token in CHECKREIN_TOKEN, or use --token-stdin.")
        try:
            slug = slug or file.read_lock().policy or "default"
            if not _SLUG.fullmatch(slug):
                raise click.UsageError("Name the policy by its slug, such as `default`.")
            run(Job(AdminApi(server, token), slug, file, as_json), **own)
        except BrokenPipeError:
            raise
        except (ClientError, OSError) as error:
            _fail(error, path, slug, as_json)

    shared = (
        json_option,
        click.option("--token-stdin", is_flag=True, help="Read the API token from stdin."),
        click.option(
            "--server", envvar="CHECKREIN_SERVER", show_envvar=True, required=True, metavar="URL"
        ),
        click.option("--slug", help="The policy. By default the one last pulled, or `default`."),
        click.argument(
            "path", default="policy.yaml", type=click.Path(dir_okay=False, path_type=Path)
        ),
    )
    for option in shared:
        command = option(command)
    return policy.command(run.__name__)(command)


def _fail(error: Exception, path: Path, slug: str | None, as_json: bool) -> NoReturn:
    code, status, detail = "error", TROUBLE, str(error)
    problems: list[dict[str, Any]] = []
    if isinstance(error, transfer.Unseen):
        code, status = "conflict", CONFLICT
    elif isinstance(error, UnreadableFile):
        code, status = "unreadable_file", FAILED
    elif isinstance(error, ServerError):
        code, problems = error.code or code, error.fields.get("problems") or []
        status = {400: FAILED, 409: CONFLICT, 413: FAILED}.get(error.status, TROUBLE)
        # A server that lacks the route says so under the same code.
        if error.code == "not_found" and "no such route" in detail:
            detail = "The server has no such route. It may be older than this client."
        elif error.code == "not_found":
            detail = f"The token's organisation has no policy `{slug}`."
    if as_json:
        say_json({"version": 1, "error": {"code": code, "detail": detail, "problems": problems}})
    else:
        for problem in problems:
            _print_problem(path, ("error: ", "bold red"), problem)
        if not problems:
            say(("Error: ", "bold red"), detail, error=True)
    raise SystemExit(status)


def _print_problem(path: Path, kind: tuple[str, str], problem: dict[str, Any]) -> None:
    place = f":{problem['line']}:{problem.get('column') or 1}" if problem.get("line") else ""
    say(f"{path}{place}: ", kind, str(problem.get("message")), error=True)


@_command
@click.option("--draft", is_flag=True, help="Take the dashboard's unpublished draft.")
@click.option("--merge", is_flag=True, help="Merge the server's changes with the file's own.")
@click.option("--force", is_flag=True, help="Discard the file's own changes.")
def pull(job: Job, draft: bool, merge: bool, force: bool) -> None:
    """Write the latest version to PATH (policy.yaml), and which it is to PATH.lock."""
    if merge and force:
        raise click.UsageError("Choose --merge or --force.")
    pulled = transfer.pull(job.api, job.slug, job.file, draft=draft, merge=merge, force=force)
    path, what = job.file.path, f"{job.slug} version {pulled.policy_version}"
    what = f"the draft over {what}" if draft else what
    messages = {
        "updated": f"Wrote {what} to {path}.",
        "unchanged": f"{path} is already {what}.",
        "kept": f"{path} already builds on {what}. Its own changes were kept.",
        "merged": f"Merged {what} into {path}.",
        "conflicts": f"Merged {what} into {path}, with conflicts. Resolve those marked <<<<<<<.",
    }
    if job.as_json:
        job.report(**asdict(pulled))
    else:
        say(messages[pulled.state])
        if pulled.has_unseen_draft:
            say("The dashboard's draft has unpublished changes. --draft takes them too.")
    if pulled.state == "conflicts":
        raise SystemExit(CONFLICT)


@_command
@click.option(
    "--fail-on",
    type=click.Choice(["any", "looser"]),
    help="Exit with 1 on any difference, or on one that is or may be looser.",
)
def diff(job: Job, fail_on: str | None) -> None:
    """Show how PATH differs from the latest version, and what became looser or stricter."""
    review = _review(job, job.file.required())
    if job.as_json:
        job.report(**{key: review[key] for key in ("base_version", "diff", "changes", "conflict")})
    else:
        for line in review["diff"].splitlines():
            say((line, _DIFF_STYLES.get(line[:1], "")))
        _print_changes(review)
    loosens = any(change["direction"] in ("looser", "mixed") for change in review["changes"])
    if (fail_on == "any" and review["diff"]) or (fail_on == "looser" and loosens):
        raise SystemExit(FAILED)


@_command
@click.option(
    "--replay",
    "days",
    type=click.IntRange(1, _MOST_REPLAY_DAYS),
    metavar="DAYS",
    help="Also judge the fleet's calls of that many days by it.",
)
def test(job: Job, days: int | None) -> None:
    """Have the server check PATH and run its `tests:`. Nothing is published."""
    text = job.file.required()
    review, replay = _review(job, text), None
    if not job.as_json:
        _print_changes(review)
        _print_tests(job.file.path, review)
    if days:
        shown: set[int] = set()

        def on_progress(percent: int) -> None:
            if percent // 10 not in shown and not job.as_json:
                shown.add(percent // 10)
                say(f"Replaying: {percent}%", error=True)

        replay = transfer.replay(job.api, job.slug, text, days=days, on_progress=on_progress)
    if job.as_json:
        job.report(**review, replay=replay)
    elif days and replay:
        say(f"Replay of {counted(days, 'day')}: {replay['summary']}")
    if not review["passed"]:
        raise SystemExit(FAILED)


@_command
@click.option("--note", default="", help="Why, for the policy's history.")
@click.option("--percent", type=click.IntRange(1, 100), help="Roll out to this share of devices.")
@click.option(
    "--halt-above",
    type=click.FloatRange(0, 100),
    help="Halt the rollout if its deny rate is this many points higher.",
)
@click.option("--min-calls", type=click.IntRange(1), help="Calls to judge before it can halt.")
@click.option("--force", is_flag=True, help="Replace a version or a draft that you have not seen.")
def push(job: Job, note: str, force: bool, **options: float | None) -> None:
    """Publish PATH, or propose it where a second admin must approve."""
    stage = {name: value for name, value in options.items() if value is not None}
    pushed = transfer.push(job.api, job.slug, job.file, note=note, stage=stage, force=force)
    what = f"{job.slug} version {pushed.policy_version}"
    share = (
        f" to at least {stage['percent']}% of devices" if stage.get("percent", 100) < 100 else ""
    )
    messages = {
        "published": f"Published {what}{share}.",
        "unchanged": f"{job.file.path} is already {what}.",
        "superseded": "Nothing to do: a later commit has been pushed already.",
        "pending": f"Not published yet: a second admin must approve proposal {pushed.proposal}.",
    }
    if job.as_json:
        job.report(**asdict(pushed))
    else:
        say(messages[pushed.state])


def _review(job: Job, text: str) -> Answer:
    review = job.api.post(f"policies/{job.slug}/review", {"source": text})
    unseen = Standing(job.api, job.slug, job.file).unseen(text) if review["diff"] else ""
    review["conflict"] = unseen or None
    return review


def _print_changes(review: Answer) -> None:
    if not review["diff"]:
        say(f"No difference from version {review['base_version']}.")
    elif not review["changes"]:
        say("Only comments and layout differ.")
    for direction, style in _DIRECTION_STYLES.items():
        for change in review["changes"]:
            if change["direction"] == direction:
                say((f"{direction:10}", style), change["summary"])
    if review["conflict"]:
        say(("A push would be refused. ", "yellow"), review["conflict"], error=True)


def _print_tests(path: Path, review: Answer) -> None:
    for warning in review["warnings"]:
        _print_problem(path, ("warning: ", "yellow"), warning)
    failures = [outcome for outcome in review["tests"] if not outcome["passed"]]
    for outcome in failures:
        expected = " by ".join(filter(None, (outcome["expected"], outcome["expected_rule"])))
        got = " by ".join(filter(None, (outcome["got"], outcome["rule_id"])))
        say(("FAIL  ", "bold red"), f"{path}:{outcome['line']}  ", outcome["name"])
        say(f"      Expected {expected}, got {got}.")
    total = len(review["tests"])
    say(f"{counted(total, 'test')}: {total - len(failures):,} passed, {len(failures):,} failed")


COMMANDS: tuple[click.Command, ...] = (policy,)
