"""The `greedycws` component, which resegments the output of any tokenizer."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError
from ..segmenter import Segmenter
from ..serialization.attribution import add_attributions_to_meta
from .rulers import RULER_TYPES
from .tokenizer import Tokenizer

_TOKEN_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START")


class Resegmenter:
    """Returns a new `Doc` with the document and span annotations of the input. Token ones are errors."""

    # `add_pipe(source=...)` bypasses the factory. spaCy's `ListenedToComponent` protocol, which needs these
    # members, is then the only way to learn of the new pipeline's rulers: see `find_listeners`.
    model = None
    listeners = listening_components = ()
    listener_map: dict[str, Any]

    def __init__(self, tokenizer: Tokenizer, name: str) -> None:
        self.tokenizer = tokenizer
        self.name = name
        self.listener_map = {}

    def find_listeners(self, component: object) -> None:
        """Register the pipeline of `component` if it is a ruler. spaCy passes each later component."""
        if isinstance(component, RULER_TYPES):
            self.tokenizer.register_pipeline(component.nlp)

    def add_listener(self, listener: object, component_name: str) -> None:
        """Do nothing: the component has no Thinc model to share."""

    def remove_listener(self, listener: object, component_name: str) -> bool:
        return False

    @property
    def segmenter(self) -> Segmenter:
        return self.tokenizer.segmenter

    def __call__(self, doc: Doc) -> Doc:
        text = self.tokenizer.doc_builder.get_unannotated_text(doc)
        if text is None or doc.spans.data or doc.tensor.size or doc.user_hooks:
            result = self._resegment_annotated(doc)
        else:
            # Use the Doc's vocabulary: `add_pipe(source=...)` shares this object between pipelines.
            result = self.tokenizer(text, doc.vocab)
        if doc.user_data and (names := _list_lost_extensions(doc, result)):
            raise self._create_annotation_error(names)
        result.user_data, result.cats, result._context = doc.user_data, doc.cats, doc._context
        result.user_hooks, result.sentiment = doc.user_hooks, doc.sentiment
        result.user_token_hooks, result.user_span_hooks = doc.user_token_hooks, doc.user_span_hooks
        return result

    def _resegment_annotated(self, doc: Doc) -> Doc:
        if annotations := _list_token_annotations(doc):
            raise self._create_annotation_error(annotations)
        result = self.tokenizer(doc.text, doc.vocab)
        return _copy_spans(doc, result) if doc.spans or doc.has_annotation("ENT_IOB") else result

    def _create_annotation_error(self, annotations: list[str]) -> InputError:
        return InputError(
            f"The component '{self.name}' creates new tokens, which would discard this Doc's "
            f"{', '.join(annotations)}. Add it first: nlp.add_pipe('greedycws', first=True)."
        )

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        self.tokenizer.to_disk(path)
        # spaCy has already written meta.json, and a sourced component refers to its source's meta.
        if (meta_path := Path(path).parent / "meta.json").is_file():
            meta = srsly.read_json(meta_path)
            add_attributions_to_meta(meta, self.segmenter.model.attributions)
            srsly.write_json(meta_path, meta)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Resegmenter:
        self.tokenizer.from_disk(path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.tokenizer.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Resegmenter:
        self.tokenizer.from_bytes(data)
        return self


@Language.factory("greedycws", default_config={"source": "default"}, retokenizes=True)
def make_component(nlp: Language, name: str, source: str | None) -> Resegmenter:
    tokenizer = Tokenizer(nlp.vocab, source, nlp.meta)
    tokenizer.register_pipeline(nlp)
    return Resegmenter(tokenizer, name)


def _list_token_annotations(doc: Doc) -> list[str]:
    """Return the names of the token annotations that `doc` has."""
    # `has_annotation` is always true for an empty Doc, and true of SENT_START for a single token.
    names = _TOKEN_ANNOTATIONS if len(doc) > 1 else _TOKEN_ANNOTATIONS[:-1] * len(doc)
    return [name for name in names if doc.has_annotation(name)] + ["tensor"] * (doc.tensor.size > 0)


def _list_lost_extensions(source: Doc, result: Doc) -> list[str]:
    """Return the token extensions that have a value on a token of `source` that is not in `result`.

    spaCy keys each value by the token's start offset, so it would be lost or move to a different token.
    """
    # `_.morphemes` verifies its token's text, and is None for a changed token.
    keys: list[Any] = [
        key
        for key in source.user_data
        if isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and key[1] != "morphemes"
        if key[2] is not None and key[3] is None
    ]
    if not keys:
        return []
    old_lengths, new_lengths = (dict(doc.to_array(["IDX", "LENGTH"]).tolist()) for doc in (source, result))
    names = {name for _, name, start, _ in keys if old_lengths.get(start) != new_lengths.get(start)}
    return [f"token._.{name}" for name in sorted(names)]


def _copy_spans(source: Doc, doc: Doc) -> Doc:
    """Return `doc` with the entities and span groups of `source`, at the same character offsets."""
    doc = _split_at_span_bounds(
        doc, [span for span in chain(source.ents, *source.spans.values()) if len(span)]
    )
    starts = doc.to_array("IDX").tolist()

    def copy_span(span: Span) -> Span:
        start, end = bisect_left(starts, span.start_char), bisect_left(starts, span.end_char)
        return Span(doc, start, end, label=span.label, kb_id=span.kb_id, span_id=span.id)

    for key, group in source.spans.items():
        doc.spans[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=[*map(copy_span, group)])
    is_complete = source.has_annotation("ENT_IOB", require_complete=True)
    doc.set_ents(
        [copy_span(entity) for entity in source.ents], default="outside" if is_complete else "missing"
    )
    return doc


def _split_at_span_bounds(doc: Doc, spans: list[Span]) -> Doc:
    """Split the tokens of `doc` at the bounds of `spans`, since widening a span would change its text."""
    tokens = doc.to_array(["IDX", "LENGTH", "SPACY"]).tolist()
    starts, ends = {start for start, _, _ in tokens}, {start + length for start, length, _ in tokens}
    span_starts, span_ends = {span.start_char for span in spans}, {span.end_char for span in spans}
    if span_starts <= starts and span_ends <= ends:
        return doc
    text = doc.text
    # A space at the edge of a span must be a token; the others stay flags.
    flags = {start + length for start, length, space in tokens if space}
    flags -= span_starts | {end - 1 for end in span_ends}
    boundaries = sorted(starts | ends | span_starts | span_ends | {len(text)})
    words = [(start, end) for start, end in pairwise(boundaries) if start not in flags]
    return Doc(doc.vocab, [text[start:end] for start, end in words], [end in flags for _, end in words])
