"""Finds out who is calling."""

from coatcheck.access.caller import Caller
from coatcheck_lambdas import wiring
from coatcheck_lambdas.http.request import Request


def authenticate(request: Request, may_be_anonymous: bool) -> Caller:
    """Return the caller. A wrong key is refused, even on a route that needs no key."""
    authorization = request.header("Authorization")
    if may_be_anonymous and authorization is None:
        from coatcheck_lambdas.wiring.submits import anonymous_limits  # A poll should not pay for this import.

        if limits := anonymous_limits():
            return limits.caller
    scheme, _, secret = (authorization or "").partition(" ")
    return wiring.keys().authenticate(secret.strip() if scheme.lower() == "bearer" else "")
