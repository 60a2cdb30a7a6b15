"""Files that are taken for tables but are none that selector reads, and what to do about each."""

import re

from selector.core.errors import InputError

_EXPORT = "Load it with the program that wrote it, and save the table as CSV or Parquet."
_UNPACK = "Unpack it first; zip, gzip, bz2 and xz are read as they are."
_KINDS = {
    rb"SQLite format 3\0": ("a SQLite database", "Read it with `data.sql`, or with sqlite:///FILE and --query."),
    rb".{8}DUCK": ("a DuckDB database", _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE)": ("an Access database", _EXPORT),
    rb"\x80[\x02-\x05]": ("a Python pickle, which could run code", _EXPORT),
    rb"\x93NUMPY": ("a NumPy array", _EXPORT),
    rb"\x89HDF": ("an HDF5 file", _EXPORT),
    rb"RD[AX][23]\n|X\n\0\0\0": ("R data", _EXPORT),
    rb"HEADER RECORD\*{7}LIBV8": ("a SAS transport file of version 8", "Save it as sas7bdat, or as version 5."),
    rb".{0,80}ASCII SPSS PORT FILE": ("a portable SPSS file", "Save it as .sav."),
    rb"MATLAB \d": ("a MATLAB file", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"ORC[\0-\x09\x11]": ("an ORC file", _EXPORT),
    rb"%PDF-": ("a PDF document", "Export the table from its source as CSV."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", "Check the path."),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("packed with Zstandard", _UNPACK),
    rb".{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html|table)[\s>])": (
        "a web page",
        "If it was downloaded, fetch the raw file; otherwise open it and save the table as CSV.",
    ),
    rb"(\xef\xbb\xbf)?\s*<\?xml": ("XML", "Save the table as CSV."),
    rb"version \S+git-lfs": ("a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
}


def refuse_other_file(name: str, head: bytes) -> None:
    for start, (kind, fix) in _KINDS.items():
        if re.match(start, head, re.DOTALL):
            raise InputError(f"cannot read {name}: it seems to be {kind}. {fix}")
