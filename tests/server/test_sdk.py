"""The part of the MCP SDK that the tray loads. Every other test runs on that part too."""

import subprocess
import sys

import mcp
import pytest
from pydantic import BaseModel, TypeAdapter

AS_THE_TRAY_STARTS = """
import sys
from kite_desktop.server.sdk import import_sdk
import_sdk()
import kite_desktop.core, kite_desktop.server.toolbox
kite_desktop.server.toolbox.Toolbox()
print(*sys.modules)
"""


def test_the_tray_starts_without_a_client_or_a_web_server():
    loaded = subprocess.check_output([sys.executable, "-c", AS_THE_TRAY_STARTS], text=True).split()

    assert "mcp.server.lowlevel.server" in loaded
    assert not {"mcp.client", "httpx2", "starlette", "uvicorn", "cryptography"} & set(loaded)


def test_what_was_left_out_says_so_and_can_still_be_imported_by_its_module():
    with pytest.raises(NotImplementedError, match=r"left out by kite_desktop\.server\.sdk"):
        mcp.StdioServerParameters(command="kite")

    from mcp.client.stdio import StdioServerParameters

    assert StdioServerParameters(command="kite").command == "kite"


def test_pydantic_is_left_as_it_was():
    class Ours(BaseModel):
        number: int

    assert Ours.__pydantic_complete__
    assert Ours.model_rebuild(force=True)
    assert TypeAdapter(list[int]).pydantic_complete
