"""What the kernel needs to find a request in a rough message: each word's role, and the costs."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hbbp._features import courtesies, identifiers
from hbbp._features.corpus import Corpus
from hbbp._features.features import features_of
from hbbp._features.letters import base_letters
from hbbp._features.stop_words import (
    ASKING_WORDS,
    QUESTION_WORDS,
    WISH_WORDS,
    stop_words,
    unshadowing,
)
from hbbp._features.tokeniser import Tokeniser, words_of
from hbbp._scoring.kernel import Kernel
from hbbp._scoring.table import (
    BARE_NUMBER,
    COURTESY,
    IGNORED,
    REPLY,
    REQUEST,
    UNSEEN,
    Costs,
    Messages,
    Table,
)
from hbbp._training.default.examples import SCORED_AT_ONCE
from hbbp._training.default.fit import for_size
from hbbp._training.default.hard_negatives import row_limit
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.mining import strongest
from hbbp._utils.csr import CSR

_BARE_NUMBER_COST = 30.0  # more than any lead
_NAMING_SHARE, _MIN_NAMING = 0.8, 4  # fewer examples may share an amount by chance
_MARGIN = 2.0
_MAX_WORD_SCORES = 1 << 29
_WITHOUT_CONTENT = 0.25  # of an intent's examples: with this many, it is no request
_WITH_COURTESY = 0.6
_INTENT_NAMES = set(words_of(courtesies.COURTESY_NAMES)), set(words_of(courtesies.REPLY_NAMES))


class Role(IntEnum):
    UNKNOWN = 0
    KNOWN = 1
    TELLING = 2
    TELLING_SMALL_TALK = 3
    QUESTION = 4
    WISH = 5
    STOP = 6
    SMALL_TALK = 7
    SOCIAL = 8
    IDENTIFIER = 9
    ASKING = 10


_KINDS_OF_STOP_WORD = {
    Role.QUESTION: QUESTION_WORDS,
    Role.WISH: WISH_WORDS,
    Role.ASKING: ASKING_WORDS,
}


@cache
def _listed() -> dict[bytes, Role]:
    small_talk = [*words_of(courtesies.SMALL_TALK), *Tokeniser().words(courtesies.SPACELESS)]
    social = words_of(courtesies.SOCIAL + courtesies.REPLIES)
    return dict.fromkeys(small_talk, Role.SMALL_TALK) | dict.fromkeys(social, Role.SOCIAL)


def with_messages(table: Table, corpus: Corpus, hyper: Hyperparameters) -> Table:
    """The table with its `messages`, and with the listed words that no example has."""
    seen = len(table.vocabulary)
    unseen = unshadowing(sorted(_listed().keys() - set(table.vocabulary)), corpus)
    table = table.with_words(unseen, UNSEEN)
    listed = _listed() | dict.fromkeys(identifiers.KINDS, Role.IDENTIFIER)
    listed |= {w: Role.STOP for w in stop_words(corpus) if listed.get(w) != Role.SOCIAL}
    for role, words in _KINDS_OF_STOP_WORD.items():
        listed |= {word: role for word in words_of(words) if listed.get(word) == Role.STOP}
    roles = np.array([listed.get(word, Role.KNOWN) for word in table.vocabulary], np.uint8)
    is_number = np.array([word.isdigit() for word in table.vocabulary])
    is_number |= roles == Role.IDENTIFIER

    tiers = _tiers(corpus, table.vocabulary, roles)
    in_requests, in_others = _largest_shares(corpus, tiers, len(roles))
    is_telling, is_known = in_requests >= hyper.telling_share, roles == Role.KNOWN
    roles[is_telling & is_known] = Role.TELLING
    roles[is_telling & np.isin(roles, [Role.SMALL_TALK, Role.SOCIAL])] = Role.TELLING_SMALL_TALK
    roles[is_known & (in_requests == 0) & (in_others > 0)] = Role.SMALL_TALK  # in any language
    roles[is_known & (in_requests == 0) & (in_others >= hyper.telling_share)] = Role.SOCIAL

    flags = np.where(is_number, BARE_NUMBER, 0).astype(np.uint8)
    is_slight = np.isin(roles, [Role.STOP, Role.ASKING, Role.SMALL_TALK, Role.SOCIAL])
    only_numbers = _count_in_texts(corpus, ~is_number & ~is_slight) == 0
    flags[
        corpus.tokens[only_numbers.repeat(np.diff(corpus.text_starts())) & (corpus.tokens >= 0)]
    ] = 0
    flags[_naming_numbers(corpus, is_number)] = 0
    is_incidental = np.maximum(in_requests, in_others) < 2 * hyper.telling_share
    is_incidental &= (roles == Role.IDENTIFIER) & (flags == BARE_NUMBER)
    flags[
        [w for w in np.flatnonzero(is_incidental) if table.vocabulary[w] != identifiers.NUMBER]
    ] = IGNORED
    # A kind that an intent has by itself is that intent's evidence, not an aside to be outranked.
    is_supplied = (flags == 0) & (np.maximum(in_requests, in_others) >= hyper.telling_share)
    roles[is_supplied & (roles == Role.IDENTIFIER)] = Role.STOP
    flags[seen:] = UNSEEN
    no_examples = np.zeros(0, np.uint64), np.zeros(0, np.int32)
    costs = _costs(corpus, hyper, _secondary_content(corpus, tiers, roles)), _role_costs(hyper)
    return table._replace(
        messages=Messages(
            *costs, roles, flags, *_words_alone(table), tiers, base_letters(), *no_examples
        )
    )


def _naming_numbers(corpus: Corpus, is_number: NDArray[np.bool_]) -> list[int]:
    """Such as 404: in nearly all of an intent's examples, its only number, and nowhere else."""
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=True)
    counts: CSR = features.counts(corpus.class_starts)
    classes, words = counts.row_of_each_cell(), counts.indices
    is_naming = counts.data >= np.maximum(_NAMING_SHARE * corpus.class_sizes, _MIN_NAMING)[classes]
    is_naming &= np.bincount(classes, is_number[words])[classes] == 1
    is_naming &= np.bincount(words)[words] == 1
    return [word for word in words[is_naming] if corpus.vocabulary[word].isdigit()]


def _words_alone(table: Table) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Each word's best intent as a text by itself, and any lead that it has, in 256ths.

    That takes words × intents, so beside very many intents the rarest words get no lead.
    """
    words = len(table.vocabulary)
    tokens = np.full((min(words, _MAX_WORD_SCORES // len(table.constants)), 2), -1, np.int32)
    tokens[:, 0] = np.arange(len(tokens))
    cells = strongest(table.coefficients, len(table.constants), row_limit(table))
    kernel = Kernel(table._replace(coefficients=cells))
    blocks = np.split(tokens, range(SCORED_AT_ONCE, len(tokens), SCORED_AT_ONCE))
    found = [kernel.best_of_batch(block.ravel()) for block in blocks]
    columns = map(np.concatenate, zip(*found, strict=True))
    best, leads, _ = (np.pad(column, (0, words - len(tokens))) for column in columns)
    return best.astype(np.uint16), (256 * leads.clip(0, 255)).astype(np.uint16)


def _count_in_texts(corpus: Corpus, is_counted: NDArray[np.bool_]) -> NDArray[np.int64]:
    counted = np.append(is_counted, False)[corpus.tokens]
    counts: NDArray[np.int64] = np.add.reduceat(counted, corpus.text_starts()[:-1], dtype=np.int64)
    return counts


def _tiers(corpus: Corpus, vocabulary: list[bytes], roles: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Which intents are courtesies or replies, by their examples or else by their names."""
    classes, intents = corpus.class_of_each_text(), len(corpus.intents)

    def share(of_texts: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.bincount(classes, of_texts, intents)[:intents] / corpus.class_sizes[:-1]

    replies = {*words_of(courtesies.REPLIES), *identifiers.KINDS}
    is_reply = np.array([word in replies for word in vocabulary])
    has_reply = _count_in_texts(corpus, is_reply) > 0
    has_courtesy = _count_in_texts(corpus, (roles == Role.SOCIAL) & ~is_reply) > 0
    is_empty = (_count_in_texts(corpus, roles == Role.KNOWN) == 0) & (has_reply | has_courtesy)
    is_short = _count_in_texts(corpus, ~np.isin(roles, [Role.STOP, *_KINDS_OF_STOP_WORD])) <= 3
    is_secondary = share(is_empty) >= _WITHOUT_CONTENT
    is_secondary |= share(has_courtesy & is_short) >= _WITH_COURTESY
    tiers = np.where(share(has_reply) > share(has_courtesy), REPLY, COURTESY)

    names = [set(words_of(str(intent).replace("_", " "))) for intent in corpus.intents]
    named = [[bool(name) and name <= own for name in names] for own in _INTENT_NAMES]
    return np.select([*named, is_secondary], [COURTESY, REPLY, tiers], REQUEST).astype(np.uint8)


def _largest_shares(corpus: Corpus, tiers: NDArray[np.uint8], words: int) -> NDArray[np.float64]:
    """For each word, the largest share of one request's examples that have it, and of another's."""
    counts: CSR = features_of(corpus.vocabulary, corpus.tokens, words_only=True).counts(
        corpus.class_starts[:-1]
    )
    intents, largest = counts.row_of_each_cell(), np.zeros((2, words))
    shares = counts.data / (corpus.class_sizes[intents] + 2)  # one example proves little
    np.maximum.at(largest, ((tiers[intents] != REQUEST).astype(np.intp), counts.indices), shares)
    return largest


def _secondary_content(corpus: Corpus, tiers: NDArray[np.uint8], roles: NDArray[np.uint8]) -> float:
    """The mean number of content words in an example of a courtesy or a reply."""
    is_secondary = np.append(tiers != REQUEST, False)[corpus.class_of_each_text()]
    content = _count_in_texts(corpus, roles <= Role.QUESTION)
    return float(content[is_secondary].sum() / max(is_secondary.sum(), 1))


def _costs(corpus: Corpus, hyper: Hyperparameters, secondary_content: float) -> Costs:
    return Costs(
        typo=hyper.typo_cost,
        typo_in_pair=hyper.typo_in_pair_cost,
        set_aside_scale=hyper.set_aside_scale,
        cut_pair=hyper.cut_pair_cost,
        short_span=for_size(corpus, hyper.short_span_cost),
        length_bonus=for_size(corpus, hyper.length_bonus),
        length_start=hyper.length_start,
        secondary=hyper.secondary_cost / (1 + hyper.secondary_relief * secondary_content),
        bare_number=_BARE_NUMBER_COST,
        sure=hyper.sure_lead,
        max_words=hyper.max_searched_words,
        margin=_MARGIN,
        max_cut=hyper.max_cut_cost,
        min_hints=hyper.min_hints,
        unknown=for_size(corpus, hyper.unknown_cost),
        max_doubt=hyper.max_doubt,
        keyword=max(for_size(corpus, hyper.keyword_discount), 0),
        short_offset=hyper.short_span_offset,
        context=hyper.context_share,
        span=hyper.span_cost,
        priority=hyper.priority_lead,
        min_letters=hyper.min_corrected_letters,
        max_keep=hyper.max_keep_cost,
    )


def _role_costs(hyper: Hyperparameters) -> NDArray[np.float32]:
    unknown, known, telling, telling_talk, question = hyper.set_aside_costs
    cut_unknown, cut_stop, cut_known, cut_telling_talk = hyper.cut_costs
    keep_social, keep_talk = hyper.keep_costs
    social, talk, other = hyper.hints
    costs = {  # to set aside, to cut beside, to keep; is content; is social; its hint
        Role.UNKNOWN: (unknown, cut_unknown, 0, 1, 0, other),
        Role.KNOWN: (known, cut_known, 0, 1, 0, other),
        Role.TELLING: (telling, cut_known, 0, 1, 0, other),
        Role.TELLING_SMALL_TALK: (telling_talk, cut_telling_talk, 0, 0, 0, other),
        Role.QUESTION: (question, cut_stop, 0, hyper.question_content, 0, other),
        Role.WISH: (0, cut_stop, 0, hyper.wish_content, 0, other),
        Role.STOP: (0, cut_stop, 0, 0, 0, other),
        Role.ASKING: (0, cut_stop, 0, 0, 0, other),
        Role.SMALL_TALK: (0, 0, keep_talk, 0, 0, talk),
        Role.SOCIAL: (0, 0, keep_social, 0, 1, social),
        Role.IDENTIFIER: (0, 0, 0, 0, 1, hyper.span_cost),
    }
    asks = {Role.ASKING: 1, Role.QUESTION: -1}  # a question word is content already
    return np.array([(*np.maximum(costs[r], 0), asks.get(r, 0)) for r in Role], np.float32)
