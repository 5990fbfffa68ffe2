"""`hbbp.load`."""

from typing import TYPE_CHECKING

from hbbp._estimators.default import IntentClassifier
from hbbp._model.state import EncoderSource
from hbbp._storage.archive import File
from hbbp._storage.fields import require
from hbbp._storage.model import checking, naming, read_model

if TYPE_CHECKING:
    from hbbp._estimators.published import HBBPClassifier
    from hbbp._storage.encoder import StoredEncoder


def load(file: File, encoder: EncoderSource | None = None) -> "IntentClassifier | HBBPClassifier":
    """Open a model that `save` wrote.

    Nothing in the file is executed, and all of it is checked before use.

    Args:
        file: A path, or a binary file object.
        encoder: The name, folder or callable of the encoder that the model was trained with.
            Without it, an encoder is sought only in the Hugging Face cache: nothing is downloaded.

    Raises:
        ModelFileError: The file is damaged, altered, not a model, or from a newer release;
            or its encoder is not at hand.
        ValueError: `encoder` is not the model's own, or is another revision of it.
    """
    classifier, stored = load_without_encoder(file)
    if stored is not None:
        with naming(file):
            scorer = stored.attach(classifier._model, encoder)
        classifier.set_params(encoder=scorer.encoder.source)
        classifier._model = classifier._model._replace(scorer=scorer)
    elif encoder is not None:
        raise ValueError("an encoder was given, but the model was trained without one")
    return classifier


def load_without_encoder(
    file: File,
) -> tuple[IntentClassifier | HBBPClassifier, StoredEncoder | None]:
    """The checked model with only its table, and the fields of any encoder."""
    with naming(file):
        name, model, stored = read_model(file)
        with checking():
            kind: type[IntentClassifier | HBBPClassifier] = IntentClassifier
            if name != kind._kind:
                from hbbp._estimators import published  # noqa: PLC0415  (7 ms)

                kind = published.HBBPClassifier
                require(name == kind._kind, "the kind of model is unknown")
                require(stored is None, "this kind of model takes no encoder")
            classifier = kind(oos_label=model.decision.oos_label, **kind._arguments(model))
    classifier._model = model
    return classifier, stored
