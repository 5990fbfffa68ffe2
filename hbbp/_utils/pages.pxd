"""Large blocks on huge pages, which are far quicker to fill than small ones."""

cdef enum:
    HUGE_PAGE = 1 << 21  # bytes


cdef inline object new_block(allocate, Py_ssize_t size):
    """`size` bytes from np.empty or np.zeros, which ask for huge pages from 4 MiB up."""
    if size < 7 * HUGE_PAGE // 4:  # whole pages would double the memory of a small model
        return allocate(size, "u1")
    memory = allocate(size + 2 * HUGE_PAGE, "u1")  # the system gives only whole, aligned ones
    skipped = -memory.__array_interface__["data"][0] % HUGE_PAGE
    return memory[skipped : skipped + size]
