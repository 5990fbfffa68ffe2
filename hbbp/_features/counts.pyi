from typing import Any

import numpy as np
from numpy.typing import NDArray

_CSR = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]

def count_by_class(
    features: Any, class_starts: NDArray[np.int64], is_counted: NDArray[np.bool_]
) -> _CSR: ...
