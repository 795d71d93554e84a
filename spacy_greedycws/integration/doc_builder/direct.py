"""Write tokens directly into a `Doc`.

Every word is looked up in the vocabulary's own table each time. Since no pointer is kept between calls, none
can outlive a memory zone or `Vocab.from_disk`.
"""

import cython
from cython.cimports.cpython.unicode import PyUnicode_Substring
from cython.cimports.cpython.weakref import PyWeakref_NewRef
from cython.cimports.cymem.cymem import Pool
from cython.cimports.libc.stdint import int32_t, uint8_t, uint32_t
from cython.cimports.murmurhash.mrmr import hash64
from cython.cimports.numpy import NPY_FLOAT32, PyArray_EMPTY, import_array, npy_intp
from cython.cimports.preshed.maps import map_get
from cython.cimports.spacy.lexeme import EMPTY_LEXEME
from cython.cimports.spacy.strings import Utf8Str, decode_Utf8Str
from cython.cimports.spacy.structs import LexemeC, TokenC
from cython.cimports.spacy.tokens.doc import Doc
from cython.cimports.spacy.typedefs import attr_t
from cython.cimports.spacy.vocab import Vocab
from cython.cimports.spacy_greedycws.integration.doc_builder.base import DocBuilder
from cython.cimports.spacy_greedycws.integration.doc_builder.direct import MIN_CAPACITY, PADDING
from cython.cimports.spacy_greedycws.integration.doc_builder.lexemes import LexemeFactory
from cython.cimports.spacy_greedycws.text.buffer import TextBuffer
from spacy.tokens._dict_proxies import SpanGroups

DECLARATIONS_CHECKSUM: int = DECLARATIONS_AT_BUILD  # type: ignore[name-defined]  # noqa: F821  (setup.py defines it)
_new_object = cython.declare(object, object.__new__)
import_array()


@cython.final
@cython.cclass
class DirectDocBuilder(DocBuilder):
    def __cinit__(self) -> None:
        self.cached_factory = LexemeFactory(None)

    def get_lexeme_factory(self, vocab: Vocab) -> LexemeFactory:
        """Return a factory for the current `lex_attr_getters` of `vocab`."""
        factory: LexemeFactory = self.cached_factory
        if factory.getters != vocab.lex_attr_getters:
            factory = self.cached_factory = LexemeFactory(vocab.lex_attr_getters)
        return factory

    def create_doc(
        self, vocab: object, text: object, buffer: TextBuffer, spaces: cython.pointer[cython.const[uint8_t]]
    ) -> object:
        if vocab is None:
            raise TypeError("vocab must be a Vocab, got None.")
        typed_vocab: Vocab = vocab
        n_tokens: cython.Py_ssize_t = buffer.n_words
        doc: Doc = _allocate_doc(typed_vocab, n_tokens)
        tokens: cython.pointer[TokenC] = doc.c
        bounds: cython.pointer[int32_t] = buffer.word_bounds
        i: cython.Py_ssize_t
        for i in range(n_tokens):
            tokens[i].idx, tokens[i].spacy = bounds[i], spaces[i]
            tokens[i].l_edge = tokens[i].r_edge = i
            tokens[i].norm = _hash_word(buffer.chars + bounds[i], bounds[i + 1] - spaces[i] - bounds[i])
        # A separate loop lets the cache misses overlap. `norm` is temporary storage for the hash.
        for i in range(n_tokens):
            tokens[i].lex = cython.cast(
                cython.pointer[LexemeC], map_get(typed_vocab._by_orth.c_map, tokens[i].norm)
            )
            tokens[i].norm = 0
        factory: LexemeFactory = None
        for i in range(n_tokens):
            if tokens[i].lex == cython.NULL:
                factory = self.get_lexeme_factory(typed_vocab) if factory is None else factory
                word = PyUnicode_Substring(text, bounds[i], bounds[i + 1] - spaces[i])
                tokens[i].lex = factory.get_lexeme(typed_vocab, word)
        doc.length, tokens[0].sent_start = n_tokens, n_tokens > 0
        return doc

    def get_unannotated_text(self, doc: Doc) -> str | None:
        strings: list = []
        i: cython.Py_ssize_t
        for i in range(doc.length):
            token: cython.pointer[TokenC] = doc.c + i
            if token.tag or token.pos or token.morph or token.lemma or token.dep or token.ent_iob:
                return None
            if i and token.sent_start:
                return None
            stored = cython.cast(
                cython.pointer[Utf8Str], map_get(doc.vocab.strings._map.c_map, token.lex.orth)
            )
            # The store does not hold spaCy's symbols, such as "X".
            strings.append(decode_Utf8Str(stored) if stored else doc.vocab.strings[token.lex.orth])
            if token.spacy:
                strings.append(" ")
        return "".join(strings)


@cython.cfunc
def _allocate_doc(vocab: Vocab, n_tokens: cython.Py_ssize_t) -> Doc:
    """Create `Doc(vocab)` with capacity for `n_tokens`. The constructor costs as much as a segmentation."""
    doc: Doc = Doc.__new__(Doc)
    doc.vocab, doc.mem, doc.max_length = vocab, Pool.__new__(Pool), max(n_tokens, MIN_CAPACITY)
    size: cython.Py_ssize_t = doc.max_length + 2 * PADDING
    tokens = cython.cast(cython.pointer[TokenC], doc.mem.alloc(size, cython.sizeof(TokenC)))
    i: cython.Py_ssize_t
    for i in range(size):
        tokens[i].lex = cython.address(EMPTY_LEXEME)
        tokens[i].l_edge = tokens[i].r_edge = i
    doc.c = tokens + PADDING
    doc.spans = spans = _new_object(SpanGroups)
    spans.doc_ref, spans.data = PyWeakref_NewRef(doc, None), {}
    n_rows: npy_intp = 0
    doc.cats, doc.user_data, doc.tensor = {}, {}, PyArray_EMPTY(1, cython.address(n_rows), NPY_FLOAT32, 0)
    doc.user_hooks, doc.user_token_hooks, doc.user_span_hooks = {}, {}, {}
    doc.noun_chunks_iterator = vocab.get_noun_chunks
    return doc


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hash_word(chars: cython.pointer[uint32_t], length: cython.Py_ssize_t) -> attr_t:
    """Return spaCy's hash of `chars[:length]`, or 0 if the word is too long. No lexeme has the key 0."""
    utf8 = cython.declare(uint8_t[256])
    size: cython.int = 0
    i: cython.Py_ssize_t
    if length > 256 // 4:
        return 0
    for i in range(length):
        char: uint32_t = chars[i]
        if char < 0x80:
            utf8[size] = char
            size += 1
        elif char < 0x800:
            utf8[size], utf8[size + 1] = 0xC0 | char >> 6, 0x80 | char & 0x3F
            size += 2
        elif char < 0x10000:
            utf8[size], utf8[size + 1] = 0xE0 | char >> 12, 0x80 | char >> 6 & 0x3F
            utf8[size + 2] = 0x80 | char & 0x3F
            size += 3
        else:
            utf8[size], utf8[size + 1] = 0xF0 | char >> 18, 0x80 | char >> 12 & 0x3F
            utf8[size + 2], utf8[size + 3] = 0x80 | char >> 6 & 0x3F, 0x80 | char & 0x3F
            size += 4
    return hash64(utf8, size, 1)
