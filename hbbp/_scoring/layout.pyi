from hbbp._scoring.table import Table

class Layout:
    def __init__(self, table: Table, may_use_avx2: bool) -> None: ...
