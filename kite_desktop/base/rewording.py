"""Errors are written for assistants. This puts them in words for the person that they are about.

It works on text, since that is all that the journal keeps and all that an MCP reply carries.
"""

from kite_desktop.base.advice import FOR_A_PERSON

_PARTS = [(*advice.partition("{}"), wording) for advice, wording in FOR_A_PERSON.items()]


def for_person(message: str) -> str:
    for opening, blank, closing, wording in _PARTS:
        if opening not in message:
            continue
        if blank:
            message = _fill_in(message, opening, closing, wording)
        else:  # a sentence that is dropped takes its space with it
            message = message.replace(opening if wording else f" {opening}", wording)
    return message


def _fill_in(message: str, opening: str, closing: str, wording: str) -> str:
    reworded, *pieces = message.split(opening)
    for piece in pieces:
        value, is_closed, rest = piece.partition(closing)
        reworded += wording.format(value) + rest if is_closed else opening + piece
    return reworded
