"""Reading one batch while the one before it is being worked on."""

from collections.abc import Iterator
from queue import Queue
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, and then the same exception if there is one, made in another thread."""
    queue: Queue[list[T] | BaseException] = Queue(maxsize=1)
    abandoned = Event()

    def produce() -> None:
        try:
            for item in items:
                queue.put([item])
                if abandoned.is_set():
                    return
            queue.put([])
        except BaseException as error:
            queue.put(error)

    # A daemon, since it may be waiting on a pipe when the program has reason to end.
    thread = Thread(target=produce, daemon=True)
    thread.start()
    try:
        while found := queue.get():
            if isinstance(found, BaseException):
                raise found
            yield found[0]
    finally:
        abandoned.set()
        if not queue.empty():
            queue.get()
        # Python must not shut down under a thread that is inside polars.
        thread.join(timeout=1)
