from typing import Literal

import pytest
from pydantic import BaseModel

from kite_desktop.base.state_file import StateFile


class Seen(BaseModel):
    format: Literal[1] = 1
    names: list[str] = []


@pytest.mark.parametrize(
    ("content", "is_kept"), [("{", False), ('{"names": 5}', False), ('{"format": 2}', True)]
)
async def test_it_starts_afresh_but_never_overwrites_a_later_format(tmp_path, content, is_kept):
    file = tmp_path / "seen.json"
    file.write_text(content)

    stored = StateFile(file, Seen)
    stored.state.names.append("one")
    await stored.save()

    assert (file.read_text() == content) == is_kept
    assert StateFile(file, Seen).state.names == ([] if is_kept else ["one"])
