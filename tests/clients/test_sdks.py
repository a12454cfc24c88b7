"""Each official SDK lists and calls every tool, and the inspector finds nothing to fault."""

import asyncio
import json
import os
import sys
import venv
from pathlib import Path

import jsonschema
import pytest

from kite_desktop.base.executables import kite_command
from kite_desktop.server.toolbox import Toolbox
from tests.support.examples import READ_ONLY_CALLS, full_calls
from tests.support.node import cached, node_project, run_installer

HERE = Path(__file__).parent
PYTHON_SDK_1 = "mcp==1.30.0"
VENV_PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
APPS = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}}
# Its error has a result's shape, which some clients hold to the output schema.
MISS = ("market", {"mode": "ltp", "instruments": ["NSE:UNKNOWN"]})
MISTAKE = ("market", {"mode": "ltp"})

downloads = pytest.mark.downloads
pytestmark = pytest.mark.timeout(600)  # the first run installs the clients


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    return node_project(HERE, tmp_path_factory.mktemp("node"))


@pytest.fixture(scope="module")
def python_with_sdk_1():
    def install(folder):
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        run_installer(folder / VENV_PYTHON, "-m", "pip", "install", PYTHON_SDK_1, cwd=folder)

    return cached("python", f"{PYTHON_SDK_1} {sys.version}", install) / VENV_PYTHON


@pytest.fixture
async def calls(rig):
    """For each server's arguments, its calls. The read-only ones come before the logout."""
    rig.person.always = "approve"
    async with rig.visit() as assistant:
        return {
            ("--read-only",): READ_ONLY_CALLS,
            (): [MISS, MISTAKE, *await full_calls(assistant)],
        }


async def output_of(*command, env=None):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, env=env)
    out, err = await process.communicate()
    assert process.returncode == 0, err.decode()
    return out.decode(), err.decode()


def check(report, calls):
    tools = {tool["name"]: tool for tool in report["tools"]}
    assert tools.keys() == {name for name, _ in calls}
    for call, result in zip(calls, report["results"], strict=True):
        (name, arguments), text = call, result["content"][0]["text"]
        assert bool(result.get("isError")) == (call in (MISS, MISTAKE)), (call, text)
        assert result["structuredContent"]
        jsonschema.validate(arguments, tools[name]["inputSchema"])


def without_views(calls):
    return [call for call in calls if call[0] != "open_kite_view"]


async def run_script(rig, script, arguments, calls, *options):
    command, *prefix = kite_command()
    environment = {"KITE_DESKTOP_HOME": str(rig.home)}
    job = {
        "server": {"command": command, "args": [*prefix, "mcp", *arguments], "env": environment},
        "capabilities": APPS,
        "calls": [{"name": name, "arguments": given} for name, given in calls],
    }
    (file := rig.home / "job.json").write_text(json.dumps(job))
    out, _ = await output_of(*script, file, *options)
    check(json.loads(out), calls)


async def test_every_mode_of_every_tool_has_an_example(calls):
    made = [call for each in calls.values() for call in each]
    for tool in Toolbox().all:
        called = {given.get(tool.selector, "") for name, given in made if name == tool.name}
        assert called == set(tool.modes), f"add calls for {tool.name} to tests/support/examples.py"


@pytest.mark.parametrize("era", ["2026-07-28", "legacy"])
async def test_python_sdk_2(rig, calls, era):
    for arguments, each in calls.items():
        assistant, made = await rig.connect(*arguments, mode=era), without_views(each)
        tools = (await assistant.tools()).values()
        results = [await assistant.client.call_tool(*call) for call in made]
        report = {
            "tools": [tool.model_dump(by_alias=True) for tool in tools],
            "results": [result.model_dump(by_alias=True) for result in results],
        }
        check(report, made)


@downloads
async def test_python_sdk_1(python_with_sdk_1, rig, calls):
    script = [python_with_sdk_1, HERE / "call_tools_sdk1.py"]
    for arguments, each in calls.items():
        await run_script(rig, script, arguments, without_views(each))


@downloads
@pytest.mark.parametrize("sdk", ["1", "2", "2-legacy"])
async def test_typescript_sdk(node, rig, calls, sdk):
    for arguments, each in calls.items():
        await run_script(rig, [node.program(), node.folder / "call_tools.js"], arguments, each, sdk)


@downloads
@pytest.mark.parametrize("arguments", [[], ["--read-only"]], ids=["full", "read-only"])
async def test_the_inspectors_strict_lint_is_clean(node, rig, tmp_path, arguments):
    command, *prefix = kite_command()
    environment = {"KITE_DESKTOP_HOME": str(rig.home)}
    server = {"command": command, "args": [*prefix, "mcp", *arguments], "env": environment}
    (config := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"kite": server}}))
    out, err = await output_of(
        *(node.program("mcp-inspector"), "--cli", "--config", config, "--server", "kite"),
        *("--method", "tools/list", "--strict", "--advertise-apps"),
        env=node.env | {"HOME": str(tmp_path), "MCP_INSPECTOR_SECRET_STORE": "memory"},
    )
    assert len(json.loads(out)["tools"]) >= 7
    assert [line for line in err.splitlines() if "secret" not in line.lower()] == []
