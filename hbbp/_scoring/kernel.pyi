from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hbbp._features.rewriting import Rewriter
from hbbp._scoring.table import Table

_Texts = list[bytes] | NDArray[np.int32]
_Floats = NDArray[np.float64]

MAX_LONE_TOP: int
NO_WORDS_SCORE: float

def instruction_sets() -> list[str]: ...

class Kernel:
    mark: Callable[[str], bytes]
    def __init__(
        self,
        table: Table,
        rewriter: Rewriter | None = None,
        unknown_word: int = -1,
        instruction_set: str | None = None,
    ) -> None: ...
    def set_examples(self, keys: NDArray[np.uint64], columns: NDArray[np.int32]) -> None: ...
    def best(self, query: str, /) -> tuple[int, float, float]: ...
    def best_among(self, query: str, among: bytes, /) -> tuple[int, float, float, float]: ...
    def shortlist(
        self, query: str, top: int, among: bytes | None
    ) -> tuple[list[tuple[int, float]], float, float, float]: ...
    def shortlist_of_batch(
        self, texts: list[bytes], top: int, among: bytes | None
    ) -> tuple[NDArray[np.int32], _Floats, _Floats, _Floats, _Floats]: ...
    def best_of_batch(
        self, texts: _Texts, with_totals: bool = True
    ) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]: ...
    def scores(self, texts: _Texts) -> NDArray[np.float32]: ...
    def trace(
        self, marked_text: bytes, columns: list[int]
    ) -> tuple[
        list[tuple[int, bytes, int, float]],
        list[tuple[int, int]],
        list[NDArray[np.float64]],
        int,
        bool,
    ]: ...
