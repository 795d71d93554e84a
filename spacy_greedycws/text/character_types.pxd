# The values are embedding rows of saved models and must not change. Code also compares them by order:
# `<= BREAK` is whitespace, DIGIT to LOWER is alphanumeric, and HAN to HANGUL is a letter or digit of any
# script. A set of types is a 32-bit mask. N_CHARACTER_TYPES must not exceed Shape.ONE_DIGIT.
cpdef enum CharacterType:
    SPACE       # whitespace that can carry a combining mark
    BREAK       # whitespace that cannot: line ends and tabs
    HAN
    NUMERAL     # a Han digit
    DIGIT
    UPPER
    LOWER       # also the letters of scripts that have no case
    KANA
    HANGUL
    SEPARATOR   # punctuation and symbols that are never part of a word
    LINK        # ASCII punctuation that may join letters or digits: . - / + & ' _
    CONNECTOR   # punctuation that some word standards keep inside a word: % · —
    EMOJI
    FLAG        # a regional indicator
    CONTROL
    MARK        # extends the grapheme before it
    JOINER      # U+200D
    PREPEND     # joins the grapheme after it
    N_CHARACTER_TYPES
