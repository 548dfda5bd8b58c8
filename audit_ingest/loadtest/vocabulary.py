"""What simulated agents do. Every command here is text for an audit line, and is never run.

In a template, `{area}`, `{noun}` and `{verb}` are common words, `{path}` is a source file, `{n}` is
one of 10,000 numbers, and `{hex}` hardly ever repeats.
"""

from typing import NamedTuple


class Action(NamedTuple):
    weight: int
    # The canonical tool and method, and the host's name for the tool.
    names: tuple[str, str, str]
    args_keys: tuple[str, ...]
    subjects: tuple[str, ...]
    decision: str = "allow"
    rule: str = "allow-the-rest"
    reason: str = ""
    monitored: str = ""


def _words(text: str) -> list[str]:
    return text.split()


AREAS = _words(
    "api auth billing cache catalog checkout cli config core dashboard email export gateway "
    "inventory jobs ledger metrics mobile notify orders payments reports routing search shipping "
    "storage sync telemetry users web"
)
NOUNS = _words(
    "account adapter address batch buffer cart channel client coupon cursor customer device "
    "document event filter handler header index invoice item label layout limit loader locale "
    "message migration model parser payload plan price profile queue quota receipt record refund "
    "request resolver router schema serializer session stream template token upload view worker"
)
VERBS = _words(
    "add build check clean create decode fetch fix format handle list load merge parse refresh "
    "remove render retry save send split update validate wrap"
)
FOLDERS = _words("src src src lib tests tests internal packages services docs")
SUFFIXES = _words("py py py ts ts tsx go rs java md json yaml sql")
# By how many in a hundred devices use each.
AGENTS = {
    "claude-code": 45,
    "codex-cli": 20,
    "cursor": 12,
    "copilot-cli": 10,
    "gemini-cli": 7,
    "opencode": 4,
    "kimi": 2,
}
# A detector and its category, the most frequent first.
DETECTORS = (
    *[("email", "pii")] * 12,
    *[("jwt", "secret")] * 4,
    *[("github-token", "secret")] * 2,
    ("aws-access-key", "secret"),
    ("private-key", "secret"),
)


def _shell(weight: int, program: str, *arguments: str, **verdict: str) -> Action:
    subjects = tuple(f"{program} {each}" for each in arguments)
    return Action(
        weight, ("Bash", program, "Bash"), ("command", "description"), subjects, **verdict
    )


def _mcp(weight: int, tool: str, *keys: str) -> Action:
    return Action(weight, (f"mcp__{tool}", "*", f"mcp__{tool}"), keys, ("",))


_FILE = ("{cwd}/{path}",)
ACTIONS = (
    Action(520, ("file_read", "read", "Read"), ("file_path",), _FILE),
    Action(280, ("file_write", "write", "Edit"), ("file_path", "new_string", "old_string"), _FILE),
    Action(70, ("file_write", "write", "Write"), ("content", "file_path"), _FILE),
    Action(170, ("file_search", "search", "Grep"), ("path", "pattern"), ("{cwd}/src/{area}",)),
    Action(
        30,
        ("http", "GET", "WebFetch"),
        ("prompt", "url"),
        (
            "https://docs.example.com/{area}/{noun}#{verb}",
            "https://git.example.com/{area}/pull/{n}",
        ),
    ),
    _mcp(20, "tracker__get_issue", "issue_number"),
    _mcp(10, "tracker__create_issue", "body", "labels", "title"),
    _mcp(10, "database__query", "sql"),
    _shell(
        260,
        "git",
        "status --short",
        "diff -- {path}",
        "log --oneline -20",
        "show {hex} --stat",
        "checkout -b {area}/{verb}-{noun}-{n}",
        'add {path} && git commit -m "{verb} the {noun} in {area} (#{n})"',
    ),
    _shell(90, "rg", '-n "{verb}_{noun}" src/{area}', "-l 'class .*{noun}' | head -20"),
    _shell(80, "pytest", "-q tests/{area}/test_{noun}.py", "-x -k {verb}_{noun} 2>&1 | tail -30"),
    _shell(80, "npm", "test -- {noun}", "run build", "run lint -- --fix {path}", "ci"),
    _shell(70, "ls", "-la", "{cwd}/src/{area}"),
    _shell(60, "sed", "-n '1,{n}p' {path}"),
    _shell(50, "cat", "{path}", "/tmp/{area}-{hex}.log | tail -50"),
    _shell(
        40,
        "python",
        "manage.py migrate {area}",
        "- <<'EOF'\nimport json\nfrom pathlib import Path\n\n"
        'rows = json.loads(Path("fixtures/{area}/{noun}_{n}.json").read_text())\n'
        'seen = set()\nfor row in rows:\n    if row["{noun}_id"] in seen:\n'
        '        print("cannot {verb}", row)\n    seen.add(row["{noun}_id"])\n'
        'print(len(seen), "distinct — done")\nEOF',
    ),
    _shell(30, "go", "test ./internal/{area}/... -run {noun}", "vet ./..."),
    _shell(20, "cargo", "test -p {area} {verb}_{noun}", "check"),
    _shell(30, "docker", "compose logs --tail 100 {area}", "build -t {area}:{hex} ."),
    _shell(20, "kubectl", "-n {area} get pods", "-n {area} logs {noun}-{hex}"),
    _shell(20, "curl", "-s http://localhost:8080/v1/{area}/{noun}/{n} | jq ."),
    _shell(12, "pip", "install {area}-{noun}", decision="warn", rule="new-package", reason="New."),
    _shell(
        12,
        "git",
        "push origin {area}/{verb}-{noun}-{n}",
        decision="ask",
        rule="review-pushes",
        reason="A push leaves this machine.",
    ),
    _shell(4, "psql", "-h {area}-db -c 'select * from {noun}'", rule="no-sql", monitored="deny"),
    _shell(
        8,
        "git",
        "push --force origin main",
        "reset --hard {hex}",
        decision="deny",
        rule="keep-history",
        reason="This discards work that may exist nowhere else. Use a new branch.",
    ),
    _shell(
        1,
        "terraform",
        "destroy -target module.{area}",
        decision="deny",
        rule="keep-infrastructure",
        reason="Only the pipeline changes infrastructure.",
    ),
    Action(
        6,
        ("file_read", "read", "Read"),
        ("file_path",),
        ("{cwd}/.env", "{cwd}/deploy/{area}/credentials.json"),
        decision="deny",
        rule="no-secret-files",
        reason="This file holds secrets.",
    ),
)
PROMPT = Action(0, ("prompt", "*", "prompt"), ("prompt",), ("",), rule="")
