"""Locks that keep a forked child from waiting on a thread of its parent."""

import os
import threading
from weakref import WeakSet

# Hold this around anything that imports on first use, codecs included. A child that is forked during another
# thread's import would wait for that module's lock for ever, so `os.fork` waits for this lock instead.
# The imported code must not use `logging`, whose own fork handler may already hold its lock.
LAZY_IMPORT_LOCK = threading.RLock()


class ForkSafeLock:
    """A lock that is reset in a forked child. Update the guarded state atomically: a fork can occur at any
    time.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        _LOCKS.add(self)

    def __enter__(self) -> None:
        self.lock.acquire()

    def __exit__(self, *error: object) -> None:
        self.lock.release()


_LOCKS: WeakSet[ForkSafeLock] = WeakSet()


def _reset_locks() -> None:
    for fork_safe_lock in _LOCKS:
        fork_safe_lock.lock = threading.Lock()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_reset_locks)
    os.register_at_fork(
        before=LAZY_IMPORT_LOCK.acquire,
        after_in_parent=LAZY_IMPORT_LOCK.release,
        after_in_child=LAZY_IMPORT_LOCK.release,
    )
