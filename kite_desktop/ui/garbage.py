"""The garbage collector, run by the event loop instead of whenever Python chooses.

Python would start it in the middle of the longest work, which is what allocates most, and on any
thread, where deleting a widget can crash Qt.
"""

import gc

_NEW_OBJECTS = 6_000  # about three milliseconds' work
# Python counts new objects less freed ones, so dropping an old reading hides the making of a new.
_LONGEST_WORK = 0.015  # seconds
_OBJECTS_TO_A_FULL_COLLECTION = 3_000_000


class Collector:
    def __init__(self) -> None:
        gc.disable()
        self._worked = 0.0  # since the last collection
        self._objects = 0  # since the last full one

    def count_work(self, seconds: float) -> None:
        self._worked += seconds

    def collect_if_due(self) -> bool:
        new = gc.get_count()[0]
        if new < _NEW_OBJECTS and self._worked < _LONGEST_WORK:
            return False
        fulls, self._objects = divmod(self._objects + new, _OBJECTS_TO_A_FULL_COLLECTION)
        self._worked = 0.0
        gc.collect(2 if fulls else 1)
        return True
