import random
from collections import Counter
from contextlib import closing

import pytest
from encoders import LABELS, TEXTS, thesaurus

import hbbp
from hbbp._labelling import hyperparameters
from hbbp._labelling.session import Session
from hbbp._model.state import Examples


def texts_of(*arguments):
    return [row.text for row in hbbp.suggest(*arguments)]


def test_each_new_query_comes_once_whatever_the_order(model, bank, held_back, monkeypatch):
    monkeypatch.setattr(hyperparameters, "DEFAULTS", hyperparameters.DEFAULTS._replace(pool=12))
    log = [*held_back[0] * 2, *map(str.upper, held_back[0]), *bank[0], "", " "]
    rows = hbbp.suggest(model, log, 1000)
    assert sorted(row.text for row in rows) == sorted(held_back[0])
    for row in rows:
        assert row[1:] == (3, model.classify(row.text).label, model.rank(row.text))
    assert hbbp.suggest(model, random.Random(0).sample(log, len(log)), 7) == rows[:7]
    assert hbbp.suggest(model, []) == []


def test_an_unsure_accepted_row_comes_before_a_sure_one():
    model = hbbp.IntentClassifier().fit(["red apple pie", "red apple tart", "blue sky"], [*"abc"])
    (row,) = hbbp.suggest(model, ["a blue sky", "red apple"], 1)
    assert (row.text, row.predicted in "ab") == ("red apple", True)


def test_frequency_counts_and_near_copies_wait(bot):
    assert texts_of(bot, ["repot a fern"] + ["bake some bread"] * 9, 1) == ["bake some bread"]
    assert texts_of(bot, ["repot a fern"] * 9 + ["bake some bread"], 1) == ["repot a fern"]
    topics = "how do i repot a big green fern", "bake me some brown bread for tea"
    alike = [f"{topic} {end}" for topic in topics for end in ("now", "then", "again", "today")]
    assert {text.rsplit(" ", 1)[0] for text in texts_of(bot, alike, 2)} == set(topics)


def test_an_encoders_guesses_are_used():
    model = hbbp.IntentClassifier(encoder=thesaurus).fit(TEXTS, LABELS)
    assert hbbp.suggest(model, ["wealth"])[0].guesses == model.rank("wealth")


@pytest.mark.parametrize(("log", "count"), [("one string", 1), ([None], 1), (["hi"], 0)])
def test_bad_input_is_refused(bot, log, count):
    with pytest.raises((TypeError, ValueError), match=r"^(log|count)"):
        hbbp.suggest(bot, log, count)


@pytest.mark.parametrize("has_examples", [True, False])
def test_a_session_learns_a_new_intent_and_unlearns_it(bot, bank, held_back, has_examples):
    log = Counter([*held_back[0], "a mortgage quote", "mortgage quote please"])
    examples, before = Examples(*bank) if has_examples else None, bot.fingerprint_
    with closing(Session(bot, log, examples, Examples([], []), patience=None)) as session:
        session.answers["a mortgage quote"] = "mortgage"
        assert session.next_row(1).text != "a mortgage quote"
        assert session.row("mortgage quote please", 1).guesses[0][0] == "mortgage"
        assert session.row("i need a new pin", 1).guesses[0][0] == "reset_pin"
        assert session.undo() == "a mortgage quote"
        assert "mortgage" not in dict(session.row("mortgage quote please", 20).guesses)
    assert bot.fingerprint_ == before
