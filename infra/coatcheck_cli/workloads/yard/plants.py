"""`coatcheck plants`."""

from pathlib import Path
from typing import Annotated

import typer

from coatcheck_cli.options import Stage, StateFolder, open_deployment
from coatcheck_infra.local.state import DEFAULT_FOLDER

app = typer.Typer(help="The plants that yard analyses recommend.", no_args_is_help=True)


@app.command("import")
def import_plants(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A CSV with the catalogue's columns.")],
    stage: Stage = None,
    folder: StateFolder = DEFAULT_FOLDER,
) -> None:
    """Load a nursery's own list, in place of any earlier one. Its plants are recommended before the built-in ones."""
    from coatcheck.decoding import encoding_name, note_on_guess, open_text
    from coatcheck.storage.reference import Reference
    from coatcheck.workloads.yard import WORKLOAD
    from coatcheck.workloads.yard.plant_lists import read_list

    content = file.read_bytes()
    if note := note_on_guess(encoding_name(open_text(content))):
        print(note)
    plants = read_list(content)
    with open_deployment(stage, folder) as deployment:
        written = Reference(deployment.table, WORKLOAD.name).replace("imported", plants)
    print(f"The list has {len(plants):,} plant(s); {written:,} were added, changed or removed.")
