"""Split a long text into chunks at line or sentence ends."""

from collections.abc import Iterator


def split_into_chunks(text: str, max_length: int) -> Iterator[str]:
    """Yield chunks of at most `max_length` characters that concatenate to `text`.

    A chunk ends after the last newline or full stop within that limit, if there is one.
    """
    start = 0
    while start < len(text):
        end = start + max_length
        if end < len(text):
            end = max(text.rfind("\n", start, end), text.rfind("。", start, end)) + 1 or end
        yield text[start:end]
        start = end
