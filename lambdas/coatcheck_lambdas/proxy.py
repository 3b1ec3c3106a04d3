"""The API's routes that write."""

from coatcheck_lambdas.startup import gc_paused

with gc_paused():
    from coatcheck_lambdas.http.resolver import handler
    from coatcheck_lambdas.routes import submits  # noqa: F401 (nearly every call is a submit)

__all__ = ["handler"]
