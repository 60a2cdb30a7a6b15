"""Text whose columns are set apart by spaces becomes text with tabs, line for line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.core.errors import InputError
from selector.tables.header import HEAD_ROWS, find_header

SAMPLE_LINES = 2000
LONGEST_ALIGNED = 5000  # characters of a line
_WORD = re.compile(r'"[^"]*"|\S+')
_RULE = re.compile(r"[-=_+\s]*[-=_]{3}[-=_+\s]*")


@dataclass(frozen=True)
class Spacing:
    header: int  # the line; those above it are titles
    has_rule: bool  # a line of dashes under the header
    cuts: tuple[int, ...] = ()  # the positions between aligned columns. Without them, every run of spaces is a cut
    has_row_names: bool = False  # which have no name in the header, as R and pandas write them


def find_spacing(text: str, keys: frozenset[str]) -> Spacing | None:
    """None if the text is no such table."""
    lines = text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    first_words = frozenset(word for key in keys for word in key.split()[:1])
    found = find_header([[word.strip('"') for word in _words(line)] for line in lines[:HEAD_ROWS]], keys | first_words)
    if not found.filled:
        return None
    header, *body = lines[found.position :]
    has_rule = bool(body and _RULE.fullmatch(body[0]))
    header, body = _uncommented(header), [line for line in body[has_rule:] if line.strip()]
    counts, width = {len(_words(line)) for line in body}, len(_words(header))
    pieces = _pieces([header, *body])
    if counts <= {width} and not _shifts(header, body, pieces):
        return Spacing(found.position, has_rule) if width > 1 else None
    if counts == {width + 1} and _are_row_names([_words(line)[0] for line in body]):
        return Spacing(found.position, has_rule, has_row_names=True)
    if _is_aligned(header, body, pieces):
        return Spacing(found.position, has_rule, _cuts(header, body, pieces))
    return Spacing(found.position, has_rule) if found.names_a_key and width > 1 else None


def with_tabs(blocks: Iterator[str], spacing: Spacing, origin: str) -> Iterator[str]:
    """Each block holds whole lines."""
    *above, header, rest = (next(blocks) + "\n").split("\n", spacing.header + 1)
    rest = "\n" + rest.partition("\n")[2] if spacing.has_rule else rest
    row_names = '"Unnamed: 0" ' if spacing.has_row_names else ""
    first = "\n" * len(above) + row_names + _uncommented(header) + "\n" + rest.removesuffix("\n")
    line = 1
    for text in chain([first], blocks):
        yield _cut(text, spacing.cuts, origin, line) if spacing.cuts else _split(text)
        line += text.count("\n") if spacing.cuts else 0


def _split(text: str) -> str:
    data = np.frombuffer(f"\n{text}\n".replace("\t", " ").encode(), np.uint8)
    is_gap = data == ord(" ")
    if '"' in text:
        is_gap &= ~np.logical_xor.accumulate(data == ord('"'))
    # The last space of each run becomes a tab, unless the line ends there.
    is_spare = is_gap[:-1] & (is_gap[1:] | (data[1:] == ord("\n")))
    tabbed = data - is_gap.view(np.uint8) * np.uint8(ord(" ") - ord("\t"))
    kept = pa.array(tabbed[:-1]).filter(pa.array(~is_spare))  # several times faster than numpy's
    return kept.to_numpy().tobytes().replace(b"\n\t", b"\n")[1:].decode()


def _cut(text: str, cuts: Sequence[int], origin: str, first_line: int) -> str:
    lines = pc.split_pattern(pa.array([text.removesuffix("\n").replace("\t", " ")]), "\n").values
    for cut in cuts:
        crossing = np.flatnonzero(pc.not_equal(pc.utf8_trim(pc.utf8_slice_codeunits(lines, cut, cut + 1), " "), ""))
        if len(crossing):
            raise InputError(
                f"{origin}, line {first_line + crossing[0]}: a value reaches across the gap between two columns. "
                "Line it up with the rows above, or save the table as CSV."
            )
    cells = [
        pc.utf8_trim(pc.utf8_slice_codeunits(lines, start, stop), " ") for start, stop in pairwise([0, *cuts, None])
    ]
    return "\n".join(pc.binary_join_element_wise(*cells, "\t").to_pylist()) + "\n"


def _words(line: str) -> list[str]:
    return _WORD.findall(line)


def _uncommented(header: str) -> str:
    """NumPy writes its header as a comment."""
    return " " + header[1:] if header.startswith("# ") else header


def _are_row_names(cells: Sequence[str]) -> bool:
    is_telling = len(cells) > 2 or cells[:1] in (["0"], ["1"], ['"1"'])
    return (
        is_telling and len(set(cells)) == len(cells) and all(cell.isdigit() or cell.startswith('"') for cell in cells)
    )


def _pieces(lines: Sequence[str]) -> list[slice]:
    """The stretches between the positions at which every line is blank."""
    width = max(map(len, lines))
    if width > LONGEST_ALIGNED:
        return []
    characters = np.array([line.ljust(width) for line in lines]).view(np.uint32).reshape(len(lines), width)
    is_used = np.concatenate([[False], (characters != ord(" ")).any(0), [False]])
    edges = np.flatnonzero(is_used[1:] != is_used[:-1]).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _is_aligned(header: str, body: Sequence[str], pieces: Sequence[slice]) -> bool:
    """Cells are padded, and the names stand over their columns."""
    named = [piece for piece in pieces if header[piece].strip() and any(line[piece].strip() for line in body)]
    return len(named) > 1 and 2 * len(named) >= len(pieces) and any("  " in line for line in [header, *body])


def _shifts(header: str, body: Sequence[str], pieces: Sequence[slice]) -> bool:
    """Whether a name of two words only makes up in the count for a value of two words in another column."""
    if not body or not _is_aligned(header, body, pieces) or len(header.rstrip()) <= pieces[-1].start:
        return False
    return any(len(_words(header[piece])) != len(_words(body[0][piece])) for piece in pieces)


def _cuts(header: str, body: Sequence[str], pieces: Sequence[slice]) -> tuple[int, ...]:
    """A piece with no name or no values is one word of several, and belongs to the column that it adjoins."""
    ends_flush = sum(not header[piece].ljust(piece.stop - piece.start).endswith(" ") for piece in pieces)
    is_right_aligned = ends_flush >= sum(not header[piece].startswith(" ") for piece in pieces)
    gaps = [after.start - before.stop for before, after in pairwise(pieces)]
    is_cut = [True] * len(gaps)
    for index, piece in enumerate(pieces):
        values = [line[piece].strip() for line in body]
        if (header[piece].strip() and any(values)) or (index == 0 and _are_row_names(values)):
            continue
        sides = (index, index - 1) if is_right_aligned else (index - 1, index)
        adjoining = [side for side in sides if 0 <= side < len(gaps) and gaps[side] == 1]
        if adjoining:
            is_cut[adjoining[0]] = False
    # A longer value further down grows away from the side that it is aligned to.
    places = [before.stop if is_right_aligned else after.start - 1 for before, after in pairwise(pieces)]
    return tuple(place for place, cut in zip(places, is_cut, strict=True) if cut)
