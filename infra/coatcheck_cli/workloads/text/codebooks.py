"""`coatcheck codebooks`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from coatcheck.errors import PreconditionFailed
from coatcheck_cli import files
from coatcheck_cli.options import AsJson, Key, LocalState, Url
from coatcheck_cli.service import connected
from coatcheck_cli.terminal import plain, print_json, say
from coatcheck_infra.problem import Problem, UsageError

app = typer.Typer(help="Keep the themes that surveys are coded with.", no_args_is_help=True)

CodebookId = Annotated[str, typer.Argument(metavar="CODEBOOK", help="The codebook's id.")]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="Your name for it.")]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as a JSON file, to keep or to edit.")]


def _edit(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Edits, which may be repeated")


@app.command("list")
def list_codebooks(as_json: AsJson = False, url: Url = None, key: Key = None, folder: LocalState = None) -> None:
    """List codebooks, the most recently changed first."""
    with connected(url, key, folder) as service:
        found = service.client.list_codebooks()
    if as_json:
        print_json(found)
        return
    for one in found:
        counts = f"version {one['version']}", f"{one['themeCount']} theme(s)", f"{one['exampleCount']} example(s)"
        print(*map(plain, (one["codebookId"], *counts, one["name"])), sep="\t")
    if not found:
        say("There are no codebooks.")


@app.command()
def show(
    codebook_id: CodebookId,
    version: Annotated[int | None, typer.Option(metavar="N", help="An earlier version.")] = None,
    out: Out = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Print a codebook as the JSON file that create and update take."""
    with connected(url, key, folder) as service:
        codebook = service.client.get_codebook(codebook_id, version)
    if as_json or not out:
        print_json(codebook)
    _save(codebook, out)


@app.command()
def create(
    file: Annotated[Path | None, typer.Argument(help="A codebook (.json), or a title on each line (.txt).")] = None,
    from_job: Annotated[
        str | None, typer.Option(metavar="JOB", help="Learn this job's wording and, without a file, take its topics.")
    ] = None,
    name: Name = None,
    out: Out = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Create a codebook, and print its id."""
    if file is None and from_job is None:
        raise UsageError("Give a file of themes, or --from-job, or both.")
    given = {} if file is None else {"name": file.stem} | (_json_in(file) if _is_json(file) else _titles_in(file))
    given |= {field: value for field, value in {"name": name, "fromJob": from_job}.items() if value is not None}
    with connected(url, key, folder) as service:
        if "name" not in given:
            given["name"] = service.client.get(given["fromJob"]).label or "Untitled"
        codebook = service.client.create_codebook(given)
    if not as_json:
        print(plain(codebook["codebookId"]))
    _report(codebook, out, as_json)


@app.command()
def update(
    codebook_id: CodebookId,
    file: Annotated[
        Path | None, typer.Argument(help="The edited codebook (.json), or coded comments to add (.csv or .xlsx).")
    ] = None,
    name: Name = None,
    add: Annotated[list[str] | None, _edit("TITLE", "Add a theme.")] = None,
    rename: Annotated[list[str] | None, _edit("THEME=TITLE", "Give a theme another title.")] = None,
    merge: Annotated[list[str] | None, _edit("THEME=INTO", "Make one theme a part of another.")] = None,
    drop: Annotated[list[str] | None, _edit("THEME", "Remove a theme.")] = None,
    text_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of coded comments.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Take a JSON file of an earlier version.")] = False,
    out: Out = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Store a codebook's next version. A theme is named by its id or its title."""
    from coatcheck.workloads.text.codebooks import edits
    from coatcheck.workloads.text.codebooks.models import CodebookVersion
    from coatcheck_cli.workloads.text.coded_comments import read_coded

    renames, merges = _pairs("--rename", rename), _pairs("--merge", merge)
    has_edits = bool(add or renames or merges or drop)
    if not (file or name or has_edits):
        raise UsageError("Give a file, --name, or an edit such as --rename.")
    whole = _json_in(file) if file and _is_json(file) else None
    if whole is not None and has_edits:
        raise UsageError("Give a JSON file or edits, not both.")

    with connected(url, key, folder) as service:
        latest = service.client.get_codebook(codebook_id)
        if whole is None:
            edited = CodebookVersion.model_validate(latest)
            for title in add or ():
                edited = edits.add(edited, title)
            for theme, title in renames:
                edited = edits.rename(edited, theme, title)
            for theme, into in merges:
                edited = edits.merge(edited, theme, into)
            for theme in drop or ():
                edited = edits.drop(edited, theme)
            if file:
                examples, uncoded = read_coded(file, edited, {"textColumn": text_column, "sheet": sheet})
                say(f"Read {len(examples):,} coded comment(s), and left out {uncoded:,} that are not coded.")
                edited = edits.code(edited, examples)
            whole = edited.to_dict()
        given = {"name": latest["name"]} | whole | ({"name": name} if name else {})
        try:
            codebook = service.client.update_codebook(codebook_id, given | {"version": None} if force else given)
        except PreconditionFailed as error:
            raise Problem(f"{error}. Edit that version, or pass --force to replace it.") from None
    _report(codebook, out, as_json)


@app.command()
def delete(
    codebook_id: CodebookId, as_json: AsJson = False, url: Url = None, key: Key = None, folder: LocalState = None
) -> None:
    """Erase a codebook, with all its versions."""
    with connected(url, key, folder) as service:
        service.client.delete_codebook(codebook_id)
    if as_json:
        print_json({"codebookId": codebook_id, "deleted": True})
    else:
        say(f"Deleted codebook {codebook_id}.")


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _json_in(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(files.read(file))
    except ValueError as error:
        raise Problem(f"{file} is not JSON in UTF-8: {error}.") from None
    return document if isinstance(document, dict) else {"themes": document}


def _titles_in(file: Path) -> dict[str, Any]:
    from coatcheck.decoding import open_text

    if file.suffix.lower() not in (".txt", ""):
        raise Problem(f"{file} must end in .json, for a codebook, or in .txt, for a title on each line.")
    return {"themes": [line.strip() for line in open_text(files.read(file)) if line.strip()]}


def _pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    pairs = [(left.strip(), right.strip()) for left, _, right in (pair.partition("=") for pair in given or ())]
    if not all(map(all, pairs)):
        raise UsageError(f'{option} takes two names with "=" between them.')
    return pairs


def _report(codebook: dict[str, Any], out: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(codebook)
    counts = f"{len(codebook['themes']):,} theme(s) and {len(codebook['examples']):,} example(s)"
    say(f"Stored version {codebook['version']}, with {counts}.")
    _save(codebook, out)


def _save(codebook: dict[str, Any], out: Path | None) -> None:
    if out:
        files.write(out, f"{json.dumps(codebook, indent=2, ensure_ascii=False)}\n".encode())
        say(f"Saved {out}.")
