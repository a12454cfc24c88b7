"""The garbage collector, run by the event loop instead of whenever Python chooses.

Python would start it in the middle of the longest work, which is what allocates most, and on any
thread, where deleting a widget can crash Qt.
"""

import gc

_NEW_OBJECTS = 6_000  # about three milliseconds' work
_COLLECTIONS_TO_A_FULL_ONE = 500


class Collector:
    def __init__(self) -> None:
        gc.disable()
        self._collections = 0

    def collect_if_due(self) -> bool:
        if gc.get_count()[0] < _NEW_OBJECTS:
            return False
        self._collections += 1
        gc.collect(1 if self._collections % _COLLECTIONS_TO_A_FULL_ONE else 2)
        return True
