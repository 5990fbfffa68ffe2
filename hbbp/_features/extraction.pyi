import numpy as np
from numpy.typing import NDArray

def extract(
    vocabulary: list[bytes],
    tokens: NDArray[np.int32],
    words_only: bool,
    stop_words: NDArray[np.uint8],
) -> tuple[
    NDArray[np.int64],
    NDArray[np.int32],
    NDArray[np.int64],
    NDArray[np.int32],
    NDArray[np.uint64],
    NDArray[np.bool_],
    NDArray[np.bool_],
]: ...
def sum_by_row(
    indptr: NDArray[np.int64], indices: NDArray[np.int32], values: NDArray[np.float64]
) -> NDArray[np.float64]: ...
