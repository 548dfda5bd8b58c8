"""JSON Schema for a pack, and for the sections of a policy that choose packs."""

from agent_client.engine.packs import catalog
from agent_client.engine.packs.loading import EXAMPLE_KINDS, SHELLS, VERSION
from agent_client.engine.packs.matchers import MATCH_KEYS
from agent_client.engine.packs.model import Action, Severity
from agent_client.engine.policy.pack_schema import HOSTS
from agent_client.engine.policy.schema_parts import (
    FILLED_TEXT,
    LABEL,
    NOTHING,
    TEXT,
    Schema,
    any_case,
    choice,
    described,
    either,
    exactly_one,
    mapping,
    one_or_more,
    ref,
    table,
)

_SWITCH_KEYS = ("recursive", "where", "upload", "unknown_code")
_QUALIFIERS = ("recursive", "where", "body", "upload", "call_arguments")
_NESTING_KEYS = ("piped_from", "substitution", "wrapper", "after", "all", "any", "unless")


def pack_definitions() -> dict[str, Schema]:
    kinds = dict.fromkeys(_SWITCH_KEYS, "switch") | dict.fromkeys(_NESTING_KEYS, "matches")
    matchers = {key: ref(kinds.get(key, "filledTexts")) for key in MATCH_KEYS}
    has_matcher = either(*({"required": [key]} for key in MATCH_KEYS if key not in _QUALIFIERS))
    example = mapping(
        {**dict.fromkeys(EXAMPLE_KINDS, LABEL), "branch": LABEL, "tracked": ref("texts")},
        type="object",
        **exactly_one(EXAMPLE_KINDS),
    )
    examples = one_or_more(ref("example"), at_least=1)
    rule = {
        "id": {**TEXT, "pattern": "^[a-z0-9][a-z0-9_.-]{0,59}$"},
        "severity": described("critical and high deny, medium warns, low logs.", choice(Severity)),
        "reason": described("What would be lost, in one sentence.", FILLED_TEXT),
        "instead": described("What to do in its place. Commands go in backticks.", LABEL),
        "deny": described("Examples that must match.", examples | {"minLength": 1}),
        "allow": described("Examples that must be allowed.", one_or_more(ref("example"))),
    }
    pack_id = "^[a-z][a-z0-9_-]{0,39}([.][a-z0-9][a-z0-9_-]{0,39})?$"
    pack = {
        "id": described(
            "Such as acme.deploy.", {"type": ["string", "boolean"], "pattern": pack_id}
        ),
        "version": {"enum": [VERSION, int(VERSION)]},
        "title": LABEL,
        "description": LABEL,
        "shell": described("The dialect of the examples.", choice(SHELLS)),
        "define": described("Text that patterns use as <name>.", table(LABEL)),
        "unless": described("Exempts a command from every rule.", one_or_more(ref("match"))),
        "rules": {"type": "array", "items": ref("packRule"), "minItems": 1},
    }
    required = ["id", "severity", "reason", "deny"]
    return {
        "match": either(FILLED_TEXT, mapping(matchers, type="object", **has_matcher)),
        "matches": one_or_more(ref("match"), at_least=1),
        "example": either(TEXT, example),
        "packRule": mapping(rule | matchers, type="object", required=required, **has_matcher),
        "pack": mapping(pack, type="object", required=["id", "rules"]),
    }


def selection_definitions() -> dict[str, Schema]:
    ids = catalog.pack_ids()
    names = sorted({*ids, *map(catalog.category_of, ids)})
    # The ids of custom packs cannot be listed, so any other name has to pass too.
    name = either({"enum": names}, {"type": "string", "pattern": r"^ *[A-Za-z][\w.-]* *$"})
    profile = {
        "extra_packs": ref("packNames"),
        "disabled_packs": ref("packNames"),
        "actions": ref("packActions"),
    }
    return {
        "packName": name,
        "packNames": described(
            "Packs or categories.", either(one_or_more(ref("packName")), NOTHING)
        ),
        "packActions": described(
            "By pack:rule, pack, category or severity.", table(choice(Action))
        ),
        "profile": mapping(profile),
    }


def selection_sections() -> dict[str, Schema]:
    packs = {
        "enabled": ref("packNames"),
        "disabled": ref("packNames"),
        "actions": ref("packActions"),
        "monitor": described(
            "Packs, categories and pack:rule names that record, and stop nothing.",
            either(one_or_more(FILLED_TEXT), NOTHING),
        ),
        "custom": described("Packs of your own.", either(one_or_more(ref("pack")), NOTHING)),
    }
    agents = table(
        ref("profile"),
        properties=dict.fromkeys(HOSTS, ref("profile")),
        propertyNames={"pattern": rf"^({any_case(HOSTS)})$|[*?\[]"},
    )
    return {
        "packs": described("Which protection packs are on, and what they do.", mapping(packs)),
        "agents": described("Packs for one agent, by name or glob.", agents),
        "projects": described("Packs for one project, by its folder.", table(ref("profile"))),
    }
