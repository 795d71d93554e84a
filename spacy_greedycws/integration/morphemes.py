"""The `greedycws_morphemes` component, which gives tokens the extension `token._.morphemes`."""

from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from ..segmenter import Segmenter

if TYPE_CHECKING:  # every pipeline imports this module, so the rest is imported on first use
    from ..morphemes.decomposition import Decomposer, Morpheme


class MorphemeAnnotator:
    """Decomposes tokens with the pipeline's segmenter, or with the bundled model if there is none."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._decomposer: Decomposer | None = None
        Token.set_extension("morphemes", getter=_get_morphemes, force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        # The pipeline holds this component, so it is restored as state, after the constructor has run.
        return type(self), (None,), {"nlp": self.nlp}

    def __call__(self, doc: Doc) -> Doc:
        if self._decomposer is None:
            from ..morphemes.decomposition import Decomposer

            owners = [self.nlp.tokenizer, *(pipe for _, pipe in self.nlp.pipeline)]
            # spaCy's own Chinese tokenizer has a `segmenter` too, which is a string.
            candidates = (getattr(owner, "segmenter", None) for owner in owners)
            segmenters = [segmenter for segmenter in candidates if isinstance(segmenter, Segmenter)]
            self._decomposer = Decomposer(segmenters[-1] if segmenters else None)
        # Plain values, so that a Doc keeps them through `to_bytes` and across processes.
        doc.user_data.update({_get_extension_key(token): self._decomposer(token.text) for token in doc})
        return doc


@Language.factory("greedycws_morphemes", assigns=["token._.morphemes"])
def make_morphemes(nlp: Language, name: str) -> MorphemeAnnotator:
    return MorphemeAnnotator(nlp)


def _get_morphemes(token: Token) -> tuple[Morpheme, ...] | None:
    """Return the morphemes of `token`, or None if the component has not processed it."""
    from ..morphemes.decomposition import Morpheme

    morphemes = tuple(map(Morpheme._make, token.doc.user_data.get(_get_extension_key(token), ())))
    # After `Doc.retokenize`, another token can start at the same offset.
    return morphemes if "".join(morpheme.text for morpheme in morphemes) == token.text else None


def _get_extension_key(token: Token) -> Any:
    """Return spaCy's `user_data` key for the extension of `token`. `Doc.from_docs` copies no other kind."""
    return "._.", "morphemes", token.idx, None
