"""Drives the agent CLIs that `make agents` installed, with a dummy key and no network."""

import socket
import sys
from pathlib import Path
from subprocess import check_output

from agent_client.hosts import HOSTS
from agent_client.proof.apis import ToolCall
from agent_client.proof.recipes import RECIPES, merge
from agent_client.proof.turn import scrubbed_environment, take_turn
from tests.support.programs import REPOSITORY, missing, require

TOOLS = REPOSITORY / ".tools"
# It offers the tool `mark`, which creates the file `name`.
MCP_SERVER = {
    "command": sys.executable,
    "args": ["-I", str(Path(__file__).with_name("mcp_server.py"))],
}
# For each agent: its config file, what that must hold, and its name for the tool.
MCP = {
    "claude-code": (".claude.json", ("mcpServers", "demo"), MCP_SERVER, "mcp__demo__mark"),
    "codex-cli": (
        ".codex/config.toml",
        ("mcp_servers", "demo"),
        MCP_SERVER | {"default_tools_approval_mode": "approve"},
        "mark",
    ),
    "gemini-cli": (".gemini/settings.json", ("mcpServers", "demo"), MCP_SERVER, "mcp_demo_mark"),
    "copilot-cli": (
        ".copilot/mcp-config.json",
        ("mcpServers", "demo"),
        MCP_SERVER | {"type": "local", "tools": ["*"]},
        "demo-mark",
    ),
    "opencode": (
        ".config/opencode/opencode.json",
        ("mcp", "demo"),
        {"type": "local", "command": [MCP_SERVER["command"], *MCP_SERVER["args"]]},
        "demo_mark",
    ),
    "kimi": (".kimi-code/mcp.json", ("mcpServers", "demo"), MCP_SERVER, "mcp__demo__mark"),
    "hermes": (".hermes/config.yaml", ("mcp_servers", "demo"), MCP_SERVER, "mcp__demo__mark"),
}


class Agent:
    def __init__(self, name):
        self.name, self.recipe = name, RECIPES[name]
        self.shell, self.write, self.read = self.recipe.shell, self.recipe.write, self.recipe.read

    def mcp(self, laptop, marker):
        file, keys, server, tool = MCP[self.name]
        merge(laptop.user_home / file, {keys: server})
        return ToolCall(tool, {"name": str(marker)}, "mcp__demo" if tool == "mark" else "")

    def path(self):
        """A PATH on which this agent can run."""
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            missing("a loopback-only network: run under tests/support/offline.sh")
        folder = TOOLS / ("hermes/bin" if self.name == "hermes" else "agents/node_modules/.bin")
        if not (folder / HOSTS[self.name].programs[0]).exists():
            missing(f"{self.name}: run `make agents`")
        own = TOOLS / "node/bin"
        node = own if own.exists() else Path(require("node")).resolve().parent
        if self.name == "kimi" and check_output([node / "node", "--version"]) < b"v22":
            missing("Node.js 22, for Kimi")
        return f"{folder}:{node}:/usr/bin:/bin"

    def drive(self, laptop, *calls, **options):
        # A project's hook is `checkrein` on the PATH.
        path = f"{self.path()}:{Path(sys.executable).parent}"
        environment = laptop.environment | scrubbed_environment(
            laptop.user_home, laptop.project, path
        )
        # Copilot would unpack itself for every test.
        environment["XDG_CACHE_HOME"] = str(TOOLS / "cache")
        program = [*laptop.wrapper, f"{path.partition(':')[0]}/{HOSTS[self.name].programs[0]}"]
        return take_turn(self.recipe, program, environment, *calls, **options)


AGENTS = {name: Agent(name) for name in RECIPES}
MAIN_AGENTS = ("claude-code", "codex-cli", "gemini-cli")


def seen(host, phase, ability):
    """The families for which the adapter says that a test has seen this."""
    claims = (c for c in HOSTS[host].claims if (c.phase, c.ability) == (phase, ability))
    return [family for claim in claims for family in claim.seen]
