"""The teacher: a slow, accurate transformer that labels text for a cascade to learn from.

`Teacher` needs the `teacher` extra; without it, accessing that name raises `ModuleNotFoundError`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .model import Teacher

__all__ = ["Teacher"]


def __getattr__(name: str) -> type[Teacher]:
    # Imported on first use, so that the modules that need no PyTorch can be imported without it.
    if name != "Teacher":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .model import Teacher

    return Teacher
