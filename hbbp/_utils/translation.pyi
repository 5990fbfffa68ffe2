from collections.abc import Callable

from hbbp._utils.hints import Hints

class Characters:
    def __init__(
        self,
        function: Callable[[str], bytes],
        ranks: Callable[[str], tuple[int, int]] | None = None,
    ) -> None: ...

class Translator:
    def __init__(
        self,
        characters: Characters,
        table: bytes,
        dropped: bytes = b"",
        hints: Hints | None = None,
        fallback: Callable[[str], bytes] | None = None,
    ) -> None: ...
    def translate(self, text: str, /) -> bytes: ...
    def spliced(self, text: bytes, words: list[tuple[int, int, bytes]], /) -> bytes: ...
