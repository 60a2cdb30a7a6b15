"""One file for each command: arguments in, exit status out. Each imports its work late, to start quickly."""

import gc
import os
from typing import Annotated

import typer

from selector.cli import check, compare, evaluate, init, predict, report, retune, run, schema, score
from selector.cli.shared import stop
from selector.core.errors import InputError, RunError
from selector.core.garbage import rare_collections

app = typer.Typer(
    help="Choose a classifier and its threshold by what its mistakes cost.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    init.init,
    check.check,
    run.run,
    report.report,
    predict.predict,
    evaluate.evaluate,
    retune.retune,
    compare.compare,
    score.score,
    schema.schema,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("selector", version("cost-selector"))
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@rare_collections()
def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the cores belong to the workers
    try:
        app(prog_name="selector")
    except InputError as error:
        stop(f"error: {error}", 2)
    except (RunError, OSError) as error:
        stop(f"error: {error}", 1)
    except MemoryError:
        stop("error: out of memory. Use fewer rows, columns or workers.", 1)
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out
