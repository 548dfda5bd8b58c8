"""The real client against the real views, in one process, with a wire that a test can tap."""

import io
import json
from contextlib import contextmanager
from dataclasses import replace
from email.message import Message
from urllib.parse import urlsplit

from django.db import transaction
from django.test import Client

from agent_client.sync.enrollment import enroll
from agent_client.trust import cache, dsse
from agent_client.trust.device import load_device
from bundles import keys, rotation
from bundles.models import SigningKey
from tests.support.laptop import Laptop


class Answer(io.BytesIO):
    def __init__(self, status, body=b"", headers=None):
        super().__init__(body)
        self.status, self.headers = status, Message()
        for name, value in (headers or {}).items():
            self.headers[name] = value


class Wire:
    """Stands where the client's socket would."""

    def __init__(self):
        # By route. Each gets a function that forwards the request, and returns an Answer.
        self.taps = {}
        self.seen = []
        self.is_down = False

    def open(self, request, timeout):
        if self.is_down:
            raise ConnectionRefusedError("offline")
        path = urlsplit(request.full_url).path
        route = path.split("/")[3]
        self.seen.append(route)

        def forward():
            headers = dict(request.header_items())
            kind = headers.pop("Content-type", "")
            method, body = request.get_method(), request.data or b""
            response = Client().generic(method, path, body, kind, headers=headers)
            return Answer(response.status_code, response.content, response.headers)

        return self.taps.get(route, lambda forward: forward())(forward)

    def serve(self, envelopes):
        """Answers with these documents, whatever the server has."""
        bodies = envelopes.assignment, envelopes.roots, envelopes.bundle
        for route, body in zip(("assignment", "root", "bundles"), bodies, strict=True):
            self.taps[route] = lambda _, body=body: Answer(200, body)


class Rig:
    def __init__(self, org, folder, wire):
        self.org, self.folder, self.wire, self.laptops = org, folder, wire, []

    def laptop(self, key=None):
        laptop = Laptop(self.folder / f"laptop-{len(self.laptops)}")
        laptop.in_process = True
        enroll(laptop.home, key=key or self.org.enrollment_key, url="http://localhost", force=False)
        self.laptops.append(laptop)
        return laptop

    def key(self, purpose):
        with self.org.inside():
            return keys.active_keys().get(purpose=purpose)

    def steal(self, purpose):
        with self.org.inside():
            return keys.open_key(self.key(purpose))

    def rotate(self, *purposes):
        for purpose in purposes or ["online"]:
            self.org.call(rotation.rotate_key, purpose=purpose)

    def revoke(self, key):
        key = key if isinstance(key, SigningKey) else self.key(key)
        self.org.call(rotation.revoke_key, key=key)

    def root_version(self):
        with self.org.inside():
            return keys.newest_root().version

    @contextmanager
    def lost(self):
        """What the server does in here is undone, as by restoring a backup."""
        backup = transaction.savepoint()
        yield
        transaction.savepoint_rollback(backup)


def cached(laptop):
    return cache.load_documents(laptop.home, load_device(laptop.home))


def held(laptop):
    return cached(laptop).verified


def forged(envelopes, verified, key, **changes):
    """`envelopes` with an assignment and a bundle that `key` has signed."""
    assignment = replace(verified.assignment, **changes)
    return replace(
        envelopes,
        assignment=dsse.sign(assignment.PAYLOAD_TYPE, assignment.to_payload(), [key]),
        bundle=dsse.sign(verified.bundle.PAYLOAD_TYPE, verified.bundle.to_payload(), [key]),
    )


def extended(roots, root, signers):
    link = json.loads(dsse.sign(root.PAYLOAD_TYPE, root.to_payload(), signers))
    return json.dumps({"roots": [*json.loads(roots)["roots"], link]}).encode()


def assert_healthy(rig, laptop, denies=""):
    """A sync leaves it on the server's newest root, and it has never cried tampering."""
    assert laptop.sync().errors == []
    assert held(laptop).root.version == rig.root_version()
    if denies:
        assert f"no-{denies}" in laptop.shell(f"{denies} x").stderr
    events = laptop.events() if laptop.home.audit_log.exists() else []
    assert not cached(laptop).tamper
    assert not any(event["tamper_detected"] for event in events)
