"""`coatcheck keys`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from coatcheck_cli.options import Stage, StateFolder, open_deployment
from coatcheck_infra.local.state import DEFAULT_FOLDER
from coatcheck_infra.problem import Problem

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)

Limit = Annotated[int | None, typer.Option(min=1, help="Submits allowed, in place of the stage's quota.")]


@app.command()
def create(
    tenant: Annotated[str, typer.Argument(help="Keys of one tenant see the same jobs.")],
    per_minute: Limit = None,
    per_day: Limit = None,
    stage: Stage = None,
    folder: StateFolder = DEFAULT_FOLDER,
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    with open_deployment(stage, folder) as deployment:
        print(deployment.keys.create(tenant, per_minute=per_minute, per_day=per_day))


@app.command("list")
def list_keys(stage: Stage = None, folder: StateFolder = DEFAULT_FOLDER) -> None:
    """Print each key's id, date and tenant."""
    with open_deployment(stage, folder) as deployment:
        for key in deployment.keys.list():
            limits = [f"{limit}/{unit}" for limit, unit in ((key.per_minute, "minute"), (key.per_day, "day")) if limit]
            print(key.key_id, f"{datetime.fromtimestamp(key.created_at, UTC):%Y-%m-%d}", key.tenant, *limits, sep="  ")


@app.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key, or its id from `keys list`.")],
    stage: Stage = None,
    folder: StateFolder = DEFAULT_FOLDER,
) -> None:
    """Revoke a key."""
    from coatcheck.access.keys import CACHE_SECONDS

    with open_deployment(stage, folder) as deployment:
        if not deployment.keys.revoke(key):
            raise Problem("There is no such key; `coatcheck keys list` shows their ids.")
    print(f"Revoked. It stops working within {CACHE_SECONDS} seconds.")
