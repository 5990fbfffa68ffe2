"""Fit a default model that has an encoder, a teacher or both."""

from functools import cache
from typing import Any, NamedTuple, Self

from hbbp._encoder import hub, training
from hbbp._encoder.encoder import Encoder
from hbbp._encoder.examples import Sentences
from hbbp._encoder.source import joined, split
from hbbp._encoder.teacher import Teacher
from hbbp._encoder.training import Remembering
from hbbp._features.tokeniser import Tokeniser
from hbbp._model.log import Log
from hbbp._model.state import EncoderSource, Examples, Model, TextScorer
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.model import fit_model
from hbbp._utils.display import shown
from hbbp._utils.progress import Progress, parts
from hbbp._utils.validation import Label


class Encoders(NamedTuple):
    encoder: Remembering | None
    teacher: Remembering | None

    @classmethod
    def opened(
        cls,
        encoder: EncoderSource | None,
        earlier: TextScorer | None,
        teacher: EncoderSource | None,
        taught_by: dict[str, Any] | None,
    ) -> Self:
        """`earlier` and `taught_by` are of the model that is being replaced."""
        own = None if encoder is None else Remembering(*training.open_encoder(encoder, earlier))
        if teacher is None and taught_by is None:
            return cls(own, None)
        if own and teacher == encoder:
            return cls(own, own)
        return cls(own, Remembering(_open_teacher(teacher, taught_by), {}))


def _open_teacher(source: EncoderSource | None, taught_by: dict[str, Any] | None) -> Encoder:
    """An update keeps its teacher's revision, and a model file alone starts no download."""
    if source is not None and (taught_by is None or source != taught_by["hub_name"]):
        return Encoder(source)
    assert taught_by is not None
    if isinstance(source, str) and hub.NAME.fullmatch(str(split(source)[0])):
        commits = [str(commit) for commit in taught_by["commits"]]
        if commits and all(map(hub.COMMIT.fullmatch, commits)):
            try:
                return Encoder(source, commits, download=False)
            except OSError:
                pass
    raise ValueError(
        f"an update needs this model's teacher, {shown(taught_by['name'])}, and cannot drop it: "
        "pass its name, folder or callable to set_params(teacher=...), or fit on all the rows"
    )


def fit(
    examples: Examples,
    oos_label: Label,
    log: Log | None,
    encoders: Encoders,
    always: bool,
    hyper: Hyperparameters,
    seed: int,
    progress: Progress,
) -> Model:
    encoder, teacher = encoders

    @cache
    def sentences_of(tokeniser: Tokeniser) -> Sentences:
        return Sentences(examples.texts, log.sample if log else [], tokeniser, hyper)

    def teacher_of(tokeniser: Tokeniser) -> Teacher:
        """An encoder labels the log. It need not teach words, since it is there at query time."""
        own = teacher or encoder
        assert own is not None
        return Teacher(own, sentences_of(tokeniser), teaches_words=teacher is not None)

    table_progress, head_progress = parts(progress, 30 if teacher or log else 1, 30 * bool(encoder))
    fitted = fit_model(examples, oos_label, log, teacher_of, hyper, seed, table_progress)
    model = fitted.model
    if teacher:
        kind, name, commits, _, _, options, _ = teacher.identity
        hub_name = joined(name, options) if kind == "hub" else None
        model.settings["teacher"] = {"name": name[:255], "hub_name": hub_name, "commits": commits}
    if encoder:
        sentences = sentences_of(model.table_scorer.tokeniser)
        scorer = training.train(
            fitted, examples, sentences, encoder, always, hyper, seed, head_progress
        )
        model = model._replace(scorer=scorer, settings=model.settings | {"always_encode": always})
    return model
