"""Monitor mode for one rule or pack: it is recorded, and changes nothing that is enforced."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_client.engine.call import Call, Context
from agent_client.engine.decide import Layer, decide
from agent_client.engine.output import decide_output
from agent_client.engine.policy import PolicyError, load_policy, policy_from_data
from agent_client.engine.policy_tests import run_tests

CONTEXT = Context(user_home="/home/dev", state_dir="/home/dev/.checkrein", can_rewrite=True)
REST = "{id: rest, allow: '*'}"


def layers(source):
    return [Layer("organisation", policy_from_data(load_policy(source).to_data()))]


def judge(source, command):
    return decide(layers(source), Call("Bash", {"command": command}, cwd="/srv/app"), CONTEXT)


def outcome(source, command):
    decision = judge(source, command)
    return decision.effect, decision.monitored, decision.rule_id


def test_a_monitored_rule_is_recorded_and_the_others_enforce():
    rules = "{id: a, deny: 'Bash:curl', mode: Monitor}, {id: b, deny: 'Bash:wget'}"
    source = f"rules: [{rules}, {REST}]"
    assert outcome(source, "curl x") == ("allow", "deny", "a")
    assert outcome(source, "curl x; wget y") == ("deny", None, "b")
    assert outcome(source, "ls") == ("allow", None, "rest")


def test_a_monitored_rule_hides_no_rule_below_it_nor_the_default():
    source = "rules: [{id: a, warn: '*', mode: monitor}, {id: b, deny: 'Bash:curl'}]"
    assert outcome(source, "curl x") == ("deny", None, "b")
    assert outcome(source, "ls") == ("deny", None, "checkrein:default")
    assert load_policy(source).warnings == ()


@pytest.mark.parametrize("name", ["core", "core.git", "core.git:reset-hard"])
def test_a_pack_is_monitored_by_category_name_or_rule(name):
    source = f"rules: [{REST}]\npacks: {{monitor: ['{name}']}}"
    assert outcome(source, "git reset --hard") == ("allow", "deny", "core.git:reset-hard")
    assert judge(source, "rm -rf ~/.checkrein").effect == "deny"


def test_monitoring_a_pack_turns_it_on_unless_it_is_disabled():
    source = f"rules: [{REST}]\npacks:\n  monitor: [database]\n"
    assert outcome(source, "redis-cli flushall")[:2] == ("allow", "deny")
    assert outcome(f"{source}  disabled: [database.redis]", "redis-cli flushall")[1] is None


@pytest.mark.parametrize(("action", "held"), [("block", "deny"), ("mask", None)])
def test_a_monitored_dlp_rule_neither_blocks_nor_masks_and_its_match_is_not_logged(action, held):
    rule = f"{{id: code, pattern: 'PROJ-[0-9]+', action: {action}, mode: monitor}}"
    source = f"rules: [{REST}]\ndlp_rules: [{rule}]"
    call = judge(source, "echo PROJ-123")
    output = decide_output(layers(source), Call("Read", {}), "PROJ-123", CONTEXT)
    for decision in call, output:
        assert (decision.effect, decision.monitored, decision.rewritten) == ("allow", held, None)
        assert [finding.rule_id for finding in decision.findings] == ["code"]
    assert "PROJ-123" not in call.subject


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("rules: [{allow: '*', mode: monitor}]", "nothing to monitor"),
        ("rules: [{deny: '*', mode: watch}]", "Use enforce or monitor"),
        ("packs: {monitor: [core.self]}", "cannot monitor `core.self`"),
        ("packs: {monitor: [databse]}", "Did you mean `database`?"),
    ],
)
def test_what_cannot_be_monitored_is_an_error(source, message):
    with pytest.raises(PolicyError) as refusal:
        load_policy(source)
    assert message in str(refusal.value)


def test_tests_try_what_is_monitored_as_if_it_were_enforced():
    source = f"""
rules: [{{deny: 'Bash:curl', mode: monitor}}, {REST}]
packs: {{monitor: [database]}}
tests: [{{shell: curl x, expect: deny}}, {{shell: redis-cli flushall, expect: deny}}]
"""
    assert [each.passed for each in run_tests(load_policy(source))] == [True, True]


def test_a_policy_that_monitors_nothing_compiles_as_older_clients_read_it():
    data = load_policy(f"rules: [{REST}]\ndlp_rules: [{{pattern: x}}]").to_data()
    assert "mode" not in data["rules"][0] | data["dlp_rules"][0]
    assert "packs" not in data


PROGRAMS = st.sampled_from(["curl", "wget", "ls", "*"])
RULES = st.tuples(st.sampled_from(["allow", "warn", "ask", "deny"]), PROGRAMS, st.booleans())


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(RULES, max_size=5), st.lists(PROGRAMS, min_size=1, max_size=3))
def test_monitored_rules_never_change_what_is_enforced(rules, programs):
    def source(*, with_monitored):
        written = [
            f"{{id: r{n}, {effect}: 'Bash:{program}'{', mode: monitor' * is_monitored}}}"
            for n, (effect, program, is_monitored) in enumerate(rules)
            if not is_monitored or (with_monitored and effect != "allow")
        ]
        return f"settings: {{default_on_empty: allow}}\nrules: [{', '.join(written)}]"

    line = "; ".join(program.replace("*", "pwd") for program in programs)
    assert (
        judge(source(with_monitored=True), line).effect
        == judge(source(with_monitored=False), line).effect
    )


@pytest.mark.parametrize("name", ["core.self:command", "core.git:reset-hard", "builtin-email"])
@pytest.mark.parametrize("rule", ["rules: [{deny: 'Bash:x', ", "dlp_rules: [{pattern: x, "])
def test_a_monitored_rule_cannot_take_a_built_in_one_with_it_by_sharing_its_id(rule, name):
    assert load_policy(f"{rule}id: '{name}'}}]")
    with pytest.raises(PolicyError, match="which would be monitored too"):
        load_policy(f"{rule}id: '{name}', mode: monitor}}]")


def test_monitoring_packs_leaves_alone_the_policys_own_rules_with_ids_like_theirs():
    source = f"""
rules: [{{id: 'database:no-prod', deny: 'Bash:psql'}}, {REST}]
dlp_rules: [{{id: 'database.redis:key', pattern: 'KEY-1', action: block}}]
packs: {{monitor: [database]}}
"""
    assert outcome(source, "psql prod") == ("deny", None, "database:no-prod")
    assert outcome(source, "echo KEY-1") == ("deny", None, "database.redis:key")
