"""SciPy's sparse matrices as features. They are never made dense."""

from typing import Any

import numpy as np
import scipy.sparse


def canonical(matrix: Any) -> Any:
    """A copy by rows, in which equal rows are stored alike, with the narrow indices that scikit-learn's trees need."""
    rows = scipy.sparse.csr_matrix(matrix, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return scipy.sparse.csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape)


def stored_arrays(matrix: Any) -> tuple[np.ndarray, ...]:
    """All that a matrix holds, whether it is sparse or not."""
    return (matrix.data, matrix.indices, matrix.indptr) if scipy.sparse.issparse(matrix) else (matrix,)
