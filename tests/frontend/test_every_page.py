"""What holds for all pages, found by following links from the overview."""

import html
import re

import pytest
from django.test import Client

from frontend.templatetags.untrusted import spelled, visible, visible_block
from tests.frontend.events import HOSTILE
from tests.support.server import gate, pause, proof

# The built-in packs and detectors share two templates, so a few stand for the rest.
ALIKE = re.compile(r"/packs/(?!core\.|example\.)[\w.]+/$|/detectors/builtin-(?!iban)")


def crawl(client, start):
    pages, waiting = {}, {start}
    while waiting:
        url = waiting.pop()
        response = client.get(url, follow=url == "/")
        assert response.status_code == 200, url
        pages[url] = "" if response.streaming else response.text
        links = re.findall(r'<a [^>]*href="(/[^"]*)"', pages[url])
        waiting |= {html.unescape(link) for link in links if not ALIKE.search(link)} - set(pages)
    return pages


@pytest.mark.parametrize("filled", [False, True])
def test_a_viewer_sees_no_dead_link_and_no_write_control(ours, filled):
    if filled:
        ours.fill()
    pages = crawl(ours.viewer, ours.url("overview"))
    assert ours.url("policy-version", "default", 1) in pages
    for url, text in pages.items():
        if url.startswith("/o/"):
            forms = re.findall(r'<form[^>]*method="post"[^>]*>', text)
            harmless = ("/accounts/logout/", "playground", "/replays/")
            assert [form for form in forms if not any(w in form for w in harmless)] == [], url


def test_what_a_device_typed_stays_text_and_nothing_is_inline(ours):
    labels = ("user", "os", "client_version", "tamper", "sync_error", "bundle_digest")
    gates = [
        gate(state="broken", reason=f"`{HOSTILE}`{HOSTILE}", scope=HOSTILE),
        gate("pi", proof=proof(False, version=HOSTILE, detail=HOSTILE)),
    ]
    state = {"agents": [HOSTILE], "gates": gates, "pause": pause(reason=HOSTILE)}
    ours.enroll(HOSTILE, **state)
    device = ours.enroll(HOSTILE, **state, **dict.fromkeys(labels, HOSTILE))
    texts = "subject tool method host_tool policy_id reason layer agent user cwd conversation"
    finding = {"rule_id": HOSTILE, "category": HOSTILE, "action": HOSTILE, "count": 1}
    lists = {"args_keys": [HOSTILE], "coverage": [HOSTILE], "dlp_findings": [finding]}
    ours.send(device, dict.fromkeys(texts.split(), HOSTILE) | lists, raw=[HOSTILE.encode()])
    ours.owner.post(ours.url("device-revoke", device.id))

    pages = crawl(ours.owner, ours.url("overview"))

    assert visible(HOSTILE) in pages[ours.url("admin-log")]
    for url, text in pages.items():
        assert "<img src=x" not in text, url
        assert not re.search(r"<script(?![^>]* src=)|<style| style=", text), url
        # A search box must hold exactly what was searched for.
        assert not re.search("[\x1b\u202e]", re.sub(r"<input [^>]*>", "", text)), url


def test_hidden_characters_are_spelled_out():
    assert spelled("a\x1b[2J\u202e\u200b\n\x9bé한") == r"a\x1b[2J\u{202e}\u{200b}\n\u{9b}é한"
    assert visible_block("<b>\n\t\r") == '&lt;b&gt;\n\t<span class="escape">\\r</span>'


def test_the_csp_allows_no_inline_or_foreign_script(ours):
    first, second = (ours.owner.get("/nowhere")["Content-Security-Policy"] for _ in range(2))
    assert {"default-src 'none'", "script-src 'self'"} <= set(first.split("; "))
    assert "unsafe" not in first
    assert first != second


def test_error_pages_are_styled(ours, monkeypatch):
    no_token = Client(enforce_csrf_checks=True)
    no_token.force_login(ours.members["owner"].user)
    answers = {
        "Page not found": (404, ours.owner.get("/nowhere")),
        "A viewer cannot do this": (403, ours.viewer.get(ours.url("tokens"))),
        "That form has expired": (403, no_token.post(ours.url("enroll"))),
    }
    monkeypatch.setattr("frontend.pages.SECTIONS", None)
    ours.owner.raise_request_exception = False
    answers["Something went wrong"] = (500, ours.owner.get(ours.url("devices")))

    for words, (status, response) in answers.items():
        assert response.status_code == status
        assert words in response.text
        assert "frontend/style.css" in response.text
