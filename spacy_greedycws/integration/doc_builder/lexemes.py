"""Add words to a vocabulary as `Vocab.get` does, without its two dozen Python calls for each."""

from functools import partial
from types import FunctionType
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.unicode import (
    Py_UNICODE_ISALPHA,
    Py_UNICODE_ISDIGIT,
    Py_UNICODE_ISNUMERIC,
    Py_UNICODE_ISUPPER,
    PyUnicode_AsUTF8AndSize,
    PyUnicode_FromKindAndData,
    PyUnicode_Substring,
)
from cython.cimports.libc.string import memset
from cython.cimports.murmurhash.mrmr import hash64
from cython.cimports.spacy.attrs import attr_id_t
from cython.cimports.spacy.lexeme import Lexeme
from cython.cimports.spacy.strings import StringStore
from cython.cimports.spacy.structs import LexemeC
from cython.cimports.spacy.typedefs import attr_t
from cython.cimports.spacy.vocab import Vocab
from cython.cimports.spacy_greedycws.integration.doc_builder.lexemes import CharacterFlags, Rule
from spacy.lang import lex_attrs
from spacy.symbols import IDS as SYMBOLS
from spacy.util import OOV_RANK, _get_attr_unless_lookup

from ..numbers import like_num
from ..stop_words import TRADITIONAL_CHARACTERS, is_stop

_symbols = cython.declare(dict, SYMBOLS)
_oov_rank = cython.declare(attr_t, OOV_RANK)
_is_traditional = cython.declare(  # indexed by code point
    cython.const[cython.uchar][::1], np.bincount(list(map(ord, TRADITIONAL_CHARACTERS))).astype(np.uint8)
)
_BUILTIN_RULES = {
    "lower": Rule.LOWER,
    "prefix": Rule.PREFIX,
    "suffix": Rule.SUFFIX,
    "word_shape": Rule.WORD_SHAPE,
    "is_alpha": Rule.IS_ALPHA,
    "is_ascii": Rule.IS_ASCII,
    "is_digit": Rule.IS_DIGIT,
    "is_lower": Rule.IS_LOWER,
    "is_space": Rule.IS_SPACE,
    "is_title": Rule.IS_TITLE,
    "is_upper": Rule.IS_UPPER,
    "is_punct": Rule.IF_NO_LETTER,
    "is_bracket": Rule.IF_NO_LETTER,
    "is_quote": Rule.IF_NO_LETTER,
    "is_left_punct": Rule.IF_NO_LETTER,
    "is_right_punct": Rule.IF_NO_LETTER,
    "is_currency": Rule.IF_NO_LETTER,
    "like_email": Rule.IF_AT_SIGN,
    "like_url": Rule.IF_DOT_OR_COLON,
}


def _get_builtin_name(getter: Any) -> str:
    """Return the name of `getter` if spaCy defines it, or else "". Wrappers copy names, but not globals."""
    is_builtin = isinstance(getter, FunctionType) and getter.__globals__ is vars(lex_attrs)
    return getter.__code__.co_name if is_builtin else ""


@cython.final
@cython.cclass
class AttributeGetter:
    """One entry of `Vocab.lex_attr_getters`."""

    def __init__(self, attr: int, getter: Any) -> None:
        self.attr, self.argument = attr, getter
        self.rule = (
            Rule.IF_NUMERIC
            if getter is like_num
            else _BUILTIN_RULES.get(_get_builtin_name(getter), Rule.CALL)
        )
        if type(getter) is partial and getter.func is _get_attr_unless_lookup and len(getter.args) == 2:
            self.rule, self.fallback, self.argument = (
                Rule.LOOKUP,
                AttributeGetter(attr, getter.args[0]),
                getter.args[1],
            )
        elif type(getter) is partial and not getter.args:
            signature = _get_builtin_name(getter.func), *getter.keywords
            if signature == ("is_stop", "stops"):
                self.rule, self.argument = Rule.IS_STOP, getter.keywords
            elif getter.func is is_stop:  # it differs from spaCy's only for traditional characters
                self.rule, self.argument = Rule.IS_STOP, getter.keywords
                self.fallback = AttributeGetter(attr, getter.__call__)
            elif signature == ("get_lang", "lang"):
                self.rule, self.argument = Rule.GET_LANG, getter.keywords

    def compute_value(self, word: str, flags: CharacterFlags) -> object:
        """Return the getter's result for `word`, whose characters have the given `flags`."""
        rule: Rule = self.rule
        if flags.is_all_han:
            if rule == Rule.LOWER:
                return word
            if Rule.IS_ASCII <= rule <= Rule.IS_UPPER:
                return False
        if rule == Rule.LOWER:
            return word.lower()
        if rule == Rule.PREFIX:
            return PyUnicode_Substring(word, 0, 1)
        if rule == Rule.SUFFIX:
            return PyUnicode_Substring(word, max(len(word) - 3, 0), len(word))
        if rule == Rule.WORD_SHAPE:
            return _compute_shape(word)
        if rule == Rule.IS_ALPHA:
            return word.isalpha()
        if rule == Rule.IS_ASCII:
            return word.isascii()
        if rule == Rule.IS_DIGIT:
            return word.isdigit()
        if rule == Rule.IS_LOWER:
            return word.islower()
        if rule == Rule.IS_SPACE:
            return word.isspace()
        if rule == Rule.IS_TITLE:
            return word.istitle()
        if rule == Rule.IS_UPPER:
            return word.isupper()
        if rule == Rule.IS_STOP:
            if self.fallback is not None and _has_traditional_character(word):
                return self.fallback.compute_value(word, flags)
            return (word if flags.is_all_han else word.lower()) in self.argument["stops"]
        if rule == Rule.GET_LANG:
            return self.argument["lang"]
        if rule == Rule.LOOKUP:
            for table in self.argument:
                if word in table:
                    return table[word]
            return self.fallback.compute_value(word, flags)
        if (
            (rule == Rule.IF_NO_LETTER and flags.has_letter)
            or (rule == Rule.IF_NUMERIC and not flags.has_numeral)
            or (rule == Rule.IF_AT_SIGN and not flags.has_at_sign)
            or (rule == Rule.IF_DOT_OR_COLON and not flags.has_dot_or_colon)
        ):
            return False
        return self.argument(word)


@cython.final
@cython.cclass
class LexemeFactory:
    """Creates lexemes for any vocabulary whose `lex_attr_getters` equal `getters`. It caches none."""

    def __init__(self, getters: dict | None) -> None:
        self.getters = None if getters is None else dict(getters)
        self.attribute_getters = [AttributeGetter(attr, getter) for attr, getter in (getters or {}).items()]

    def get_lexeme(self, vocab: Vocab, word: str) -> cython.pointer[cython.const[LexemeC]]:
        """Return the lexeme of `word`, after adding it to `vocab` if it is missing."""
        orth: attr_t = _intern_string(vocab.strings, word)
        stored = cython.cast(cython.pointer[LexemeC], vocab._by_orth.get(orth))
        if stored != cython.NULL:
            return stored
        lexeme = cython.declare(LexemeC)
        memset(cython.address(lexeme), 0, cython.sizeof(LexemeC))
        lexeme.orth, lexeme.length = orth, len(word)
        rows = getattr(vocab.vectors, "key2row", None)
        lexeme.id = rows.get(orth, OOV_RANK) if rows else _oov_rank
        flags: CharacterFlags = _compute_character_flags(word)
        attribute_getter: AttributeGetter
        for attribute_getter in self.attribute_getters:
            value = attribute_getter.compute_value(word, flags)
            attr_value: attr_t
            if value is None:
                continue
            if value is True or value is False:
                attr_value = value is True
            elif value is word:
                attr_value = orth
            elif isinstance(value, str):
                attr_value = _intern_string(vocab.strings, value)
            else:
                attr_value = value
            Lexeme.set_struct_attr(
                cython.address(lexeme), cython.cast(attr_id_t, attribute_getter.attr), attr_value
            )
        # Allocated last, since a getter may raise.
        stored = cython.cast(cython.pointer[LexemeC], vocab.mem.alloc(1, cython.sizeof(LexemeC)))
        stored[0] = lexeme
        vocab._add_lex_to_vocab(orth, stored, vocab.mem is not vocab._non_temp_mem)
        return stored


@cython.cfunc
def _intern_string(strings: StringStore, string: object) -> attr_t:
    """Return the result of `strings.add(string, allow_transient=True)`."""
    size: cython.Py_ssize_t = 0
    utf8 = cython.cast(cython.p_char, PyUnicode_AsUTF8AndSize(string, cython.address(size)))
    if size == 0:
        return 0
    if cython.cast(cython.uchar, utf8[0]) < 128 and string in _symbols:
        return _symbols[string]
    key: attr_t = hash64(utf8, size, 1)
    strings._intern_utf8(utf8, size, cython.address(key), True)
    return key


@cython.cfunc
def _compute_character_flags(word: str) -> CharacterFlags:
    flags: CharacterFlags = CharacterFlags(
        is_all_han=True, has_letter=False, has_numeral=False, has_at_sign=False, has_dot_or_colon=False
    )
    char: cython.Py_UCS4
    for char in word:
        if 0x4E00 <= cython.cast(cython.uint, char) <= 0x9FFF:  # fast path for the basic Han block
            flags.has_letter = True
        else:
            flags.is_all_han = False
            flags.has_letter |= Py_UNICODE_ISALPHA(char) or "0" <= char <= "9"
        flags.has_numeral |= Py_UNICODE_ISNUMERIC(char)
        flags.has_at_sign |= char == "@"
        flags.has_dot_or_colon |= char in ".:"
    return flags


@cython.cfunc
def _has_traditional_character(word: str) -> cython.bint:
    char: cython.Py_UCS4
    for char in word:
        code_point: cython.Py_ssize_t = ord(char)
        if code_point < _is_traditional.shape[0] and _is_traditional[code_point]:
            return True
    return False


@cython.cfunc
def _compute_shape(word: str) -> str:
    """Return the shape of `word`: X for upper case, x for other letters, d for digits, in runs up to 4."""
    shape = cython.declare(cython.Py_UCS4[100])
    length: cython.Py_ssize_t = 0
    run_length: cython.Py_ssize_t = 0
    char: cython.Py_UCS4
    if len(word) >= 100:
        return "LONG"
    for char in word:
        if Py_UNICODE_ISALPHA(char):
            char = "X" if Py_UNICODE_ISUPPER(char) else "x"
        elif Py_UNICODE_ISDIGIT(char):
            char = "d"
        run_length = run_length + 1 if length and shape[length - 1] == char else 1
        if run_length <= 4:
            shape[length] = char
            length += 1
    return PyUnicode_FromKindAndData(4, shape, length)
