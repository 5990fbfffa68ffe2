"""The default model's tuned constants. `benchmarks/tune.py` scores and searches them."""

from typing import NamedTuple

Range = tuple[float, float]
"""The values at 10 and at 10,000 examples, interpolated in the logarithm of their number."""


class Hyperparameters(NamedTuple):
    """One set serves all data. Scores are in units of the SVM's margin. See docs/method.md."""

    # Features
    pair_weight: float = 0.95
    """The weight of a pair of adjacent words. A word's is 1."""
    subword_weight: float = 0.28125
    """The weight of a character n-gram."""
    stop_word_factor: Range = (0.3, 0.75)
    """Multiplies the weight of a feature that is made of stop words."""
    stem_factor: Range = (5.0, 1.0)
    """Multiplies the weight of a subword that is a word's first three or four characters."""
    burstiness_power: Range = (0.5, 0.0)
    """Of a feature's mean count in the classes that have it, which multiplies its weight."""
    burstiness_examples: int = 10
    """A larger class's counts are scaled down to this size, or its every word would be bursty."""
    padding: float = 14.0
    """Added to a text's total weight, so that a word or two count for less than a sentence."""

    # The likelihood ratio
    likelihood_weight: Range = (0.19, 0.16)
    """Its share of the score, beside the SVM's 1."""
    concentration_per_example: float = 0.35
    """κ, which makes c_j = κ·n_j."""
    posterior_draws: int = 16
    """T1, the Metropolis-Hastings steps for each feature."""
    unseen_draws: int = 32
    """T2, the draws for λ."""
    outlier_length_factor: float = 4.0
    """A text with this many times its class's median number of features is not counted..."""
    outlier_length_slack: int = 400
    """...if it also has this many features more: about twenty words."""

    # The SVMs
    cost: float = 6.0
    """C, the inverse strength of regularisation."""
    intercept_weight: float = 0.125
    """The weight of the constant feature."""
    hard_negatives: int = 8
    """How many other classes take each text as a negative: those that score it highest."""
    draft_epochs: int = 3
    """Of coordinate descent on the hard negatives of the likelihood ratio."""
    final_epochs: int = 8
    """Of coordinate descent on the hard negatives of the draft."""
    pruning_threshold: float = 0.1
    """The smallest coefficient kept, for a feature of one text in a class of one."""
    pruning_max_examples: int = 24
    """A class with more examples is pruned no harder, or it would lose its unusual ones."""

    # The topic models, which learn from neighbouring intents
    topic_weight: float = 1.25
    """Their largest share of the score."""
    topic_half_examples: float = 1.5
    """The examples of an intent at which its topic has half that share."""
    topic_half_neighbours: float = 2.0
    """The number of neighbours at which a topic has half that share."""
    max_neighbours: int = 16
    """Of an intent."""
    intents_per_neighbour: int = 5
    """An intent has one neighbour for each so many intents."""
    farthest_target: float = -0.6
    """The neighbours' soft targets fall evenly from 1 to this."""
    max_neighbour_texts: int = 256
    """Taken from each neighbour."""
    negatives_per_neighbour_text: int = 4
    """Hard negatives taken from each neighbour, for each text taken from it."""
    topic_word_factor: float = 2.0
    """Multiplies a word's weight in the topic models."""
    topic_pair_factor: float = 1.5
    """Multiplies a pair's."""
    topic_stem_factor: float = 4.5
    """Multiplies a stem's. Other subwords are left out: they triple the time, for no gain."""
    topic_cost: float = 2.0
    """C of the topic models."""
    topic_intercept_weight: float = 0.05
    """The weight of their constant feature."""
    topic_epochs: int = 4
    """Of their coordinate descent."""
    topic_level: Range = (0.5, 1.08)
    """About what the best topic scores on a text at the threshold. It is subtracted."""
    topic_spread: float = 0.35
    """How much wider scores get for each unit of weight on the topic."""

    # The OOS score and the probabilities
    small_intent_bonus: float = 0.2
    """Over √n_j: a new query is further from few examples than from many."""
    oos_share: float = 0.6
    """The OOS class's largest share of the OOS score."""
    oos_half_rows: float = 10.0
    """The number of OOS rows at which it has half that share."""
    oos_level: float = -1.25
    """About what the OOS class scores on a text that is unlike its own. It is subtracted."""
    oos_excess_lenience: float = 0.35
    """Times log(1 + OOS rows / others), it is taken off the threshold."""
    threshold: Range = (-0.92, -0.08)
    """The score that an intent needs."""
    one_shot_lenience: float = 0.2
    """Over the mean examples of an intent, it is taken off the threshold."""
    vague_threshold: Range = (0.7, 1.0)
    """The threshold for a text of uninformative words alone."""
    vague_unknown_threshold: Range = (0.0, 0.2)
    """The threshold for a text of uninformative and unknown words."""
    min_shortfall: float = 0.1
    """How far below the threshold a text with nothing in its favour must score."""
    log_odds_per_margin: Range = (3.8, 3.1)
    """The inverse temperature of the softmax."""

    # Labels
    min_apt_names: float = 0.3
    """Labels count as examples if this share of them have a word of their own examples."""
    doubled_name_examples: int = 4
    """An intent with this many examples has its name count twice; fewer would be outweighed."""

    # Self-training on a log. A pair is for the table alone, and with an encoder's opinion.
    log_rounds: tuple[int, int] = (4, 2)
    """How many times a half of the log is labelled again."""
    log_confidence: float = 0.8
    """Of a guess that is learnt from in those rounds."""
    log_final_confidence: tuple[float, float] = (0.7, 0.5)
    """Of a guess that the ranker learns from."""
    log_min_lead: float = -6.0
    """A text whose scope score is lower is not learnt from, unless an encoder labels it."""
    log_rows_per_intent: int = 200
    """The most that are learnt from."""
    log_min_doubt: tuple[float, float] = (0.05, 0.001)
    """The ranker is asked only if the other intents have these odds against the best."""
    log_share: tuple[float, float] = (0.8, 1.0)
    """The ranker's share in the order of the intents. The examples alone keep the rest."""
    log_table_weight: float = 0.2
    """Of the table's scores, beside an encoder's logits."""

    # Long examples
    document_words: int = 28
    """An intent whose median example is longer learns from pieces of its examples."""
    piece_words: int = 22
    """About how long those pieces are."""
    document_likelihood_weight: float = 0.7
    """`likelihood_weight` where all examples are pieces. A piece may say nothing of its intent."""
    document_length_bonus: float = 0.22
    """`length_bonus` there."""
    document_searched_words: int = 40
    """`max_searched_words` there. All of a document speaks of its intent."""

    # Spelling and length. From here on, costs are in log-odds.
    typo_cost: float = 2.0
    """Of a correction, divided by the word's length less two."""
    typo_in_pair_cost: float = 0.5
    """The same, if it makes a pair that the examples have."""
    min_corrected_letters: int = 5
    """Of a word that is corrected. Each known pair that it makes counts as one."""
    unknown_cost: Range = (0.1, 0.8)
    """Of each unknown word. This is the paper's Poisson term, which the other terms dilute."""
    max_doubt: float = 2.5
    """The most that corrections and unknown words cost together."""
    keyword_discount: Range = (0.0, 1.7)
    """Of the lead that the best intent's strongest word has alone, over √(total weight)."""
    length_bonus: Range = (0.34, 0.15)
    """Times the root of a text's total weight above `length_start`."""
    length_start: float = 40.0
    """About six words."""

    # The search for a span
    hints: tuple[float, float, float] = (3.0, 0.8, 0.2)
    """Of a courtesy, of small talk, and of any other word."""
    min_hints: float = 3.2
    """A message with fewer is too short and plain to search."""
    sure_lead: float = 3.0
    """A request with this lead needs no search, unless the message has a courtesy."""
    max_searched_words: int = 400
    """A longer message is read whole, because some span of it would match by chance."""
    max_cut_cost: float = 2.4
    """A cut that costs this much is not tried."""

    # What a span costs
    span_cost: float = 3.75
    """Of using any span, less the hints of small talk outside it."""
    telling_share: float = 0.2
    """A word is telling if this share of some request's examples have it."""
    set_aside_costs: tuple[float, ...] = (0.4, 0.4, 0.7, 0.3, 1.5)
    """Of leaving out a word that is unknown, known, telling, telling small talk, or a question."""
    set_aside_scale: float = 1.6
    """The sum of those at which it starts to level off."""
    cut_costs: tuple[float, float, float, float] = (0.3, 0.5, 4.0, 1.0)
    """Of a span's edge beside an unknown word, a stop word, a known one, and telling small talk."""
    cut_pair_cost: float = 2.2
    """Added if the edge splits a pair that the examples have."""
    short_span_cost: Range = (6.5, 1.2)
    """Of a span that leaves content out, over its own content words."""
    short_span_offset: float = 0.5
    """Taken off the content words in `short_span_cost`."""
    wish_content: float = 1.0
    """How much of a content word "want" or "need" is: it marks a request."""
    question_content: float = 1.0
    """How much of a content word a question word is: it marks a request."""
    keep_costs: tuple[float, float] = (0.5, 0.4)
    """Of a courtesy and of small talk inside a request."""
    max_keep_cost: float = 2.5
    """The most that those add up to."""
    context_share: float = 0.6
    """Of its shortfall on the whole message, the share that an intent keeps in a span."""

    # Courtesies and replies
    secondary_cost: float = 1.6
    """Of a reply or a courtesy, times the square of the message's content words, up to three."""
    secondary_relief: float = 10.0
    """That cost is divided by 1 + this × the mean content words of such intents' examples."""
    priority_lead: float = 0.0
    """A request with this lead outranks the courtesies and replies beside it."""


DEFAULTS = Hyperparameters()
