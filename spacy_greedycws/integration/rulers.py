"""Retokenize the string patterns of a pipeline's `EntityRuler` and `SpanRuler` components.

A ruler tokenizes each string pattern once, when it is added, so a change of segmentation invalidates it.
"""

from collections.abc import Iterable
from contextvars import ContextVar

from spacy.attrs import LOWER, ORTH
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.pipeline import EntityRuler, SpanRuler
from spacy.tokens import Doc

RULER_TYPES = (EntityRuler, SpanRuler)
_TEXT_ATTRIBUTES = (None, "ORTH", "TEXT", "LOWER", ORTH, LOWER)
_is_retokenizing = ContextVar("is_retokenizing", default=False)


def retokenize_patterns(pipelines: Iterable[Language]) -> bool:
    """Update the rulers of `pipelines`, and return True.

    The update calls the tokenizer, which calls this function again. That nested call returns False.
    """
    if _is_retokenizing.get():
        return False
    with _is_retokenizing.set(True):
        for nlp in pipelines:
            for index, (_, component) in enumerate(nlp.components):
                if isinstance(component, RULER_TYPES):
                    _update_ruler(nlp, component, nlp.component_names[:index])
    return True


def _update_ruler(nlp: Language, ruler: EntityRuler | SpanRuler, preceding_names: list[str]) -> None:
    """Process the string patterns of `ruler` with `preceding_names`, as `add_patterns` does."""
    if not (patterns := _list_string_patterns(ruler)):
        return
    docs: Iterable[Doc] = (nlp.make_doc(text) for _, text in patterns)
    for name in _select_components(nlp, preceding_names, ruler.phrase_matcher_attr):
        component = nlp.get_pipe(name)
        docs = component.pipe(docs) if hasattr(component, "pipe") else map(component, docs)
    # A new matcher is swapped in whole, for concurrent calls. A sourced ruler keeps its matcher, since
    # the source pipeline still needs the old tokens.
    is_sourced = ruler.nlp is not nlp
    matcher = ruler.phrase_matcher if is_sourced else PhraseMatcher(nlp.vocab, attr=ruler.phrase_matcher_attr)
    for (key, _), doc in zip(patterns, docs, strict=True):
        matcher.add(key, [doc])
    ruler.phrase_matcher = matcher


def _list_string_patterns(ruler: EntityRuler | SpanRuler) -> list[tuple[str, str]]:
    """Return the match key and the text of each string pattern of `ruler`."""
    if isinstance(ruler, EntityRuler):
        return [(key, doc.text) for key, docs in ruler.phrase_patterns.items() for doc in docs]
    return [
        (repr((entry["label"], entry.get("id", ""))), entry["pattern"])
        for entry in ruler.patterns
        if isinstance(entry["pattern"], str)
    ]


def _select_components(nlp: Language, names: list[str], attribute: int | str | None) -> list[str]:
    """Return those of the components `names` that can affect a pattern that is matched on `attribute`."""
    retokenizers = [name for name in names if nlp.get_pipe_meta(name).retokenizes]
    if (attribute.upper() if isinstance(attribute, str) else attribute) not in _TEXT_ATTRIBUTES:
        # The matcher rejects patterns that lack `attribute`, so disabled annotators run too.
        return [name for name in names if name not in retokenizers or name not in nlp.disabled]
    names = [name for name in names if name not in nlp.disabled]
    while names and names[-1] not in retokenizers:
        names.pop()
    return names
