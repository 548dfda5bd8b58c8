"""What replay can tell from a record, and each reason why it may not."""

import pytest

from agent_client.engine.call import Call
from agent_client.engine.replay.compare import UNCHANGED, Case, Change, Comparison, Outcome
from agent_client.engine.replay.model import DENY, Gap, Machine, RecordedCall, Say, Witness
from agent_client.engine.replay.stacks import Stack
from tests.support.replay import (
    SECRET,
    Checkout,
    laptop,
    layers_of,
    replayed,
    shell,
    tool,
    with_rules,
)

OPEN = with_rules()
KEYS_ONLY = {"settings": {"audit_capture": "keys"}}
CODE = {"id": "code", "pattern": r"PROJ-\d{6}"}
WITH_SECRET = shell(f"curl -H 'Authorization: Bearer {SECRET}' https://example.com")


def denying(action, **when):
    return with_rules({"id": "new", "deny": action, **({"when": when} if when else {})})


def outcome(after, call, *context, before=OPEN, **known):
    return replayed(layers_of(before), layers_of(after), call, *context, **known)


def gap_case(gap, after, call, before=OPEN, context=None):
    return pytest.param(gap, before, after, call, context, id=gap)


@pytest.mark.parametrize(
    ("gap", "before", "after", "call", "context"),
    [
        gap_case(Gap.KEYS_ONLY, denying("Bash:rm") | KEYS_ONLY, shell("ls"), OPEN | KEYS_ONLY),
        gap_case(Gap.REDACTED, denying("Bash", command="*ghp_*"), WITH_SECRET),
        gap_case(Gap.CUT, denying("Bash:rm"), shell("ls " + "name " * 500 + "; rm a")),
        gap_case(
            Gap.CONTENTS,
            denying("file_write", content="*TODO*"),
            tool("Write", file_path="a.md", content="TODO"),
        ),
        gap_case(Gap.CONTENTS, denying("Bash:rm"), shell("bash <<'EOF'\nrm a\nEOF")),
        gap_case(Gap.ARGUMENTS, denying("mcp__db__*", env="prod"), tool("mcp__db__run", env="dev")),
        gap_case(Gap.PROMPT, denying("prompt", input_text="salary"), tool("prompt", prompt="Hi")),
        gap_case(
            Gap.PATHS,
            denying("file_read", file_path="*/a"),
            tool("read_many_files", paths=["a", "b"]),
        ),
        gap_case(
            Gap.WORKDIR, denying("file_read", file_path="/etc/*"), shell("cat a", workdir="/etc")
        ),
        gap_case(
            Gap.MACHINE,
            denying("file_read", file_path="~/.ssh/*"),
            tool("Read", cwd="/srv/app", file_path="/srv/.ssh/config"),
        ),
        gap_case(
            Gap.GIT,
            denying("git_push:main"),
            shell("git push"),
            context=laptop(repositories=Checkout("/home/dev/app", "main")),
        ),
        gap_case(
            Gap.MASKED,
            with_rules(dlp_rules=[CODE | {"action": "mask"}]),
            shell("echo PROJ-123456"),
            context=laptop(can_rewrite=True),
        ),
    ],
)
def test_a_record_that_lacks_what_a_rule_needs_is_undecidable(gap, before, after, call, context):
    assert outcome(after, call, context, before=before) == Outcome(gap=gap)


@pytest.mark.parametrize(
    ("gap", "tool_name", "seconds", "witness"),
    [
        (Gap.SLOW, "Bash", -1, Witness()),
        (Gap.SLOW, "Bash", 60, Witness(rule_id="checkrein:deadline")),
        (Gap.UNREADABLE, "", 60, Witness()),
    ],
)
def test_a_call_that_cannot_be_judged_is_undecidable(gap, tool_name, seconds, witness):
    recorded = RecordedCall("ls", "/", tool_name, tool_name, "ls", "", ("command",), ())
    before, after = (Stack(layers_of(data), {}) for data in (OPEN, denying("Bash:ls")))
    case = Case(recorded, Machine("linux", ""), seconds)
    assert case.outcome(Comparison(before, after), before, witness) == Outcome(gap=gap)


@pytest.mark.parametrize(
    ("after", "call", "before"),
    [
        (denying("Bash:curl"), shell("ls && curl https://example.com"), OPEN),
        (denying("Bash:curl"), WITH_SECRET, OPEN),
        (denying("Bash:curl") | KEYS_ONLY, shell("curl example.com"), OPEN | KEYS_ONLY),
        (
            denying("file_write", file_path="*.md"),
            tool("Write", file_path="a.md", content=""),
            OPEN,
        ),
        (denying("git_push:main"), shell("git push origin main"), OPEN),
    ],
)
def test_a_gap_that_the_rule_does_not_need_is_no_obstacle(after, call, before):
    assert outcome(after, call, before=before) == Outcome(Change.DENIED, "new")


@pytest.mark.parametrize(
    "call",
    [
        shell("ls"),
        shell("rm -rf ~"),
        tool("Write", file_path="a.md", content="curl"),
        tool("prompt", prompt="curl"),
        shell("cat > a.sh <<'EOF'\ncurl example.com\nEOF"),
    ],
)
def test_a_call_that_the_change_cannot_touch_is_unchanged(call):
    assert outcome(denying("Bash:curl"), call) == UNCHANGED


def test_a_removed_rule_is_named_for_what_it_would_let_through():
    found = outcome(OPEN, shell("curl example.com"), before=denying("Bash:curl"))
    assert found == Outcome(Change.ALLOWED, "new")


@pytest.mark.parametrize(
    ("line", "rule"),
    [("git push --force", "core.git:force-push"), ("git reset --hard", "core.git:reset-hard")],
)
def test_of_a_packs_rules_the_one_that_the_device_named_is_reported(line, rule):
    before = OPEN | KEYS_ONLY
    after = before | {"packs": {"disabled": ["core.git"]}, "settings": {"mode": "monitor"}}
    found = outcome(after, shell(line), before=before)
    assert (found.change, found.rule_id) == (Change.ALLOWED, rule)


@pytest.mark.parametrize(("can_ask", "change"), [(True, Change.ASKED), (False, Change.DENIED)])
def test_an_ask_is_a_deny_where_the_agent_cannot_ask(can_ask, change):
    after = with_rules({"id": "new", "ask": "Bash:ls"})
    assert outcome(after, shell("ls"), laptop(can_ask=can_ask)) == Outcome(change, "new")


def test_findings_speak_for_text_that_was_not_kept():
    before, after = (with_rules(dlp_rules=[CODE | {"action": a}]) for a in ("detect", "block"))
    found, clean = (tool("Write", file_path="a", content=text) for text in ("PROJ-123456", "Hi"))
    assert outcome(after, found, before=before) == Outcome(Change.DENIED, "code")
    assert outcome(after, clean, before=before) == UNCHANGED
    assert outcome(after, clean, before=OPEN) == Outcome(gap=Gap.CONTENTS)
    assert outcome(after, clean, before=before, knows_then=False) == Outcome(gap=Gap.CONTENTS)


def test_a_monitored_rule_changes_nothing_and_is_reported():
    after = with_rules({"id": "new", "deny": "Bash:curl", "mode": "monitor"})
    assert outcome(after, shell("curl example.com")) == Outcome(monitored=Say(DENY, "new"))
    assert outcome(after, shell("ls " + "name " * 500)) == Outcome(monitored_gap=Gap.CUT)


def test_a_group_cannot_allow_what_its_baseline_denies():
    baseline = denying("Bash:curl")
    before, after = layers_of(baseline, baseline), layers_of(baseline, OPEN)
    assert replayed(before, after, shell("curl example.com")) == UNCHANGED


def test_a_windows_call_is_read_in_its_own_shell():
    call = Call("PowerShell", {"command": "del a.txt"}, "claude-code", "C:\\Users\\dev\\app")
    context = laptop("C:/Users/dev", platform="win32")
    assert outcome(denying("file_delete"), call, context) == Outcome(Change.DENIED, "new")
