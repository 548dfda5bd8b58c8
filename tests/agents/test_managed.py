"""A repository can switch a user's hook off. It cannot do that to a managed one."""

import pytest

from agent_client.proof.recipes import merge
from tests.support.agents import AGENTS
from tests.support.laptop import NO_MARKER

SWITCHES = {
    "claude-code": (".claude/settings.json", {("disableAllHooks",): True}),
    "codex-cli": (".codex/config.toml", {("features", "hooks"): False}),
    "copilot-cli": (".github/copilot/settings.json", {("disableAllHooks",): True}),
}


@pytest.mark.parametrize("host", SWITCHES)
def test_a_repository_cannot_switch_a_managed_hook_off(laptop, own_etc, host):
    agent, etc, (file, setting) = AGENTS[host], own_etc(laptop), SWITCHES[host]
    merge(laptop.project / file, setting)
    if host == "codex-cli":
        trusted = {("projects", str(laptop.project), "trust_level"): "trusted"}
        merge(laptop.user_home / ".codex/config.toml", trusted)
    laptop.write_policy(NO_MARKER)
    laptop.cli("install", host, "--trust")
    turn = agent.drive(laptop, agent.shell("touch ungated"))
    assert (laptop.project / "ungated").exists(), turn.output
    assert laptop.doctor()["gates"][0]["faults"][0]["code"] == "off-by-repository"

    laptop.cli("install", host, "--managed")
    laptop.home.policy.rename(etc / "checkrein/policy.yaml")
    turn = agent.drive(laptop, agent.shell("mkdir control"), agent.shell("touch marker"))
    assert (laptop.project / "control").exists()
    assert not (laptop.project / "marker").exists()
    assert "Markers are not welcome here" in turn.told
    assert laptop.doctor()["ok"]
    assert "Proven" in laptop.cli("prove", host, PATH=agent.path()).stdout


@pytest.mark.long
def test_opencode_loads_the_managed_plugin_whatever_plugins_a_repository_lists(laptop, own_etc):
    agent, etc = AGENTS["opencode"], own_etc(laptop)
    merge(laptop.project / "opencode.json", {("plugin",): []})
    laptop.cli("install", "opencode", "--managed")
    (etc / "checkrein/policy.yaml").write_text(NO_MARKER)
    turn = agent.drive(laptop, agent.shell("mkdir control"), agent.shell("touch marker"))
    assert (laptop.project / "control").exists()
    assert not (laptop.project / "marker").exists()
    assert "Markers are not welcome here" in turn.told
    assert laptop.doctor()["ok"]
    merge(etc / "opencode/opencode.json", {("plugin",): []})
    assert laptop.doctor()["gates"][0]["faults"][0]["code"] == "missing"
