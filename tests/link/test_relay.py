import asyncio
import json
import random
import signal
import sys

import mcp_types as types
import pytest
from mcp.client import Client
from mcp.client.stdio import StdioServerParameters, stdio_client

from kite_desktop.link.framing import DEEPEST_NESTING, LONGEST_LINE
from tests.support.installation import HELLO
from tests.support.waiting import TIMEOUT, eventually, wait_until

ERAS = ["legacy", "2026-07-28"]


def official_client(installation, mode, **options):
    server = StdioServerParameters(
        command=installation.kite, args=["mcp"], env=installation.environment
    )
    return Client(stdio_client(server), mode=mode, **options)


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


@pytest.mark.parametrize("era", [*ERAS, "auto"])
async def test_the_official_client_lists_and_calls(installation, era):
    async with official_client(installation, era) as client:
        assert "echo" in [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool("echo", {"symbol": "M&M ₹", "pad": 300_000})
    assert result.structured_content["symbol"] == "M&M ₹"
    assert result.structured_content["padding"] == "x" * 300_000


@pytest.mark.parametrize("era", ERAS)
async def test_a_killed_tray_leaves_an_order_unknown_and_is_never_sent_it_again(installation, era):
    me = types.Implementation(name="Ada's assistant", version="1")
    async with official_client(installation, era, client_info=me) as client:
        await client.list_tools()
        calls = asyncio.gather(
            client.call_tool("orders", {"mode": "place"}),
            client.call_tool("orders", {"mode": "list"}),
            client.call_tool("market", {"mode": "ltp"}),
        )
        await eventually(lambda: len(installation.events("call")) == 3)
        installation.kill_tray()
        order, *reads = await calls
        installation.script(default="huf")
        after = await client.call_tool("echo", {})

    assert order.is_error
    assert order.content[0].text.startswith("Order outcome unknown: ")
    assert "Do not resend" in order.content[0].text
    assert all(read.is_error and "Try again" in read.content[0].text for read in reads)
    assert not after.is_error
    (resumed,) = installation.events("call")[3:]
    assert (resumed["tool"], resumed["client"]) == ("echo", "Ada's assistant")
    assert [each["profile"] for each in installation.events("greeting")] == [None, "personal"]


def test_only_a_real_request_brings_back_a_tray_that_has_quit(installation):
    client = installation.relay("--read-only").initialize()
    client.call(1, "market")
    wait_until(lambda: installation.events("call"))
    installation.kill_tray()
    assert client.receive()["result"]["isError"]

    client.send(method="notifications/roots/list_changed")
    client.send(id=2, method="ping")
    assert client.receive() == {"jsonrpc": "2.0", "id": 2, "result": {}}
    assert len(installation.events("started")) == 1

    client.call(3, "echo")
    assert client.receive()["id"] == 3
    terms = [
        (each["read_only"], each["wait_for_login"]) for each in installation.events("greeting")
    ]
    assert terms == [(True, False), (True, True)]


def test_the_relay_outlives_a_tray_that_will_not_restart(installation):
    client = installation.relay().initialize()
    client.call(1, "market")
    wait_until(lambda: installation.events("call"))
    installation.script(crash="settings.json can't be read")
    installation.kill_tray()
    client.receive()

    client.call(2, "orders", mode="place")
    text = client.receive()["result"]["content"][0]["text"]
    assert text.startswith("This call did not reach Kite Desktop.")
    assert "settings.json can't be read" in text

    installation.script()
    client.call(3, "echo", word="back")
    assert client.receive()["result"]["structuredContent"]["word"] == "back"


def test_a_late_answer_to_one_trays_form_never_reaches_the_next(installation):
    client = installation.relay().initialize()
    client.call(1, "ask")
    stale = client.receive()
    installation.kill_tray()
    assert client.receive()["params"] == {"requestId": stale["id"]}
    assert client.receive()["id"] == 1

    client.call(2, "ask")
    fresh = client.receive()
    client.send(id=stale["id"], result={"action": "accept", "content": {"confirm": True}})
    client.send(id=1, result={"action": "accept", "content": {"confirm": True}})
    client.send(id=fresh["id"], result={"action": "decline"})
    assert client.receive()["result"]["structuredContent"] == {"action": "decline"}


def test_the_tray_withdraws_a_form_by_the_id_that_the_client_saw(installation):
    client = installation.relay().initialize()
    client.call(1, "ask")
    form = client.receive()
    client.send(method="notifications/cancelled", params={"requestId": 1})
    withdrawal = client.receive()
    assert withdrawal["method"] == "notifications/cancelled"
    assert withdrawal["params"]["requestId"] == form["id"]


def test_a_cancelled_call_is_not_answered_when_the_tray_dies(installation):
    client = installation.relay().initialize()
    client.call(1, "orders", mode="place")
    client.call(2, "market")
    wait_until(lambda: len(installation.events("call")) == 2)
    client.send(method="notifications/cancelled", params={"requestId": 1})
    wait_until(lambda: installation.events("withdrawn"))
    installation.kill_tray()
    assert client.receive()["id"] == 2


@pytest.mark.parametrize(
    ("start", "end"), [(b"", b"\n"), (b"", b""), (b"\xef\xbb\xbf", b"\r\n\r\n")]
)
def test_a_piped_request_gets_its_answer(installation, start, end):
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    done = installation.run("mcp", stdin=start + json.dumps(request).encode() + end)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["result"]["serverInfo"]["name"] == "stand-in"


@pytest.mark.parametrize("leaving", ["closes its end", "kills the relay", "interrupts it"])
def test_a_client_that_leaves_withdraws_its_order(installation, leaving):
    client = installation.relay().initialize()
    client.call(1, "orders", mode="place")
    wait_until(lambda: installation.events("call"))
    if leaving == "closes its end":
        client.process.stdin.close()
    else:
        client.process.send_signal(signal.SIGKILL if "kills" in leaving else signal.SIGINT)
    client.process.wait(TIMEOUT)
    wait_until(lambda: installation.events("withdrawn"))
    assert client.process.stderr.read() == b""


def test_a_refusal_goes_to_stderr_with_its_exit_code(installation):
    installation.script(refusal=["Log in first.", 3])
    done = installation.run("mcp", "--read-only")
    assert (done.returncode, done.stdout, done.stderr) == (3, "", "Log in first.\n")


def test_each_limit_is_refused_and_the_connection_survives(installation):
    client = installation.relay().initialize()
    huge = b'"' + b"x" * (3 * LONGEST_LINE) + b'"'
    deep = b"[" * 100_000 + b"]" * 100_000
    for line, request_id, code, cause in [
        (b'{"jsonrpc":"2.0","id":1,"method":"m","params":%s}' % huge, 1, -32600, "1 MiB"),
        (b'{"method":"m","params":%s,"jsonrpc":"2.0","id":"b"}' % huge, "b", -32600, "1 MiB"),
        (b'{"jsonrpc":"2.0","id":3,"method":"m","params":%s}' % deep, 3, -32600, "64 levels"),
        (b'{"jsonrpc":"2.0","id":4,"method":"caf\xe9"}', 4, -32700, "UTF-8"),
        (b"hello", None, -32700, "not JSON"),
        (b'[{"jsonrpc":"2.0","id":5,"method":"ping"}]', None, -32600, "batches"),
        (b'{"id":6,"method":"ping"}', 6, -32600, "jsonrpc"),
        (b'{"jsonrpc":"2.0","id":true,"method":"ping"}', None, -32600, "integer id"),
        (b'{"jsonrpc":"2.0","id":"\\ud800","method":"ping"}', None, -32700, "UTF-8"),
    ]:
        client.write(line + b"\n")
        reply = client.receive()
        assert (reply["id"], reply["error"]["code"]) == (request_id, code)
        assert cause in reply["error"]["message"]

    client.call(7, "echo", value=nested(DEEPEST_NESTING - 2))
    assert "64 levels" in client.receive()["error"]["message"]
    client.call(8, "echo", value=nested(DEEPEST_NESTING - 3))
    assert client.receive()["result"]["structuredContent"]["value"] == nested(DEEPEST_NESTING - 3)


def test_a_reused_id_never_reads_as_the_first_calls_failure(installation):
    client = installation.relay().initialize()
    client.call(1, "orders", mode="place")
    client.call(1, "orders", mode="place")
    client.write(b'{"jsonrpc":"2.0","id":1,"method":\n')
    duplicate, broken = client.receive(), client.receive()
    assert (duplicate["id"], broken["id"]) == (None, None)
    assert "already in use" in duplicate["error"]["message"]

    client.call("1", "echo")
    assert client.receive()["id"] == "1"
    assert [call["tool"] for call in installation.events("call")] == ["orders", "echo"]


@pytest.mark.parametrize("request_id", [0, -7, 2**70, "", 'say "₹"\n', "कुछ"])
def test_any_id_is_free_again_once_answered(installation, request_id):
    client = installation.relay().initialize()
    for _ in range(2):
        client.call(request_id, "echo")
        assert client.receive()["id"] == request_id


def test_fuzzed_lines_never_disturb_the_good_ones_between_them(installation):
    chance = random.Random(2027)
    client = installation.relay().initialize()
    values = [None, True, 1.5, 7, "2.0", "ping", "tools/call", "notifications/cancelled", [], {}]
    values += [{"requestId": []}, {"name": [], "arguments": {"mode": {}}}, {"_meta": 3}, "\ud800"]
    members = ["jsonrpc", "id", "method", "params", "result", "error"]

    def bad_line():
        message = {"jsonrpc": "2.0"} | {
            name: chance.choice(values) for name in chance.sample(members, chance.randint(1, 4))
        }
        line = bytearray(json.dumps(message).encode())
        for _ in range(chance.choice([0, 0, 1, 3])):
            at = chance.randrange(len(line))
            line[at : at + chance.randint(0, 3)] = chance.randbytes(chance.randint(1, 3))
        return bytes(line)

    expected = {f"good {number}" for number in range(100)}
    stream = b"".join(
        b"\n".join(bad_line() for _ in range(20))
        + b'\n{"jsonrpc":"2.0","id":"%s","method":"tools/list"}\n' % name.encode()
        for name in sorted(expected)
    )
    while stream:
        size = chance.randint(1, 300)
        client.write(stream[:size])
        stream = stream[size:]
    while expected:
        reply = client.receive()
        assert reply["jsonrpc"] == "2.0"
        if reply["id"] in expected:
            assert reply["result"]["tools"]
            expected.remove(reply["id"])

    client.process.stdin.close()
    assert client.process.wait(TIMEOUT) == 0
    assert client.process.stderr.read() == b""
    assert len(installation.events("greeting")) == 1


def test_the_relay_imports_only_light_parts_of_the_standard_library(installation):
    installation.run("mcp")
    report = installation.run("--profile", "huf", "mcp", "--read-only", PYTHONPROFILEIMPORTTIME="1")
    names = [line.rpartition("|")[2].strip() for line in report.stderr.splitlines()]
    loaded = {name.partition(".")[0] for name in names[names.index("site") + 1 :]}
    assert loaded - sys.stdlib_module_names == {"kite_desktop"}
    heavy = {"asyncio", "decimal", "pathlib", "subprocess", "typing"}
    assert not loaded & heavy
