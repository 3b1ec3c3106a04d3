"""The base install is only a client. Running a stack, or operating one, needs the extra `local`."""

from importlib.util import find_spec

from coatcheck_infra.problem import Problem

_PACKAGES = ("aws_cdk", "aws_lambda_powertools", "boto3", "ministack", "uv")


def require_local_extra(otherwise: str = "") -> None:
    # Looked for, not imported: CDK and the emulator load in other processes, and would fail there with a traceback.
    if not all(map(find_spec, _PACKAGES)):
        raise Problem(f"This needs Coatcheck's extra `local`: run pip install 'coatcheck[local]'{otherwise}.")
