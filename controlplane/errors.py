"""How a service refuses.

Besides these it raises Django's `ValidationError` (bad input, never keyed by field) and
`PermissionDenied`. Every message is for a person.
"""


class Conflict(Exception):
    """The request was sound, but the present state does not allow it."""


class BadCredential(Exception):
    """A key, token or link is unknown, or no longer works."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class TooLarge(Exception):
    """A request is past one of the stated limits."""


class TooFast(Exception):
    """A request is past a rate limit. Nothing of it was done."""

    code = "rate_limited"

    def __init__(self, rule: str, *, retry_after: int) -> None:
        super().__init__(f"{rule} Try again in {retry_after} s.")
        self.rule, self.retry_after = rule, retry_after
