import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kite_desktop.link.mcp_client import ClientError, McpClient
from tests.support.waiting import TIMEOUT, wait_until


def client_of(installation):
    return McpClient([installation.kite, "mcp"], "Tester", environment=installation.environment)


def test_it_lists_and_calls_under_its_own_name(installation):
    installation.script(results={"list": "Login required: no login."})
    with client_of(installation) as client:
        assert "echo" in [tool["name"] for tool in client.list_tools()]
        assert client.call_tool("echo", {"price": "₹5"})["price"] == "₹5"
        with pytest.raises(ClientError, match=r"^Login required: no login\.$"):
            client.call_tool("orders", {"mode": "list"})
    assert installation.events("call")[0]["client"] == "Tester"


def test_closing_from_another_thread_withdraws_the_order(installation):
    with client_of(installation) as client, ThreadPoolExecutor() as threads:
        placing = threads.submit(client.place_order, {})
        wait_until(lambda: installation.events("call"))
        client.close()
        with pytest.raises(ClientError, match=r"^Order outcome unknown"):
            placing.result(TIMEOUT)
    wait_until(lambda: installation.events("withdrawn"))


@pytest.mark.parametrize(
    ("program", "timeout", "message"),
    [
        ("raise SystemExit('No such profile.')", TIMEOUT, "^No such profile"),
        ("pass", TIMEOUT, "ended without answering"),
        ("print('Welcome!')", TIMEOUT, "other than MCP.*Welcome!"),
        ("import sys; sys.stdin.read()", 0.05, "No answer came within 0.05 seconds"),
    ],
)
def test_a_command_that_does_not_serve_is_explained(program, timeout, message):
    client = McpClient([sys.executable, "-c", program], "Tester", timeout=timeout)
    with pytest.raises(ClientError, match=message), client:
        pass


def test_a_missing_command_is_named(tmp_path):
    with pytest.raises(ClientError, match="moved away can't be run"):
        McpClient([str(tmp_path / "moved away")], "Tester")
