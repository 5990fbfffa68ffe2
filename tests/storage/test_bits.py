"""The packed arrays, against the layouts in the docs written out with Python's integers."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hbbp
from hbbp._storage import bits, fields
from hbbp._training.default import quantisation

RISING = st.integers(0, 64).flatmap(lambda n: st.lists(st.integers(0, 2**n - 1))).map(sorted)


def read_rising(packed):
    width, count = int(packed[0]), int.from_bytes(packed[1:8], "little")
    end = 8 + (count * width + 7) // 8
    low, unary = (int.from_bytes(part, "little") for part in (packed[8:end], packed[end:]))
    ones = [place for place in range(unary.bit_length()) if unary >> place & 1]
    return [(one - i << width) + (low >> i * width) % 2**width for i, one in enumerate(ones)]


@given(RISING)
def test_sorted_numbers_come_back(numbers):
    packed = bits.pack_rising(np.array(numbers, np.uint64))
    assert bits.unpack_rising(packed).tolist() == read_rising(packed) == numbers


@pytest.mark.parametrize("numbers", [[2, 1], [1, 2**60, 3], [1, 3, 2, 4]])
def test_unsorted_numbers_are_not_packed(numbers):
    with pytest.raises(ValueError, match="not sorted"):
        bits.pack_rising(np.array(numbers, np.uint64))


@given(st.lists(st.floats(-1e6, 1e6, width=32)))
def test_floats_come_back(values):
    arrays = fields.with_levels("x", np.float32(values))
    assert fields.from_levels(arrays, "x", len(values)).tolist() == values


@pytest.mark.parametrize("size", range(1, 18))
def test_what_follows_an_array_in_memory_is_not_read(size):
    packed = bits.pack_rising(np.arange(size, dtype=np.uint64) * 5)
    followed = np.append(packed, np.full(16, 255, np.uint8))
    assert bits.unpack_rising(followed[: len(packed)]).tolist() == [*range(0, 5 * size, 5)]
    for cut in range(len(packed)):
        with pytest.raises(ValueError, match=r"declares more|is short"):
            bits.unpack_rising(followed[:cut])


@given(st.sets(st.integers(0, 7 * 5 - 1)).map(sorted))
def test_places_become_rows_and_columns(places):
    indptr, indices = bits.unpack_cells(bits.pack_rising(np.array(places, np.uint64)), 7, 5)
    assert indices.tolist() == [place % 5 for place in places]
    assert indptr.tolist() == np.searchsorted(places, range(0, 36, 5)).tolist()


@given(st.integers(0, 70), st.integers(0, 40) | st.integers(0, 2**56 - 1), st.binary(max_size=40))
def test_any_bytes_are_refused_or_give_a_sound_and_small_matrix(width, count, rest):
    packed = np.frombuffer((count << 8 | width).to_bytes(8, "little") + rest, np.uint8)
    try:
        indptr, indices = bits.unpack_cells(packed, 50, 9)
    except ValueError:
        return
    assert indptr[0] == 0 <= indptr[-1] == len(indices) <= 8 * len(rest)
    assert all(0 <= column < 9 for column in indices)
    assert (np.diff(9 * np.arange(50).repeat(np.diff(indptr)) + indices) > 0).all()


def test_a_large_table_has_few_levels_and_is_saved_exactly(bot, bank, held_back, monkeypatch):
    monkeypatch.setattr(quantisation, "_MAX_FINE_CELLS", 0)
    monkeypatch.setattr(quantisation, "_BLOCK", 1000)
    model = hbbp.IntentClassifier().fit(*bank)
    fine, coarse = (own._model.table_scorer.table.coefficients.data for own in (bot, model))
    assert len(np.unique(coarse)) < 256 < len(np.unique(fine))
    assert (np.abs(coarse - fine) <= (np.abs(fine) + 0.25) / 30).all()
    model.save(file := io.BytesIO())
    loaded = hbbp.load(io.BytesIO(file.getvalue()))
    assert np.array_equal(loaded.predict_proba(held_back[0]), model.predict_proba(held_back[0]))
