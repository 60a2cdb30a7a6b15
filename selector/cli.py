"""Arguments in, exit status out. Each command imports what it needs, so that the others start quickly."""

import gc
import os
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from selector.errors import InputError, RunError
from selector.garbage import rare_collections

if TYPE_CHECKING:
    from selector.config.source import Source
    from selector.gate import Requirement
    from selector.plan import Plan

app = typer.Typer(
    help="Choose a classifier and its threshold by what its mistakes cost.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML config.")]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a finished run.")]
DataFile = Annotated[Path, typer.Argument(metavar="DATA", help="CSV, TSV, Parquet or xlsx.")]
OutFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a config key.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Require = Annotated[list[str] | None, typer.Option(metavar="TEST", help="Exit 3 unless, say, 'savings>=0.2'.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit 3 on any warning or failed candidate.")]
Trust = Annotated[list[str] | None, typer.Option(metavar="CLASS", help="Allow a class of your own to be loaded.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a spreadsheet.")]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark, if the file leaves it open.")]
Dates = Annotated[Literal["day_first", "month_first"] | None, typer.Option(help="If the file leaves it open.")]


@app.command()
def init(
    data: DataFile,
    target: Annotated[str, typer.Option(metavar="COL", help="The column to predict.")],
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to flag.")] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The config to write.")] = Path("selector.yaml"),
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Write a commented config fitted to a data file."""
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or choose another name with --out.")
    from selector.data.table import Spelling
    from selector.files import write_whole
    from selector.report import terminal
    from selector.starter import starter_config

    text = starter_config(data, target, positive, out, Spelling(decimal, dates), sheet)
    write_whole(out, text.encode())
    terminal.say(text, wrap=False)
    terminal.aside(f"\nWrote {out}. Put in your own costs, then: selector run {out}")


@app.command()
def check(config: ConfigFile, overrides: Overrides = None) -> None:
    """Validate a config and its data, and say what a run would do."""
    _, plan = _plan(config, overrides)
    from selector.report import terminal

    terminal.say("\n".join(plan.outline()))
    terminal.show_notices(plan.notices)


@app.command()
def run(
    config: ConfigFile,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. [default: runs/NAME]")] = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
    require: Require = None,
    strict: Strict = False,
) -> None:
    """Cross-validate the candidates, rank them and store the winner."""
    requirements = _requirements(require)
    source, plan = _plan(config, overrides)
    from selector.report import terminal
    from selector.runner import run_plan

    out = out or Path("runs") / config.stem
    terminal.show_notices(plan.notices)
    with source.locating(), redirect_stdout(sys.stderr), terminal.progress(plan.most_fits) as on_fit:
        results = run_plan(plan, out, on_fit).results
    terminal.show_problems(results, already={notice.message for notice in plan.notices})
    terminal.show_json(results) if as_json else terminal.show_run(results)
    terminal.aside(f"Report: {out / 'report.html'}")
    _enforce(results, requirements, strict)


@app.command()
def report(
    folder: RunFolder,
    format: Annotated[
        Literal["html", "md", "csv", "json"] | None, typer.Option(help="[default: by --out, or md]")
    ] = None,
    out: OutFile = None,
) -> None:
    """Render a finished run again, without the data."""
    from selector.files import write_whole
    from selector.report.formats import format_for, render
    from selector.store.folder import RESULTS, read_versioned

    text = render(read_versioned(folder, RESULTS), format or format_for(out)).encode()
    write_whole(out, text) if out else sys.stdout.buffer.write(text)


@app.command()
def predict(
    folder: RunFolder,
    data: DataFile,
    out: OutFile = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Keep only the N flags that save most.")] = None,
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="COL", help="Copy a column to the output.")] = None,
    trust: Trust = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Decide each row of a new file with the stored model."""
    if out and out.exists() and data.exists() and out.samefile(data):
        raise InputError(f"--out {out} would overwrite the data. Choose another file.")
    if out and out.suffix.lower() in (".xlsx", ".xls", ".gz", ".tsv", ".json"):
        raise InputError(f"--out {out}: predictions are written as CSV or Parquet. End the name in .csv or .parquet.")
    from selector.batch import predict_batches
    from selector.data.reading import read_batches
    from selector.data.table import Spelling
    from selector.files import whole_file
    from selector.report import terminal
    from selector.store.model_file import load_model

    with whole_file(out) if out else nullcontext(sys.stdout.buffer) as file, redirect_stdout(sys.stderr):
        model = load_model(folder, trust or ())
        tables = read_batches(data, model.needed_columns(), Spelling(decimal, dates, model.description.missing), sheet)
        notices = predict_batches(model, tables, file, ids or (), top, bool(out and out.suffix == ".parquet"))
    terminal.show_notices(notices)


@app.command()
def evaluate(
    folder: RunFolder,
    data: DataFile,
    as_json: AsJson = False,
    require: Require = None,
    strict: Strict = False,
    trust: Trust = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Score the stored model, unchanged, on new labelled rows."""
    requirements = _requirements(require)
    from selector.data.reading import read_table
    from selector.data.table import Spelling
    from selector.prediction import evaluation
    from selector.report import terminal
    from selector.store.model_file import load_model

    with redirect_stdout(sys.stderr):
        model = load_model(folder, trust or ())
        about = model.description
        found = evaluation.evaluate(
            model, read_table(data, [about.target], Spelling(decimal, dates, about.missing), sheet)
        )
    terminal.show_problems(found)
    terminal.show_json(found) if as_json else terminal.show_evaluation(found)
    _enforce(found, requirements, strict)


@app.command()
def score(
    file: Annotated[Path, typer.Argument(metavar="FILE")], overrides: Overrides = None, as_json: AsJson = False
) -> None:
    """Rank ready-made confusion matrices."""
    from selector.config.matrices import ScoreConfig
    from selector.config.source import open_config
    from selector.ranking.matrices import rank_matrices
    from selector.report import terminal

    source = open_config(file, overrides or ())
    config = source.validate(ScoreConfig)
    with source.locating():
        results = rank_matrices(config)
    terminal.show_problems(results)
    terminal.show_json(results) if as_json else terminal.show_scores(results)


@app.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from selector.config.schema import Config
    from selector.report import terminal

    terminal.show_json(Config.model_json_schema())


def _plan(path: Path, overrides: list[str] | None) -> tuple["Source", "Plan"]:
    from selector.config.schema import Config
    from selector.config.source import open_config

    source = open_config(path, overrides or ())
    config = source.validate(Config)
    from selector.plan import make_plan

    with redirect_stdout(sys.stderr):  # the user's modules may print
        return source, make_plan(source, config)


def _requirements(texts: list[str] | None) -> list["Requirement"]:
    if not texts:
        return []
    from selector.gate import parse_requirement

    return [parse_requirement(text) for text in texts]


def _enforce(document: dict[str, Any], requirements: list["Requirement"], strict: bool) -> None:
    from selector.gate import unmet

    if problems := unmet(document, requirements, strict):
        _stop("\n".join(f"not met: {problem}" for problem in problems), 3)


def _stop(message: str, status: int) -> None:
    from selector.report.text import printable

    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(status)


@rare_collections()
def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the cores belong to the workers
    try:
        app(prog_name="selector")
    except InputError as error:
        _stop(f"error: {error}", 2)
    except (RunError, OSError) as error:
        _stop(f"error: {error}", 1)
    except MemoryError:
        _stop("error: out of memory. Use fewer rows, columns or workers.", 1)
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out
