"""`IntentClassifier`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbbp._estimators.base import Classifier
from hbbp._estimators.weights import outvoting
from hbbp._model.log import Log, LogUse
from hbbp._model.state import EncoderSource, Examples, Model
from hbbp._utils.display import shown
from hbbp._utils.progress import Progress
from hbbp._utils.validation import Label, check_count, check_seed


class IntentClassifier(Classifier):
    """Tells which intent a short query has, or that it is out of scope. It needs no tuning.

    Args:
        oos_label: The label of out-of-scope rows and answers. None makes a closed set, which
            never rejects.
        seed: The same rows and seed, in any order, give the same model.
        encoder: A sentence encoder for close calls: a Hugging Face model's name, which `fit`
            downloads, a folder, or a callable from a list of texts to their vectors.
        always_encode: Ask the encoder about every query, not only the close calls.
        teacher: A sentence encoder, given as for `encoder`, that only `fit` uses. It teaches the
            table what words mean and labels any unlabelled texts. The model answers without it.
    """

    _kind = "IntentClassifier"
    _weighed = staticmethod(outvoting)

    def __init__(
        self,
        *,
        oos_label: Label | None = "oos",
        seed: int = 0,
        encoder: EncoderSource | None = None,
        always_encode: bool = False,
        teacher: EncoderSource | None = None,
    ) -> None:
        self.oos_label = oos_label
        self.seed = seed
        self.encoder = encoder
        self.always_encode = always_encode
        self.teacher = teacher

    @property
    def encoder_(self) -> Callable[[list[str]], NDArray[np.float32]] | None:
        """The fitted model's encoder, if it has one: from texts to float32 rows of length 1."""
        return getattr(self._model.scorer, "encoder", None)

    @property
    def unlabelled_(self) -> LogUse | None:
        """How much of `fit`'s `unlabelled` texts was used, if it was given any."""
        return _log_use(self._model)

    def _train(
        self,
        examples: Examples,
        oos_label: Label,
        log: Log | None,
        progress: Progress,
        *,
        is_update: bool,
    ) -> Model:
        # These take 13 ms to import, which a service that only loads models is spared.
        from hbbp._training.default import hyperparameters  # noqa: PLC0415
        from hbbp._training.default.model import fit_model  # noqa: PLC0415

        seed, hyper = check_seed(self.seed), hyperparameters.DEFAULTS
        taught_by = self._model.settings.get("teacher") if is_update else None
        if self.encoder is None and self.teacher is None and taught_by is None:
            return fit_model(examples, oos_label, log, None, hyper, seed, progress).model

        from hbbp._encoder import fitting  # noqa: PLC0415  (0.5 s, for SciPy)

        if self.always_encode not in (True, False):
            raise TypeError(f"always_encode must be True or False, not {shown(self.always_encode)}")
        earlier = self._model.scorer if self.__sklearn_is_fitted__() else None
        encoders = fitting.Encoders.opened(self.encoder, earlier, self.teacher, taught_by)
        always = bool(self.always_encode)
        return fitting.fit(examples, oos_label, log, encoders, always, hyper, seed, progress)

    @classmethod
    def _arguments(cls, model: Model) -> dict[str, Any]:
        settings, teacher = model.settings, model.settings.get("teacher")
        _log_use(model)
        if "teacher" in settings and not _is_teacher(teacher):
            raise TypeError("the record of the teacher is malformed")
        return {
            "seed": check_seed(settings["seed"]),
            "always_encode": settings.get("always_encode") is True,
            "teacher": teacher and teacher["hub_name"],
        }


def _log_use(model: Model) -> LogUse | None:
    if "log" not in model.settings:
        return None
    counts = model.settings["log"]
    return LogUse(*(check_count(counts[name], name, 0, 2**63) for name in LogUse._fields))


def _is_teacher(entry: Any) -> bool:
    return (
        isinstance(entry["name"], str)
        and isinstance(entry["hub_name"], str | None)
        and isinstance(entry["commits"], list)
    )
