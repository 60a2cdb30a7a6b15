"""`selector score`."""

from pathlib import Path
from typing import Annotated

import typer

from selector.cli.options import AsJson, Overrides


def score(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A YAML file with `costs` and `matrices`.")],
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Rank ready-made confusion matrices."""
    from selector.config.matrices import ScoreConfig
    from selector.config.source import open_config
    from selector.report import terminal
    from selector.workflows.score import rank_matrices

    source = open_config(file, overrides or ())
    config = source.validate(ScoreConfig)
    with source.locating():
        results = rank_matrices(config)
    terminal.show_notices(results.warnings)
    terminal.show_json(results) if as_json else terminal.show_scores(results)
