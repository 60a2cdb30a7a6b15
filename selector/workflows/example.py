"""`selector init --example`: made-up data and a config for it, which come with the package."""

import os
from importlib import resources
from pathlib import Path

from selector.core.errors import InputError, listing
from selector.core.files import write_whole
from selector.core.shell import shell_line

CONFIG, ROWS, NEW_ROWS = "selector.yaml", "parts.csv", "new_parts.csv"


def write_example(config: Path) -> list[Path]:
    """The tables go beside the config. If any of the three exists, nothing is written."""
    if config.name.lower() in (ROWS, NEW_ROWS):
        raise InputError(f"--out {config} is the name of the example's data. Give the config a name such as {CONFIG}.")
    targets = {ROWS: config.parent / ROWS, NEW_ROWS: config.parent / NEW_ROWS, CONFIG: config}
    if taken := [path for path in targets.values() if os.path.lexists(path)]:
        raise InputError(
            f"the example would overwrite {listing(taken)}. Remove what you do not need, or choose another folder, "
            f"as in --out example/{CONFIG}."
        )
    for name, path in targets.items():
        write_whole(path, (resources.files("selector") / "example" / name).read_bytes())
    return list(targets.values())


def next_commands(config: Path) -> list[str]:
    run, new_rows, decisions = (config.parent / name for name in ("runs/parts", NEW_ROWS, "decisions.csv"))
    return [
        shell_line("selector", "run", config, "--out", run),
        shell_line("selector", "predict", run, new_rows, "--out", decisions),
    ]
