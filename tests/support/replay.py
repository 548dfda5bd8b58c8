"""Records a call as a device would, and replays the record."""

import json

from agent_client.audit.events import call_event
from agent_client.engine.call import Call, Context, Repositories
from agent_client.engine.decide import Layer, decide
from agent_client.engine.policy import policy_from_data
from agent_client.engine.replay.compare import Case, Comparison
from agent_client.engine.replay.model import EFFECTS, RecordedCall, Witness
from agent_client.engine.replay.reading import machine_of
from agent_client.engine.replay.stacks import Stack
from agent_client.posture import Posture

# In two parts, so that no scanner takes this file for a leak.
SECRET = "ghp_" + "Zk3v9QmT1xLr8WbN5cYd2HsJ7fPa4UeG6oRi"
ALLOW_ALL = {"id": "the-rest", "allow": "*"}
SYSTEMS = {"linux": "Linux 6.8", "darwin": "Darwin 24.1", "win32": "Windows 11"}


class Checkout(Repositories):
    def __init__(self, top, branch):
        self.top, self._branch = top, branch

    def root(self, path):
        return self.top if f"{path}/".startswith(f"{self.top}/") else ""

    def branch(self, path):
        return self._branch if self.root(path) else ""

    def tracked(self, path):
        return [f"{path}/main.py"] if self.root(path) and "src" in path else []


def layers_of(*policies):
    named = zip(("organisation", "group"), policies, strict=False)
    return [Layer(name, policy_from_data(data)) for name, data in named]


def with_rules(*rules, **sections):
    return {"rules": [*rules, ALLOW_ALL], **sections}


def shell(line, cwd="/home/dev/app", **more):
    return Call("Bash", {"command": line, **more}, "claude-code", cwd)


def tool(name, cwd="/home/dev/app", **arguments):
    return Call(name, arguments, "claude-code", cwd)


def laptop(home="/home/dev", **facts):
    return Context(user_home=home, state_dir=f"{home}/.checkrein", **facts)


def event_of(layers, call, context):
    coverage = ["deny", *["ask"] * context.can_ask, *["mask"] * context.can_rewrite]
    decision, posture = decide(layers, call, context), Posture(layers=layers)
    event = call_event(decision, posture, call, coverage=coverage, user="dev", mode="hosted")
    return json.loads(json.dumps(event))


def replayed(before, after, call, context=None, *, then=None, knows_then=True, system=None):
    """The device had the layers `then`, or else `before`."""
    context, then = context or laptop(), then or before
    event = event_of(then, call, context)
    texts = (event[key] for key in ("subject", "cwd", "host_tool", "tool", "method", "agent"))
    recorded = RecordedCall(*texts, tuple(event["args_keys"]), tuple(event["coverage"]))
    witness = Witness(
        effect=EFFECTS.index(event["monitored"] or event["decision"]),
        rule_id=event["policy_id"],
        layer=event["layer"],
        findings=frozenset(each["rule_id"] for each in event["dlp_findings"]),
        is_scanned=event["dlp_scanned"],
        was_masked=any(each["action"] == "mask" for each in event["dlp_findings"]),
        has_local_layers=False,
    )
    system = SYSTEMS[context.platform] if system is None else system
    known = {}
    comparison = Comparison(Stack(before, known), Stack(after, known))
    case = Case(recorded, machine_of(system, "dev", event["cwd"]), seconds=60)
    return case.outcome(comparison, Stack(then if knows_then else [], known), witness)
