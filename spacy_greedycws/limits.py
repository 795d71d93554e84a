"""Input size limits. Exceeding one raises `LimitError` and leaves all state unchanged."""

MAX_TEXT_LENGTH = 100_000_000  # characters in one text or line
MAX_USER_WORD_LENGTH = 200  # characters; a saved word's length is one byte
MAX_USER_WORDS = 10_000_000
MAX_LIST_LINES = 2 * MAX_USER_WORDS  # allows for empty lines and duplicates
MAX_USER_PATTERNS = 1_000  # each pattern scans the whole text
# The timeout of one pattern on one text. A typical pattern uses at most 5% of the per-character allowance.
PATTERN_TIMEOUT_SECONDS = 1.0
PATTERN_TIMEOUT_SECONDS_PER_CHARACTER = 5e-6
