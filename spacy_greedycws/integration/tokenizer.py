"""The spaCy tokenizer, `greedycws.Tokenizer.v1`."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from weakref import WeakSet

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..core.explain import REASONS
from ..core.model import Model, UntrainedModel
from ..core.predictor import Predictor
from ..errors import InputError
from ..segmenter import Segmenter
from ..serialization.attribution import add_attributions_to_meta
from ..util.locks import ForkSafeLock
from .doc_builder.factory import get_doc_builder_class
from .numbers import extend_like_num
from .rulers import retokenize_patterns
from .scorer_proxy import ThincScorerProxy
from .scoring import score_tokens
from .stop_words import extend_is_stop


class Tokenizer:
    """A spaCy tokenizer that loads its model on first use.

    `source` is "default", a model directory, or None for an untrained model. `meta` is the pipeline's
    metadata, which receives the model's licence. `threshold` overrides that of every model that the
    tokenizer loads; see `Segmenter.load`.
    """

    def __init__(
        self,
        vocab: Vocab,
        source: str | None = "default",
        meta: dict[str, Any] | None = None,
        threshold: float | None = None,
    ) -> None:
        self.vocab = vocab
        self._meta = {} if meta is None else meta
        self._source, self._threshold = source, threshold
        self._segmenter: Segmenter | None = None
        self._build_model: Callable[[], Model] | None = None
        self._load_lock = ForkSafeLock()
        self._pipelines: WeakSet[Language] = WeakSet()
        # The predictor that tokenized the rulers' patterns. A change of words or model creates a new one.
        self._pattern_predictor: Predictor | None = None
        self._extended_vocabs = {vocab}
        self._scorer_proxy = ThincScorerProxy()
        self.doc_builder = get_doc_builder_class()()
        _extend_lexical_attributes(vocab)

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None or self._build_model is not None:
            with self._load_lock:  # or one thread could add words to a segmenter that another replaces
                if self._segmenter is None:
                    self._segmenter = (
                        Segmenter(UntrainedModel())
                        if self._source is None
                        else Segmenter.load(self._source, threshold=self._threshold)
                    )
                if self._build_model is not None:
                    self._segmenter.model, self._build_model = self._build_model(), None
                self._update_meta(self._segmenter)
        return self._segmenter

    @segmenter.setter
    def segmenter(self, segmenter: Segmenter) -> None:
        self._segmenter, self._build_model = segmenter, None
        self._update_meta(segmenter)
        self._scorer_proxy.load_weights(segmenter)

    def _update_meta(self, segmenter: Segmenter) -> None:
        add_attributions_to_meta(self._meta, segmenter.model.attributions)

    def defer_model(self, build: Callable[[], Model]) -> None:
        """Call `build` for the model on its next use. Building it after each update would be slow."""
        self._build_model = build

    @property
    def model(self) -> Any:
        """The neural scorer as a `thinc.api.Model`, or None if there is none. See `apply_model`."""
        return self._scorer_proxy.get_model(self.segmenter)

    def apply_model(self) -> None:
        """Segment with the current weights of `model`. Call this after changing them; saving also does."""
        self._scorer_proxy.apply_weights(self.segmenter)

    def __call__(self, text: str, vocab: Vocab | None = None) -> Doc:
        """Segment `text` into a `Doc`. The component passes `vocab`, as pipelines can share it."""
        predictor = self.segmenter.predictor
        if vocab is None:
            vocab = self.vocab
        elif vocab not in self._extended_vocabs:
            _extend_lexical_attributes(vocab)
            self._extended_vocabs.add(vocab)
        if self._pattern_predictor is not predictor and retokenize_patterns(list(self._pipelines)):
            self._pattern_predictor = predictor
        try:
            return self.doc_builder.build_doc(vocab, predictor, text)
        except UnicodeEncodeError as error:
            surrogate = error.object[error.start]
            raise InputError(
                f"text must be valid Unicode, got a lone surrogate, U+{ord(surrogate):04X}, at offset "
                f"{text.find(surrogate)}. Repair the text, or use Segmenter.cut, which accepts any str."
            ) from None

    def register_pipeline(self, nlp: Language) -> None:
        """Keep the string patterns of the rulers of `nlp` in sync with the segmentation."""
        self._pipelines.add(nlp)
        self._pattern_predictor = None

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def explain(self, text: str) -> list[tuple[str, str]]:
        """Return `(reason, token)` for each token of `text` except whitespace.

        The reason is the last stage that decided a gap inside the token or at either end of it.
        """
        reasons = ["rule", *(decision.reason for decision in self.segmenter.explain(text)), "rule"]
        pairs = []
        for token in self(text):
            if not token.is_space:
                gaps = reasons[token.idx : token.idx + len(token) + 1]
                reason = "user word" if "user word" in gaps[1:-1] else max(gaps, key=REASONS.index)
                pairs.append((reason, token.text))
        return pairs

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Keep the weights. spaCy calls this in every training run, and for "zh" passes `pkuseg_*`."""

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, float | None]:
        return score_tokens(examples)

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        self._update_meta(self.segmenter)  # spaCy writes the tokenizer before meta.json
        self.segmenter.save(path)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Tokenizer:
        self.segmenter = Segmenter.load(path, threshold=self._threshold)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._update_meta(self.segmenter)
        return self.segmenter.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Tokenizer:
        self.segmenter = Segmenter.from_bytes(data, threshold=self._threshold)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_segmenter": self.segmenter, "_pipelines": list(self._pipelines)}
        return type(self), (self.vocab, self._source, self._meta, self._threshold), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._segmenter = state["_segmenter"]
        self._pipelines.update(state.get("_pipelines", ()))  # pickles of earlier releases lack the key


def _extend_lexical_attributes(vocab: Vocab) -> None:
    extend_like_num(vocab)
    extend_is_stop(vocab)


@registry.tokenizers("greedycws.Tokenizer.v1")
def create_tokenizer(
    source: str | None = "default", threshold: float | None = None
) -> Callable[[Language], Tokenizer]:
    return partial(_create_pipeline_tokenizer, source=source, threshold=threshold)


def _create_pipeline_tokenizer(nlp: Language, source: str | None, threshold: float | None) -> Tokenizer:
    tokenizer = Tokenizer(nlp.vocab, source, nlp.meta, threshold)
    tokenizer.register_pipeline(nlp)
    return tokenizer
