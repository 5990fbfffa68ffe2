"""A check of many texts in one pass. In Python it takes a twentieth of a batch's time."""

from cpython.unicode cimport PyUnicode_GET_LENGTH


def are_short_texts(list values not None, Py_ssize_t limit, /):
    """Whether each is a str, and they have at most `limit` characters together."""
    for value in values:
        if not isinstance(value, str):
            return False
        limit -= PyUnicode_GET_LENGTH(value)
        if limit < 0:
            return False
    return True
