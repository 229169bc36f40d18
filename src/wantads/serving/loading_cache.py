"""What was slow to load, kept for the requests that follow."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class NotReadyError(Exception):
    """The answer needs the store or a network, and the caller asked not to wait."""

    def __init__(self, lane: str) -> None:
        self.lane = lane


class LoadingCache(Generic[Value]):
    def __init__(self, size: int, lane: str) -> None:
        self._size, self._lane, self._era = size, lane, 0
        self._kept: OrderedDict[Hashable, Value] = OrderedDict()

    def get(self, key: Hashable, load: Callable[[], Value], wait: bool) -> Value:
        try:
            self._kept.move_to_end(key)
            return self._kept[key]
        except KeyError:
            if not wait:
                raise NotReadyError(self._lane) from None
        era = self._era
        value = self._kept[key] = load()
        if era != self._era:  # it may have been read just before a change
            self._kept.pop(key, None)
        elif len(self._kept) > self._size:
            self._kept.popitem(last=False)
        return value

    def forget(self, keys: Iterable[Hashable] | None = None) -> None:
        self._era += 1
        if keys is None:
            self._kept.clear()
        for key in keys or ():
            self._kept.pop(key, None)
