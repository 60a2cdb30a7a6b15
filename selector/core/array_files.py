"""Named arrays in numpy's .npz format."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np


def write_arrays(file: IO[bytes], arrays: Mapping[str, Any]) -> None:
    """Never as pickles. Before numpy 2.2, `savez` would take `allow_pickle` for one more array."""
    if pickled := [name for name, array in arrays.items() if np.asarray(array).dtype.hasobject]:
        raise ValueError(f"the array {pickled[0]} holds Python objects")
    np.savez(file, **arrays)
