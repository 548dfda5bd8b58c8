import json

import pytest

from tests.agent_client.engine.support import denying
from tests.support.laptop import NO_MARKER


def explained(laptop, *arguments, **options):
    return json.loads(laptop.cli("explain", "--json", *arguments, **options).stdout)


def test_with_no_install_the_default_packs_decide_and_nothing_is_written(laptop):
    shown = laptop.cli("explain", "sudo git -C app reset --hard").stdout
    assert shown.startswith("DENY by core.git:reset-hard, in the built-in layer\n")
    assert all(words in shown for words in ("Instead", "git reset", "under      sudo", "decides"))
    assert laptop.cli("explain", "ls", "--exit-code").stdout.startswith("ALLOW")
    assert list(laptop.user_home.iterdir()) == []


def test_layers_of_the_machine_are_shown_and_no_event_is_recorded(laptop):
    laptop.write_policy(NO_MARKER)
    (laptop.project / "checkrein.yaml").write_text("rules: [{id: no-make, ask: 'Bash:make'}]")
    report = explained(laptop, "make && ls", "--exit-code", status=1)
    assert (report["decision"]["effect"], report["decision"]["layer"]) == ("ask", "repository")
    assert [(layer["name"], layer["is_deciding"]) for layer in report["layers"]] == [
        ("user", False),
        ("repository", True),
    ]
    assert [path.name for path in laptop.home.path.iterdir()] == ["policy.yaml"]


def test_named_policy_stands_alone_and_reads_any_kind_of_call(laptop):
    laptop.write_policy("rules: [{deny: '*'}]")
    policy = denying("id: gate, deny: [file_read, prompt, 'Bash:del'], clients: codex-cli")
    (laptop.project / "draft.yaml").write_text(policy)
    for call in (
        ["--tool", "Read", '{"file_path": "a"}'],
        ["--prompt", "hello"],
        ["--shell", "CMD", "-"],
    ):
        options = ["--policy", "draft.yaml", "--host", "codex-cli", *call]
        assert explained(laptop, *options, stdin="d^el a\r\n")["decision"]["rule_id"] == "gate"
    assert explained(laptop, "--policy", "draft.yaml", "cat a")["decision"]["effect"] == "allow"


def test_it_says_what_the_hook_would_when_the_policy_is_broken_or_a_rule_is_lifted(laptop):
    laptop.write_policy(NO_MARKER)
    laptop.cli("allowlist", "add", "no-touch", "--reason", "Fixtures need markers.")
    report = explained(laptop, "touch a")
    assert report["decision"]["rule_id"] == "checkrein:exception"
    assert report["layers"][0]["verdicts"][0]["rule_id"] == "no-touch"
    shown = laptop.cli("explain", "touch a; git reset --hard").stdout
    assert "no-touch  touch a  <- lifted by an exception" in shown
    assert "git reset --hard  <- decides\n" in shown
    laptop.write_policy("rules: [")
    assert explained(laptop, "ls")["decision"]["rule_id"] == "checkrein:invalid-policy"


def test_escapes_in_the_command_are_spelled_out(laptop):
    shown = laptop.cli("explain", "git reset --hard '\x1b[2J\u202e[bold]\x9b'").stdout
    assert "\\x1b[2J\\u202e[bold]\\x9b" in shown
    assert all(line.isprintable() for line in shown.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([" "], 2, "empty"),
        (["--tool", "Read", "a"], 2, "JSON object"),
        (["--policy", "none.yaml", "ls"], 1, "no file at none.yaml"),
    ],
)
def test_bad_input_names_its_cause(laptop, arguments, status, words):
    assert words in laptop.cli("explain", *arguments, status=status).stderr
