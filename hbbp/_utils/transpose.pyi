import numpy as np
from numpy.typing import NDArray

def transpose(
    blocks: list[tuple[NDArray[np.int64] | None, NDArray[np.int32], NDArray[np.float32]]],
    width: int,
    factor: float,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]: ...
def gather(
    starts: NDArray[np.int64],
    indptr: NDArray[np.int64],
    indices: NDArray[np.int32],
    data: NDArray[np.float32],
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
def sum_by_column(
    indices: NDArray[np.int32], data: NDArray[np.float32], width: int
) -> NDArray[np.float64]: ...
