import numpy as np
from numpy.typing import NDArray

from hbbp._features.features import Features
from hbbp._utils.csr import CSR

def strongest(matrix: CSR, width: int, limit: int) -> CSR: ...
def top_other_classes(
    features: Features,
    scales: NDArray[np.float32],
    classes: NDArray[np.int32],
    coefficients: CSR,
    constants: NDArray[np.float32],
    intercepts: NDArray[np.float32],
    count: int,
    floor: float,
    limit: int,
    max_whole_cells: int = ...,
) -> NDArray[np.int32]: ...
