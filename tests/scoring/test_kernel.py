"""The scoring kernel, against the table's formula."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hbbp
from hbbp._features.tokeniser import Tokeniser
from hbbp._scoring.kernel import Kernel, instruction_sets
from hbbp._scoring.scorer import TableScorer

MASK = 2**64 - 1


def absorb(state, units):
    for unit in units:
        state = (state ^ unit) * 0x9E3779B97F4A7C15 & MASK
        state ^= state >> 29
    return state


def scramble(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


def features(words, edges=True):
    """Keys as docs/model-files.md defines them."""
    keys = [4, *(absorb(1, word) << 3 & MASK | 4 for word in words), 4]
    pairs = {
        absorb(scramble(a), [b]) << 2 & MASK | 1 for a, b in pairwise(keys if edges else keys[1:-1])
    }
    found = [(0, word) for word in set(words)] + [(1, pair) for pair in pairs]
    for word in {word for word in words if len(word) <= 256 and not word.startswith(b"<")}:
        units = [int.from_bytes(character.encode()) for character in f"<{word.decode()}>"]
        runs = [units[i : i + n] for n in range(2, 6) for i in range(len(units) - n + 1)]
        found += [(2, absorb(0x243F6A8885A308D3, run) << 2 & MASK | 2) for run in runs]
    return found


def direct_scores(table, text):
    rows = {name: row for row, name in enumerate([*table.vocabulary, *table.keys.tolist()])}
    words, scores, size = Tokeniser().words(text), table.constants.astype(float), 0
    for family, name in features(words):
        size += float(
            table.feature_weights[rows[name]] if name in rows else table.unknown_weights[family]
        )
        if name in rows:
            columns, weights = table.coefficients.row(rows[name])
            scores[columns] += weights
    scores = (scores + size * table.slopes) / np.sqrt(size + table.padding) + table.intercepts
    if {table.is_uninformative[rows[word]] for word in words if word in rows} == {True}:
        scores[-1] += table.vagueness_penalties[int(any(word not in rows for word in words))]
    return scores


def formula_alone(model):
    return TableScorer(model._model.table_scorer.table._replace(messages=None), Tokeniser())


queries = st.lists(
    st.sampled_from(
        ["my", "card", "the", "pay", "savings", "cardz", "blöck", "卡", "x" * 256, "x" * 257]
    ),
    min_size=1,
    max_size=12,
).map(" ".join)


@given(queries)
def test_scores_follow_the_formula(bot, text):
    scorer = formula_alone(bot)
    assert scorer.scores([text])[0] == pytest.approx(direct_scores(scorer.table, text), abs=1e-3)


def test_a_wide_table_too_sparse_to_fold_follows_the_formula():
    generator = np.random.default_rng(0)
    texts = [" ".join(map(chr, row)) for row in generator.integers(0x4E00, 0x9000, (400, 3))]
    scorer = formula_alone(hbbp.IntentClassifier().fit(texts, range(400)))
    assert len(scorer.table.vocabulary) * 400 > 8 * len(scorer.table.coefficients.data)
    expected = [direct_scores(scorer.table, text) for text in texts[::20]]
    assert scorer.scores(texts[::20]) == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize("instruction_set", instruction_sets()[1:])
def test_every_instruction_set_gives_the_same_bits(model, held_back, instruction_set):
    scorer = model._model.table_scorer
    baseline, wide = (
        Kernel(scorer.table, scorer.tokeniser.rewriter, instruction_set=name)
        for name in ("baseline", instruction_set)
    )
    rough = [f"hello, my dog is ill so {text[:5]}{text[6:]} thanks" for text in held_back[0]]
    texts = list(map(scorer.tokeniser.mark, held_back[0] + rough))
    assert np.array_equal(baseline.scores(texts), wide.scores(texts))
    assert np.array_equal(baseline.best_of_batch(texts), wide.best_of_batch(texts))


@pytest.mark.parametrize("texts", [np.int32([10**6, -1]), np.int64([0, -1]), ["word"], [None]])
def test_the_kernel_refuses_texts_that_are_not_its_own(bot, texts):
    with pytest.raises((IndexError, TypeError, ValueError)):
        bot._model.table_scorer.kernel.scores(texts)


@pytest.mark.parametrize("length", [1, 3, 40, 400])
def test_a_batch_gives_the_bits_of_its_texts_alone(model, held_back, length):
    """Short texts overlap in the kernel and long ones do not. Many unknown words fill its room."""
    scorer, words = model._model.table_scorer, " ".join(held_back[0]).split()
    words += [f"{first}x{second}" for first, second in pairwise(words)]
    generator = np.random.default_rng(length)
    for count in 2, 3, 4, 9:
        texts = [" ".join(generator.choice(words, length)) for _ in range(count)]
        assert np.array_equal(scorer.scores(texts), [scorer.scores([text])[0] for text in texts])


def test_more_unknown_words_than_are_split_in_advance_follow_the_formula(bot, held_back):
    text = " ".join(map("".join, pairwise(re.findall("[a-z]+", " ".join(held_back[0])))))
    scorer = formula_alone(bot)
    assert scorer.scores([text])[0] == pytest.approx(direct_scores(scorer.table, text), abs=1e-2)


@pytest.mark.parametrize("text", ["my card my card", "my card my the card", "the the the", "my my"])
def test_a_repeated_word_or_pair_counts_once(bot, text):
    scorer = formula_alone(bot)
    assert scorer.scores([text])[0] == pytest.approx(direct_scores(scorer.table, text), abs=1e-3)


def test_what_was_asked_before_changes_no_bit(model, held_back):
    """Unknown words are remembered, and so many of them take each other's places."""
    scorer = model._model.table_scorer
    typos = [text[:cut] + text[cut + 1 :] for text in held_back[0] for cut in range(0, 24, 3)]
    texts = list(map(scorer.tokeniser.mark, typos + [f"{text} {text} zorp" for text in typos]))

    def new_kernel():
        return Kernel(scorer.table, scorer.tokeniser.rewriter)

    expected = [new_kernel().scores([text])[0] for text in texts[::10]]
    kernel = new_kernel()
    with ThreadPoolExecutor(3) as pool:
        for scores in pool.map(kernel.scores, [texts] * 6):
            assert np.array_equal(scores[::10], expected)
    assert np.array_equal(kernel.scores(texts[::-1])[::-1][::10], expected)


def test_leaving_out_the_totals_changes_nothing_else(model, held_back):
    scorer = model._model.table_scorer
    *rest, totals = scorer.best_of_batch(held_back[0], with_totals=False)
    assert np.array_equal(rest, scorer.best_of_batch(held_back[0])[:2])
    assert not len(totals)
