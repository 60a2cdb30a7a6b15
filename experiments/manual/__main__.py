"""Runs the examples of the given pages, or of all, and writes what they give into the pages."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.manual.examples import run_examples
from experiments.manual.pages import PAGES, pictures_in, with_outputs
from experiments.manual.pictures import take
from experiments.manual.reference import with_reference


def rewrite(page: Path) -> None:
    before = page.read_text(encoding="utf-8")
    with TemporaryDirectory() as folder:
        outputs = run_examples(before, Path(folder))
        for picture in pictures_in(before):
            take(Path(folder, picture.report), picture.part, page.parent / picture.file)
    after = with_reference(with_outputs(before, outputs))
    page.write_text(after, encoding="utf-8")
    print(f"{page.name}: {'the same' if after == before else 'rewritten'}")


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        rewrite(page)
