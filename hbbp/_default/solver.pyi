import numpy as np
from numpy.typing import NDArray

from hbbp._sparse import Row

def scales_of(
    starts: NDArray[np.int64],
    features: NDArray[np.int32],
    sizes: NDArray[np.float32],
    padding: float,
) -> NDArray[np.float32]: ...

class Solver:
    def __init__(
        self,
        starts: NDArray[np.int64],
        features: NDArray[np.int32],
        sizes: NDArray[np.float32],
        scales: NDArray[np.float32],
        cost: float,
        intercept_size: float,
    ) -> None: ...
    def solve(
        self,
        texts: NDArray[np.int32],
        duals: NDArray[np.float32],
        positives: int,
        aims: NDArray[np.float32],
        epochs: int,
        state: int,
    ) -> float: ...
    def merge(self, features: NDArray[np.int32], weights: NDArray[np.float32]) -> None: ...
    def take(self, worths: NDArray[np.float32] | None = None, least: float = 0) -> Row: ...

def contenders(
    scores: NDArray[np.float32], owners: NDArray[np.int32], most: int, floor: float
) -> NDArray[np.int32]: ...
