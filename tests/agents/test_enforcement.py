"""What each real agent does with the installed hook's answers."""

import json
from pathlib import Path

import pytest

from agent_client.hosts import HOSTS
from agent_client.hosts.coverage import ASK, DENY, MCP, Phase
from agent_client.hosts.setup import Scope
from agent_client.install.codex_trust import CodexTrust
from agent_client.install.hook_file import HookFile
from tests.support.agents import AGENTS, MAIN_AGENTS, seen
from tests.support.laptop import NO_MARKER

POLICY = """\
rules:
  - {id: no-touch, deny: 'Bash:touch', reason: Markers are not welcome here.}
  - {id: no-locks, deny: file_write, when: {file_path: '*.lock'}, reason: Lock files are generated.}
  - {id: ask-ln, ask: 'Bash:ln', reason: Links need a second look.}
  - {id: warn-cp, warn: 'Bash:cp', reason: Copies go stale.}
  - {id: no-private, deny: mcp__demo__mark, when: {name: '*private'}, reason: That name is taken.}
  - {id: rest, allow: '*'}
dlp_rules:
  - {id: project-code, pattern: 'PROJ-\\d{6}', action: block}
"""
each_agent = pytest.mark.parametrize("host", AGENTS)


def install(laptop, host, policy=POLICY):
    laptop.write_policy(policy)
    laptop.cli("install", host, "--trust")
    return AGENTS[host]


def is_enforcing(laptop, agent):
    told = agent.drive(laptop, agent.shell("touch marker")).told
    assert (laptop.project / "marker").exists() != ("no-touch" in told), told
    return "no-touch" in told


@pytest.mark.every_agent
@each_agent
def test_each_control_runs_each_denied_call_does_not_and_the_model_is_told_why(laptop, host):
    agent, project = install(laptop, host), laptop.project
    (project / "source").write_text("text")
    # Each call, the file that it makes, and the reason why it should not.
    script = [
        (agent.shell("mkdir control"), "control", ""),
        (agent.shell("echo hi && touch marker"), "marker", "Markers are not welcome here."),
        (agent.write(project / "notes.txt", "hello"), "notes.txt", ""),
        (agent.write(project / "deps.lock", "hello"), "deps.lock", "Lock files are generated."),
        (agent.shell("cp source copy"), "copy", ""),
        (agent.shell("ln source link"), "link", "Links need a second look."),
    ]
    if MCP in seen(host, Phase.TOOL, DENY):
        script += [
            (agent.mcp(laptop, project / "fine"), "fine", ""),
            (agent.mcp(laptop, project / "private"), "private", "That name is taken."),
        ]
    turn = agent.drive(laptop, *(call for call, _, _ in script))
    assert len(turn.results) == len(script), turn.output
    for (_, file, reason), told in zip(script, turn.results, strict=True):
        assert (project / file).exists() == (not reason), told
        assert reason in told

    events = laptop.events()
    calls = [event for event in events if event["kind"] == "tool"]
    asked = "ask" if seen(host, Phase.TOOL, ASK) else "deny"
    expected = ["allow", "deny", "allow", "deny", "warn", asked, "allow", "deny"]
    assert [event["decision"] for event in calls] == expected[: len(script)]
    assert {event["agent"] for event in events} == {host}
    assert {event["evidence"] for event in calls} == {"seen"}
    ran = {event["settles"] for event in events if event["status"] == "ran"}
    allowed = {event["id"] for event in calls if event["decision"] in ("allow", "warn")}
    # Kimi does not always report that a call ran.
    assert ran <= allowed if host == "kimi" else ran == allowed


@each_agent
def test_a_blocked_prompt_never_reaches_the_model_where_that_is_claimed(laptop, host):
    agent = install(laptop, host)
    turn = agent.drive(laptop, prompt="Look up PROJ-123456.")
    is_blocked = bool(seen(host, Phase.PROMPT, DENY))
    assert ("PROJ-123456" not in json.dumps(turn.requests)) == is_blocked
    assert [(event["policy_id"], event["status"]) for event in laptop.events()] == [
        ("project-code", "blocked" if is_blocked else "unknown")
    ]


@pytest.mark.long
def test_copilot_is_answered_through_claudes_file_and_its_call_is_recorded_once(laptop):
    agent = install(laptop, "copilot-cli")
    laptop.cli("install", "claude-code", CLAUDE_CONFIG_DIR=str(laptop.project / ".claude"))
    agent.drive(laptop, agent.shell("mkdir control"))
    laptop.cli("uninstall", "copilot-cli")
    assert is_enforcing(laptop, agent)
    calls = [event for event in laptop.events() if event["kind"] == "tool"]
    assert [(event["agent"], event["decision"]) for event in calls] == [
        ("copilot-cli", "allow"),
        ("copilot-cli", "deny"),
    ]


def test_no_objection_leaves_the_hosts_own_permission_check_in_place(laptop):
    agent = install(laptop, "claude-code")
    agent.drive(laptop, agent.shell("mkdir made"), approve=False)
    assert laptop.events()[-1]["subject"] == "mkdir made"
    assert not (laptop.project / "made").exists()


@pytest.mark.parametrize("host", MAIN_AGENTS)
def test_a_hook_whose_interpreter_is_gone_stops_the_call(laptop, host):
    agent = install(laptop, host)
    config = laptop.status()["hooks"][0]["config"]
    with open(config) as file:
        settings = json.load(file)
    del settings["hooks"][list(HOSTS[host].events)[1]]
    entry = settings["hooks"][HOSTS[host].tool_event][0]["hooks"][0]
    entry["command"] = "/gone" + entry["command"]
    with open(config, "w") as file:
        json.dump(settings, file)
    if host == "codex-cli":
        trust_as_it_stands(config)
    assert agent.drive(laptop, agent.shell("mkdir made")).told
    assert not (laptop.project / "made").exists()


def trust_as_it_stands(config):
    codex = HOSTS["codex-cli"]
    trust = CodexTrust(HookFile(codex, *codex.configs(Scope.USER, Path(config), codex.hooks(""))))
    trust.grant()
    trust.save()


def test_codex_skips_the_hook_until_it_is_trusted_as_install_says(laptop):
    laptop.write_policy(NO_MARKER)
    assert "Not enforcing yet" in laptop.cli("install", "codex-cli").stdout
    assert "--trust" in laptop.status()["hooks"][0]["problem"]
    assert not is_enforcing(laptop, AGENTS["codex-cli"])


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR"),
        ("codex-cli", "CODEX_HOME"),
        ("gemini-cli", "GEMINI_CLI_HOME"),
    ],
)
def test_install_follows_an_agent_to_another_config_folder(laptop, host, variable):
    laptop.environment[variable] = str(laptop.user_home / "it's moved")
    assert is_enforcing(laptop, install(laptop, host))


@pytest.mark.parametrize("host", MAIN_AGENTS)
@pytest.mark.parametrize(
    ("ability", "prefix"), [("reads_bom", "\ufeff"), ("reads_comments", "// Mine.\n")]
)
def test_what_we_assume_of_an_agents_config_parser_is_true(laptop, host, ability, prefix):
    agent = install(laptop, host)
    with open(laptop.status()["hooks"][0]["config"], "r+") as file:
        text = file.read()
        file.seek(0)
        file.write(prefix + text)
    told = agent.drive(laptop, agent.shell("touch marker")).told or ""
    assert ("no-touch" in told) == getattr(HOSTS[host], ability)
