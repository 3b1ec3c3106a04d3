"""The API's routes that only read."""

from coatcheck_lambdas.startup import gc_paused

with gc_paused():
    from coatcheck_lambdas.http.resolver import handler
    from coatcheck_lambdas.routes import jobs  # noqa: F401 (nearly every call is a poll)

__all__ = ["handler"]
