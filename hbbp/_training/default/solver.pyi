import numpy as np
from numpy.typing import NDArray

from hbbp._features.features import Features
from hbbp._utils.csr import Row

class Solver:
    def __init__(
        self,
        features: Features,
        weights: NDArray[np.float32],
        importances: NDArray[np.float32],
        scales: NDArray[np.float32],
        cost: float,
        intercept_weight: float,
        is_shared: bool,
    ) -> None: ...
    def solve(
        self,
        texts: NDArray[np.int32],
        duals: NDArray[np.float32],
        positives: int,
        targets: NDArray[np.float32],
        epochs: int,
        state: int,
    ) -> float: ...
    def merge(self, indices: NDArray[np.int32], coefficients: NDArray[np.float32]) -> None: ...
    def take(self, cutoff: float = 0) -> Row: ...

def suits_sharing(features: Features, classes: int) -> bool: ...
