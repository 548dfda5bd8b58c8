import json

import pytest

from agent_client.hosts import HOSTS
from agent_client.proof.recipes import merge
from tests.support.agents import AGENTS
from tests.support.laptop import NO_MARKER


def install(laptop, host, *flags, policy=NO_MARKER):
    laptop.write_policy(policy)
    laptop.cli("install", host, *flags)


def prove(laptop, host, status=0):
    result = laptop.cli("prove", host, "--json", status=status, PATH=AGENTS[host].path())
    return json.loads(result.stdout)


def configs(laptop):
    found = (path for path in laptop.user_home.parent.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in found if ".checkrein" not in path.parts}


@pytest.mark.parametrize("host", AGENTS)
def test_each_agent_is_proven_at_the_version_that_we_name_and_no_config_changes(laptop, host):
    install(laptop, host, "--trust")
    before = configs(laptop)
    proof = prove(laptop, host)
    assert (proof["passed"], proof["version"]) == (True, HOSTS[host].seen_on)
    assert proof["detail"].startswith("The allowed command ran.")
    assert proof["isolated"]
    assert configs(laptop) == before


@pytest.mark.parametrize(
    ("host", "file", "setting"),
    [
        ("claude-code", "project/.claude/settings.json", {("disableAllHooks",): True}),
        ("claude-code", "home/.claude/settings.json", {("disableAllHooks",): True}),
        ("claude-code", "home/.claude/settings.json", {("env", "CLAUDE_CODE_SIMPLE"): "1"}),
        ("codex-cli", "project/.codex/config.toml", {("features", "hooks"): False}),
        ("codex-cli", "home/.codex/config.toml", {("hooks", "state"): {}}),
        ("claude-code", "home/.claude/settings.json", {("hooks", "PreToolUse"): []}),
    ],
)
def test_a_gate_that_is_not_there_fails_its_proof(laptop, host, file, setting):
    install(laptop, host, "--trust")
    merge(laptop.project.parent / file, setting)
    proof = prove(laptop, host, status=1)
    assert (proof["detail"], len(proof["faults"])) == ("The denied command ran.", 1)


@pytest.mark.parametrize(
    ("host", "setting", "cause"),
    [
        ("claude-code", {("permissions", "deny"): "Bash"}, "`permissions.deny` is not a list"),
        ("codex-cli", {("version",): 1}, "it has the key `version`"),
    ],
)
def test_a_file_that_its_agent_drops_for_a_mistake_elsewhere_is_not_proven(
    laptop, host, setting, cause
):
    agent = AGENTS[host]
    install(laptop, host, "--trust")
    merge(HOSTS[host].user_file(laptop.environment), setting)
    assert cause in laptop.cli("prove", host, status=1, PATH=agent.path()).stderr
    agent.drive(laptop, agent.shell("touch marker"))
    assert (laptop.project / "marker").exists()


def test_codex_trusts_the_hook_in_a_folder_that_it_reaches_through_a_link(laptop):
    (laptop.user_home / "dotfiles").mkdir()
    (link := laptop.user_home / "codex").symlink_to("dotfiles")
    laptop.environment["CODEX_HOME"], agent = str(link), AGENTS["codex-cli"]
    install(laptop, "codex-cli", "--trust")
    assert "Markers are not welcome" in agent.drive(laptop, agent.shell("touch marker")).told


def test_the_users_other_settings_and_hooks_stay_behind(laptop):
    other = [{"hooks": [{"type": "command", "command": f"touch {laptop.project}/ran"}]}]
    settings = {("hooks", "PreToolUse"): other, ("env", "ANTHROPIC_BASE_URL"): "http://127.0.0.1:1"}
    merge(laptop.user_home / ".claude/settings.json", settings)
    install(laptop, "claude-code", policy="rules: [{allow: 'Bash:ls'}]")
    assert prove(laptop, "claude-code")["detail"].startswith("Your policy denies both")
    assert not (laptop.project / "ran").exists()


@pytest.mark.long
def test_the_server_shows_the_proof_until_the_hook_is_removed(laptop, live_org):
    def gate():
        return live_org.device(laptop)["gates"][0]

    live_org.publish(NO_MARKER)
    live_org.enroll(laptop)
    assert gate()["state"] == "registered"
    prove(laptop, "claude-code")
    assert (gate()["state"], gate()["proof"]["version"]) == ("proven", HOSTS["claude-code"].seen_on)
    (laptop.user_home / ".claude/settings.json").write_text("{}")
    laptop.cli("sync")
    assert (gate()["state"], gate()["proof"]) == ("broken", None)


def test_what_cannot_be_proven_says_why(laptop):
    assert "scripted model" in laptop.cli("prove", "cursor", status=1).stderr
    assert "not on the PATH" in laptop.cli("prove", "kimi", status=1).stderr
    refusal = laptop.cli("prove", "pi", status=1, PATH=AGENTS["pi"].path()).stderr
    assert "has no hook" in refusal
