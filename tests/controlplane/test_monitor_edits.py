from tests.support.server import COMMENTED, deny


def test_a_policy_rule_and_pack_go_into_monitor_mode_and_back(acme):
    draft = acme.api.draft()
    source = f"# Reviewed.\n{deny('curl')}dlp_rules: [{{id: code, pattern: x, action: block}}]\n"
    draft.write(source)
    targets = {"rules": ["no-curl", "code"], "packs": ["core.git:reset-hard"]}
    on, off = ({k: dict.fromkeys(v, is_on) for k, v in targets.items()} for is_on in (True, False))
    assert draft.edit("PATCH monitor", everything=True, **on)["source"].count("monitor") == 4
    restored = draft.edit("PATCH monitor", everything=False, **off)["source"]
    assert restored.startswith(source)
    assert "mode" not in restored and "reset-hard" not in restored


def test_enforcing_a_pack_that_only_monitoring_had_on_keeps_it_on(acme):
    draft = acme.api.draft()
    draft.write(COMMENTED)
    for is_on in True, False:
        draft.edit("PATCH monitor", packs={"database.redis": is_on})
        pack = draft.read("/packs/database.redis")
        assert (pack["enabled"], pack["is_monitored"]) == (True, is_on)


def test_switching_off_a_monitored_pack_switches_it_off(acme):
    draft = acme.api.draft()
    draft.edit("PATCH monitor", packs={"database": True})
    refusal = draft.edit("PATCH monitor", packs={"database.redis": False}, status=400)
    assert "All of `database` is in monitor mode" in refusal["detail"]
    draft.edit("PATCH packs", enabled={"database.redis": False})
    assert not draft.read("/packs/database.redis")["enabled"]


def test_what_cannot_be_monitored_is_refused(acme):
    draft = acme.api.draft()
    for body in {"rules": {"allow-the-rest": True}}, {"packs": {"core.self": True}}:
        draft.edit("PATCH monitor", status=400, **body)
    draft.edit("PATCH monitor", packs={"nonsense": True}, status=400)
    draft.edit("PATCH monitor", rules={"nonsense": True}, status=409)
