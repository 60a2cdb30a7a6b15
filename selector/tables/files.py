"""An opened file, as a format's reader gets it."""

import codecs
import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from selector.core import limits
from selector.core.errors import InputError
from selector.core.text_files import UNICODE, USUAL_ENCODINGS, decode

BATCH_ROWS = 100_000
BLOCK_BYTES = 1 << 23
HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Layout:
    """What the user, or training, says about where in a file the table is and how it is stored."""

    sheet: str | None = None
    header: bool | tuple[str, ...] | None = None  # as `data.header`; None: look for it
    encoding: str | None = None

    # For new files: what holds unless they show otherwise.
    usual_encoding: str | None = None
    usual_names: tuple[str, ...] = ()  # of a training file that had no header
    usual_values: frozenset[str] = frozenset()  # words of training's cells, which mark a row as data
    target: str | None = None  # which a new file may lack

    @property
    def encodings(self) -> tuple[str, ...]:
        if self.encoding:
            return (self.encoding,)
        return (*UNICODE, self.usual_encoding) if self.usual_encoding else USUAL_ENCODINGS


@dataclass(frozen=True)
class TableFile:
    name: str  # for messages
    suffix: str  # in lower case, without that of its compression
    stream: io.BufferedReader  # unpacked; it can be read once
    path: Path | None  # unless it is packed, or comes through a pipe
    keys: frozenset[str] = frozenset()  # names of columns that it should have, in plain spelling
    layout: Layout = Layout()
    in_batches: bool = True  # if not, the rows are wanted all at once

    @cached_property
    def head(self) -> bytes:
        return self.stream.peek(HEAD_BYTES)[:HEAD_BYTES]

    def text_blocks(self) -> Iterator[str]:
        """Stretches of its text, with \\n for every line end."""
        line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        # Each block is decoded by itself, so each needs the mark that says in which order UTF-16's bytes come.
        mark = self.head[:2] if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else b""
        while block := self._block():
            text = decode(block if block.startswith(mark) else mark + block, self.layout.encodings)
            if text is None or "\0" in text:
                raise NotText
            yield line_ends.decode(text.replace("\ufeff", ""), final=not self.stream.peek(1))

    def _block(self) -> bytes:
        """It ends in ASCII bytes, so that no character is cut in two."""
        parts = [self.stream.read(BLOCK_BYTES)]
        while not parts[-1][-2:].isascii() and len(parts) < limits.LINE_BYTES // 4:
            parts.append(self.stream.read(4))
        return b"".join(parts)

    def whole_text(self, blocks: Iterator[str]) -> str:
        self.refuse_over_limit(self.path.stat().st_size if self.path else 0)
        parts, size = [], 0
        for part in blocks:
            parts.append(part)
            self.refuse_over_limit(size := size + len(part))
        return "".join(parts)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For readers that jump about in a file."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table"
            with path.open("wb") as copy:
                while block := self.stream.read(BLOCK_BYTES):
                    copy.write(block)
                    self.refuse_over_limit(copy.tell())
            yield path

    def refuse_over_limit(self, size: int) -> None:
        if size > limits.WHOLE_FILE_BYTES:
            raise InputError(
                f"{self.name} holds over {limits.WHOLE_FILE_BYTES:,} bytes, the limit for a file that must be "
                "unpacked or read in one piece. Save it as CSV, JSON Lines or plain Parquet, or split it."
            )


class NotText(Exception):
    """The bytes are no text in any of the encodings."""


def whole_lines(blocks: Iterator[str], origin: str, quoted: bool = False) -> Iterator[str]:
    """The same text, cut only between lines. If `quoted`, a line end within quotes is not cut at either."""
    text = next(blocks, "")
    for block in blocks:
        end = _end_of_rows(text) if quoted else text.rfind("\n") + 1
        _refuse_long_line(text, origin)
        if end:
            yield text[:end]
        text = text[end:] + block
    _refuse_long_line(text, origin)
    if text:
        yield text


def _end_of_rows(text: str) -> int:
    """After the last line that leaves no quote open. A stray quote never closes, so the search does not go far."""
    last = end = text.rfind("\n") + 1
    quotes = text.count('"', 0, end) if '"' in text else 0
    while quotes % 2 and last - end < limits.LINE_BYTES // 4:
        start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
        quotes -= text.count('"', start, end)
        end = start
    return end if last - end < limits.LINE_BYTES // 4 else last


def _refuse_long_line(text: str, origin: str) -> None:
    start = 0
    while len(text) - start > limits.LINE_BYTES:
        start = text.rfind("\n", start, start + limits.LINE_BYTES + 1) + 1
        if not start:
            raise InputError(f"{origin} has a line over the limit of {limits.LINE_BYTES:,} characters. Is it a table?")
