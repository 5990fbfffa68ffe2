import re
from collections.abc import Callable, Sequence
from typing import TypeVar

_T = TypeVar("_T")

class Hints:
    def __init__(self, runs: Sequence[Sequence[bytes]]) -> None: ...
    def search(
        self,
        text: bytes,
        pattern: re.Pattern[bytes],
        convert: Callable[[re.Match[bytes]], _T | None],
    ) -> list[_T]: ...
