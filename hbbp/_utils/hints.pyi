import re
from collections.abc import Callable, Sequence

class Hints:
    def __init__(self, runs: Sequence[Sequence[bytes]]) -> None: ...
    def search[T](
        self,
        text: bytes,
        pattern: re.Pattern[bytes],
        convert: Callable[[re.Match[bytes]], T | None],
    ) -> list[T]: ...
