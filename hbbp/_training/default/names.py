"""Labels such as `cancel_order`, `CancelOrder` or `faq/refund-policy`, as more examples."""

import re
from collections import Counter, defaultdict

from hbbp._features.stop_words import ENGLISH
from hbbp._features.tokeniser import Tokeniser
from hbbp._training.default.examples import Groups
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._utils.validation import Label

_STEM_BYTES = 4
_MAX_EXAMPLES_READ = 200  # of an intent: plenty to tell which words it uses


def with_names(groups: Groups, tokeniser: Tokeniser, hyper: Hyperparameters) -> Groups:
    """Adds no name unless enough of them are borne out by their examples.

    So codes, names in another language and shuffled names change nothing.
    """
    intents = list(groups)[:-1]
    users: defaultdict[bytes, set[Label]] = defaultdict(set)  # of each stem
    for intent in intents:
        sample = sorted(groups[intent])[:: 1 + len(groups[intent]) // _MAX_EXAMPLES_READ]
        for word in set(b" ".join(sample).split()).difference(ENGLISH):
            users[word[:_STEM_BYTES]].add(intent)

    names = {intent: _words(intent, tokeniser) for intent in intents}
    spread = Counter(word for name in names.values() for word in set(name))
    prefixes = {word for word, count in spread.items() if count > max(len(intents) / 2, 1)}
    named, apt = dict(groups), 0
    for intent, name in names.items():
        words = [word for word in name if word not in prefixes or users[word[:_STEM_BYTES]]]
        using = [users[word[:_STEM_BYTES]] for word in words if word not in ENGLISH]
        is_apt = any(intent in own for own in using)
        apt += is_apt
        is_anothers = not is_apt and using and set.intersection(*using)
        if using and not is_anothers:
            text, copies = (
                b" ".join(words),
                1 + (len(groups[intent]) >= hyper.doubled_name_examples),
            )
            named[intent] = [own for own in groups[intent] if own != text] + [text] * copies
    return named if apt >= hyper.min_apt_names * len(intents) else groups


def _words(label: Label, tokeniser: Tokeniser) -> list[bytes]:
    """Without numbers, codes and lone Latin letters, which are not words that people would use."""
    if not isinstance(label, str):
        return []
    parts = [part for part in re.split(r"[\s_./:-]+", label[:200]) if not re.search(r"\d", part)]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", " ".join(parts))
    return [word for word in tokeniser.words(spaced) if len(word) > 1 or word in ENGLISH]
