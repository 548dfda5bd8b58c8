"""Each short cut of intake must give what the long way gives."""

import json
from unittest import mock

from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from audit_ingest import parsing
from audit_ingest.clean_lines import BOOLEANS, NAME_LISTS, TEXTS, read_clean
from audit_ingest.loadtest.events import Source
from audit_ingest.models import Event
from audit_ingest.verification import Verification
from controlplane.fleet.models import Device
from controlplane.orgs.models import Organisation
from tests.support.server import Chain, finding

KEYS = [*TEXTS, *BOOLEANS, *NAME_LISTS, "stream", "seq", "bundle_version", "dlp_findings", "new"]
TEXT = st.builds(
    lambda text, times: text * times,
    st.sampled_from(["a", "\0", "\ud800", "é", "😀", "\\u0000", '"']),
    st.sampled_from([0, 1, 16, 17, 255, 256, 2001]),
)
SCALAR = TEXT | st.sampled_from([None, True, -1, 0, 1, 1.0, 2**53, 10**30, float("nan"), {}])
FINDING = st.builds(finding, SCALAR, count=SCALAR) | st.builds(finding, TEXT)
VALUE = SCALAR | st.lists(SCALAR | FINDING | FINDING.map(lambda each: each | {"x": 1}), max_size=2)
DEVICE, NOW = Device(org=Organisation()), timezone.now()


def columns(event):
    return {field.attname: getattr(event, field.attname) for field in Event._meta.concrete_fields}


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(KEYS), VALUE, max_size=2), st.booleans())
def test_both_readers_agree(changes, escaped):
    values = json.loads(Chain().line()) | changes
    line = json.dumps(values, ensure_ascii=escaped).encode(errors="surrogatepass")
    fast = parsing.parse_line(line, device=DEVICE, received_at=NOW)
    with mock.patch.object(parsing, "read_clean", return_value=None):
        slow = parsing.parse_line(line, device=DEVICE, received_at=NOW)
    assert repr(columns(fast)) == repr(columns(slow))


def test_the_clients_own_lines_take_the_fast_reader(laptop):
    laptop.shell("ls"), laptop.shell("git reset --hard")
    lines = [json.dumps(event).encode() for event in laptop.events()]
    assert len(lines) == 2
    assert all(map(read_clean, lines + Source(seed=1, number=1).lines(500, since=NOW, until=NOW)))


def test_large_and_small_batches_store_the_same(acme, machine, chain):
    odd = {"subject": "\t'\"\\%s \0 😀", "args_keys": ["é\n"], "dlp_findings": [finding("\\")]}
    for size in 2, 300, 300:
        lines = [*chain.lines(size, **odd), b"\xff\0 not JSON %d" % chain.seq]
        assert machine.upload(*lines)["stored"] == size + 1

    with acme.inside():
        verification = Verification()
        assert (list(verification), verification.events) == ([], 605)
