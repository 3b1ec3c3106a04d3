"""Checks for the `local` extra, which running or operating a stack needs. The base install is only a client."""

from importlib.util import find_spec

from coatcheck_infra.problem import Problem

_PACKAGES = ("aws_cdk", "aws_lambda_powertools", "boto3", "ministack", "uv")


def require_local_extra(otherwise: str = "") -> None:
    # Check without importing. CDK and the emulator load in other processes, where a failure would be a traceback.
    if not all(map(find_spec, _PACKAGES)):
        raise Problem(f"This needs Coatcheck's extra `local`: run pip install 'coatcheck[local]'{otherwise}.")
