"""The score table that both classifiers fill."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._utils.csr import CSR

UNSEEN, BARE_NUMBER, IGNORED, EXACT = 1, 2, 4, 8
"""A listed word that nothing was learnt of; a number that none has alone; an incidental
identifier; and a word that no typo is read as, which a teacher or a list of English gave."""

REQUEST, REPLY, COURTESY = range(3)
ROLE_FIELDS = 7

OUT_OF_TRAINING = b"\xfe"
"""The paper's OOT feature. A vocabulary that has it maps every unknown word to it."""


class Costs(NamedTuple):
    """What it costs, in log-odds, to read a message one way or another. See docs/method.md."""

    typo: float  # of a correction, divided by the word's length less two
    typo_in_pair: float  # the same, if it makes a pair that the examples have
    set_aside_scale: float  # where the cost of the words outside a span starts to level off
    cut_pair: float  # of a cut through a pair that the examples have
    short_span: float  # of a span that leaves content out, over its own content words
    length_bonus: float  # times √(total weight - length_start)
    length_start: float
    secondary: float  # of a reply or a courtesy, times min(the message's content words, 3)²
    bare_number: float  # of a text of numbers that no example has alone
    sure: float  # a request with this lead needs no search, unless the message has a courtesy
    max_words: float  # of a message that is searched
    margin: float  # by which an example's label leads, and a request leads a courtesy
    max_keep: float  # the most that the small talk inside a span costs
    priority: float  # a request with this lead outranks the courtesies and replies beside it
    min_letters: float  # of a word that is corrected; each known pair that it makes counts as one
    span: float  # of using any span, less the hints of small talk outside it
    context: float  # the share of its shortfall on the whole message that an intent keeps in a span
    unknown: float  # of an unknown word
    max_doubt: float  # the most that corrections and unknown words cost together
    keyword: float  # of the lead that the best intent's strongest word has alone, over √total
    short_offset: float  # taken off the content words in `short_span`
    min_hints: float  # of a message that is searched
    max_cut: float  # a cut that costs this much is not tried
    ranker_odds: float = 0  # a ranker is asked if the other intents have these odds to the best
    ranker_share: float = 1  # and has this share in their order


class Messages(NamedTuple):
    """How the default model finds the request in a rough message."""

    costs: Costs
    role_costs: NDArray[np.float32]  # roles × the fields of `Role`, in job.pxd
    word_roles: NDArray[np.uint8]  # of each word; an unknown word has role 0
    word_flags: NDArray[np.uint8]  # of each word
    word_intents: NDArray[np.uint16]  # the best intent of each word alone
    word_leads: NDArray[np.uint16]  # and its lead, in 256ths
    intent_tiers: NDArray[np.uint8]  # REQUEST, REPLY or COURTESY
    base_letters: NDArray[np.uint16]  # for the first code points, the plain letter; 0 for a mark
    example_keys: NDArray[np.uint64]  # of the examples that the scores alone would get wrong
    example_columns: NDArray[np.int32]


class Table(NamedTuple):
    """A linear model: a row for each feature, and a column for each intent and, last, for OOS.

    With `total` the sum of the weights of a text's features, known or not, column j scores

        (Σ coefficients[feature, j] + constants[j] + total·slopes[j]) / √(total + padding)
        + intercepts[j]

    Scores are log-odds. With no padding there is no division. The OOS score gains a vagueness
    penalty on a text whose known words are all uninformative, and is `NO_WORDS_SCORE` on a text
    without words.
    """

    vocabulary: list[bytes]  # the first rows
    keys: NDArray[np.uint64]  # the other rows: pairs and subwords
    feature_weights: NDArray[np.float32]  # of each row
    unknown_weights: NDArray[np.float32]  # of a word, a pair and a subword that have no row
    coefficients: CSR
    constants: NDArray[np.float32]
    slopes: NDArray[np.float32]
    intercepts: NDArray[np.float32]
    padding: float
    is_uninformative: NDArray[np.bool_]  # of each word
    vagueness_penalties: NDArray[np.float32]  # without unknown words, and with
    messages: Messages | None = None
    ranker: Table | None = None  # if there is one, it orders the intents below this one's best

    def with_words(self, words: list[bytes], flags: int) -> Table:
        """They score as unknown words do."""
        place, cells, count = len(self.vocabulary), self.coefficients, len(words)
        messages = self.messages and self.messages._replace(
            word_roles=np.pad(self.messages.word_roles, (0, count)),
            word_flags=np.pad(self.messages.word_flags, (0, count), constant_values=flags),
            word_intents=np.pad(self.messages.word_intents, (0, count)),
            word_leads=np.pad(self.messages.word_leads, (0, count)),
        )
        weights = np.full(count, self.unknown_weights[0])
        indptr = np.insert(cells.indptr, place, np.full(count, cells.indptr[place]))
        return self._replace(
            vocabulary=self.vocabulary + words,
            feature_weights=np.insert(self.feature_weights, place, weights),
            coefficients=cells._replace(indptr=indptr),
            is_uninformative=np.pad(self.is_uninformative, (0, count)),
            messages=messages,
        )

    def in_key_order(self) -> Table:
        """For leaving the process. Fitting lists the pairs in the order of the sentences."""
        order, words = np.argsort(self.keys), len(self.vocabulary)
        rows = np.append(np.arange(words), words + order)
        return self._replace(
            keys=self.keys[order],
            feature_weights=self.feature_weights[rows],
            coefficients=self.coefficients.take(rows),
            ranker=self.ranker and self.ranker.in_key_order(),
        )


def rounded(values: NDArray[np.floating]) -> NDArray[np.float32]:
    """To half precision, which halves the model file."""
    return values.astype(np.float16).astype(np.float32)


def plain_table(
    vocabulary: list[bytes],
    coefficients: CSR,
    constants: NDArray[np.floating],
    slopes: NDArray[np.floating],
) -> Table:
    """A table of words alone, each of weight 1, whose scores are plain sums."""
    return Table(
        vocabulary,
        keys=np.zeros(0, np.uint64),
        feature_weights=np.ones(len(vocabulary), np.float32),
        unknown_weights=np.array([1, 0, 0], np.float32),
        coefficients=coefficients,
        constants=constants.astype(np.float32),
        slopes=slopes.astype(np.float32),
        intercepts=np.zeros(len(constants), np.float32),
        padding=0.0,
        is_uninformative=np.zeros(len(vocabulary), np.bool_),
        vagueness_penalties=np.zeros(2, np.float32),
    )
