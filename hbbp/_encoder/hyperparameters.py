"""The encoder's tuned constants. `benchmarks/tune.py` scores and searches them.

Those that act on a query are copied into the model's `Blend`, and saved with it.
"""

from typing import NamedTuple


class Hyperparameters(NamedTuple):
    """Similarities run from 0, for unrelated texts, to 1. See docs/encoder.md."""

    # The head
    cost: float = 60.0
    """C of the softmax regression, before it is divided by the root of each class's size."""
    within_shrinkage: float = 3.0
    """A direction with this many times the mean variance within intents has its own halved."""
    within_rows: float = 1000.0
    """Divided by the number of examples, and added to that."""
    max_stress: float = 20.0
    """The most that variance is multiplied by, in a direction that tells intents apart."""
    prior_cohesion: float = 0.38
    """The usual similarity among one intent's examples."""
    prior_cohesion_rows: float = 0.5
    """How many examples that prior counts for."""
    min_cohesion: float = 0.15
    """The smallest unit in which closeness is measured."""
    border: float = 0.5
    """Closeness is 0 this far along the way from other intents' examples to an intent's own."""
    closeness_weight: float = 1.0
    """Closeness is added to the logits with this weight: a class's mean steadies few examples."""

    # Small talk
    small_talk_margin: float = 3.0
    """The log-odds of being small talk that a sentence needs, to be set aside."""
    small_talk_per_lead: float = 0.3
    """How far the table's lead for a request lowers a sentence's log-odds of being small talk."""
    small_talk_per_closeness: float = 4.0
    """Likewise, its closeness to a request."""
    small_talk_at_ends: float = 4.0
    """Added for a message's first and last sentence, if there is one between them."""
    clear_lead: float = 1.0
    """No courtesy outvotes a request that the table finds in a part of a text with this lead."""
    max_sentences: int = 3
    """Those at each end of a message that may be set aside."""

    # The blend
    prior_table_weight: float = 0.4
    """The table's weight where there are no held-out rows to learn it from."""
    prior_encoder_weight: float = 1.2
    """The encoder's, likewise."""
    prior_precision: float = 6.0
    """Of the Gaussian prior on those two."""
    min_table_weight: float = 0.05
    """Keeps the table from being ignored."""
    scope_share: float = 0.6
    """The encoder's share of the scope score..."""
    trusted_weight: float = 1.0
    """...when its weight is at least this. Below, the share falls in proportion."""
    log_odds_per_closeness: float = 10.0
    """Turns closeness into a scope score."""
    ambiguity_cost: float = 1.5
    """Times -log of the best intent's probability, which is taken off that score."""
    takeover_contrast: tuple[float, float] = (0.25, 0.5)
    """For unknown words, the encoder takes from none to all of the table's part between these."""
    takeover_weight: float = 0.4
    """Below this weight, which held-out rows gave the encoder, that falls in proportion."""
    takeover_cost: float = 0.5
    """Taken off the scope score where the encoder decides alone."""
    unreadable_similarity: float = 0.97
    """A text that is this similar to one of unknown symbols is left to the table."""

    # The gate
    missed_share: float = 0.002
    """Of held-out rows, those that the gate may keep from an encoder that would correct them."""
    min_gate: tuple[float, float] = (6.0, 2.0)
    """At 1,000 and at 10,000 training rows, interpolated in the logarithm of their number."""
    min_rejection_gate: tuple[float, float] = (15.0, 3.5)
    """Likewise."""

    # The teacher. A pair is at 10 and at 10,000 examples, interpolated in the logarithm.
    teacher_weight: tuple[float, float] = (2.6, 0.4)
    """Of its head, beside the table's log-odds."""
    teacher_contrast: tuple[float, float] = (0.25, 0.4)
    """Between these values of `head.contrast`, it gets from none to all of that weight."""
    teacher_coverage: tuple[float, float] = (0.5, 0.8)
    """Likewise, for the length of the examples' sums over that of as many ordinary words."""
    teacher_level: tuple[float, float] = (0.58, 0.68)
    """The share of an example's mean gain from that head that the OOS score gains too."""
    word_level: tuple[float, float] = (0.1, 0.45)
    """The part of that share which comes through the words, and not as a constant."""
    word_head_cost: float = 2.5
    """C of the softmax regression on sums of word vectors."""
    centroid_weight: float = 3.0
    """Of an intent's mean sentence vector, beside that regression's weights."""
    word_smoothing: float = 0.03
    """A word that this share of the examples have weighs a half."""
    prior_rows: float = 100.0
    """Added to the number of examples in that share, or every word of a tiny bot is frequent."""
    word_prior_rows: float = 20.0
    """How many examples a word's own vector counts for, against the sense that they give it."""
    stop_word_factor: float = 0.4
    """Multiplies the weight of an uninformative word."""
    max_word_terms: int = 128
    """The most intents that a word speaks for or against."""


DEFAULTS = Hyperparameters()
