"""What to say when an instrument is not found."""

from collections.abc import Sequence


def did_you_mean(ids: Sequence[str], *, in_brackets: bool = False) -> str:
    """The hint after a miss: the ids that were near, or else where to look."""
    if in_brackets:
        return f"did you mean {' or '.join(ids)}?" if ids else "find it with market search"
    return f"Did you mean {' or '.join(ids)}?" if ids else "Look for it with market search."
