"""Labels as evidence."""

import numpy as np
import pytest

import hbbp
from hbbp._features.tokeniser import Tokeniser
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.names import with_names

EXAMPLES = [
    ["cancel it", "i changed my mind"],
    ["what is the policy", "can i send it back"],
    ["where is my parcel", "track it"],
    ["how much is postage", "what does postage cost"],
]
QUERIES = ["order", "refund", "shipping price", "cancel", "track", "intent", "faq"]


def fit(labels, examples=EXAMPLES):
    rows = [(text, label) for label, texts in zip(labels, examples, strict=True) for text in texts]
    return hbbp.IntentClassifier().fit(*zip(*rows, strict=True))


@pytest.mark.parametrize(
    "labels",
    [
        ["cancel_order", "refund_policy", "track_parcel", "shipping_price"],
        ["CancelOrder", "RefundPolicy", "TRACK PARCEL", "ShippingPrice"],
        ["faq/cancel-order", "faq/refund-policy", "faq/track.parcel", "faq/shipping-price-2"],
    ],
)
def test_a_name_speaks_for_its_intent(labels):
    model = fit(labels)
    assert model.predict(QUERIES[:3]).tolist() == [labels[0], labels[1], labels[3]]
    assert model.classify("faq").out_of_scope
    assert set(model.example_counts_.values()) == {0, 2}


@pytest.mark.parametrize(
    "labels",
    [
        ["0", "1", "2", "3"],
        ["intent_0", "intent_1", "intent_2", "intent_3"],
        ["A", "B", "C", "D"],
        ["aqzx", "bvvk", "c9f3", "dmrp"],
        ["a_track_parcel", "b_postage", "c_cancel", "d_policy"],  # each is another's
    ],
)
def test_numbers_codes_and_shuffled_names_change_nothing(labels):
    assert np.array_equal(fit(labels).scope_score(QUERIES), fit(range(4)).scope_score(QUERIES))


def test_a_name_counts_twice_beside_enough_examples():
    groups = {"cancel": [b"cancel it"], "track": [b"track a", b"b", b"c", b"track"], "oos": []}
    named = with_names(groups, Tokeniser(), Hyperparameters(doubled_name_examples=4))
    assert [named["cancel"].count(b"cancel"), named["track"].count(b"track")] == [1, 2]


def test_a_name_does_not_override_examples():
    model = fit(["cancel_order", "refund_policy", "track_parcel", "parcel"])
    assert model.predict(["parcel", "postage"]).tolist() == ["track_parcel", "parcel"]
