"""DSSE envelopes with Ed25519. Signatures cover exact bytes, so nothing is canonicalised."""

import base64
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey


class TrustError(Exception):
    """A document was refused. The message says why."""


def encode_public_key(key: Ed25519PublicKey) -> str:
    return _encode(key.public_bytes_raw())


def decode_public_key(public_key: str) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(_decode(public_key))


def key_id(public_key: str) -> str:
    return hashlib.sha256(_decode(public_key)).hexdigest()[:16]


def sign(payload_type: str, payload: bytes, keys: Iterable[Ed25519PrivateKey]) -> bytes:
    """Return the envelope, as JSON."""
    message = _signed_bytes(payload_type, payload)
    signatures = [
        {"keyid": key_id(encode_public_key(key.public_key())), "sig": _encode(key.sign(message))}
        for key in keys
    ]
    envelope = {"payloadType": payload_type, "payload": _encode(payload), "signatures": signatures}
    return json.dumps(envelope, separators=(",", ":")).encode()


@dataclass(frozen=True, slots=True)
class Envelope:
    """A parsed envelope. Its payload means nothing until `verify` has returned."""

    payload_type: str
    payload: bytes
    signatures: tuple[bytes, ...]

    @classmethod
    def parse(cls, data: bytes) -> "Envelope":
        try:
            fields = json.loads(data)
            signatures = tuple(_decode(entry["sig"]) for entry in fields.get("signatures", ()))
            return cls(str(fields["payloadType"]), _decode(fields["payload"]), signatures)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise TrustError("it is not a signed envelope") from error

    def verify(self, payload_type: str, public_keys: Iterable[str]) -> bytes:
        """Return the payload if one of the keys signed it as this type."""
        if self.payload_type != payload_type:
            raise TrustError("it is another type of document")
        if not self.signatures:
            raise TrustError("it has no signature")
        message = _signed_bytes(payload_type, self.payload)
        for public_key in public_keys:
            for signature in self.signatures:
                with suppress(InvalidSignature, ValueError):
                    decode_public_key(public_key).verify(signature, message)
                    return self.payload
        raise TrustError("its signature does not match a trusted key")


def _signed_bytes(payload_type: str, payload: bytes) -> bytes:
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)


def _encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _decode(text: str) -> bytes:
    # DSSE allows either base64 alphabet.
    return base64.b64decode(text.replace("-", "+").replace("_", "/"), validate=True)
