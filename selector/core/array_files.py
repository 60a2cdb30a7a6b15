"""Named arrays in numpy's .npz format."""

import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np


def write_arrays(file: IO[bytes], arrays: Mapping[str, Any], compress: bool = False) -> None:
    """Never as pickles. `np.savez` cannot refuse those before numpy 2.2, and compresses four times as slowly."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)
