"""asyncio's promises, kept on one Qt timer."""

import asyncio
import gc
import socket
import threading
from functools import partial

from PySide6.QtCore import QTimer

from kite_desktop.base.tasks import in_daemon_thread
from kite_desktop.ui.garbage import Collector
from tests.support.waiting import eventually


async def test_callbacks_run_in_order_and_never_early():
    loop, ran = asyncio.get_running_loop(), []

    def note(name, due):
        ran.append((name, loop.time() >= due))

    began = loop.time()
    loop.call_later(0.03, note, "last", began + 0.03)
    loop.call_at(began + 0.01, note, "later", began + 0.01)
    loop.call_later(0.005, note, "cancelled", began).cancel()
    loop.call_soon(note, "first", began)
    loop.call_soon(note, "cancelled", began).cancel()
    loop.call_soon(note, "second", began)
    await asyncio.sleep(0.04)

    assert ran == [("first", True), ("second", True), ("later", True), ("last", True)]


async def test_a_task_that_never_rests_starves_neither_qt_nor_timers(application):
    from_qt, from_timer = asyncio.Event(), asyncio.Event()
    QTimer.singleShot(5, application, from_qt.set)
    asyncio.get_running_loop().call_later(0.005, from_timer.set)

    turns = 0
    while not (from_qt.is_set() and from_timer.is_set()):
        await asyncio.sleep(0)
        turns += 1

    assert turns


async def test_a_callback_that_fails_is_reported_and_stops_no_other():
    loop, faults = asyncio.get_running_loop(), []
    loop.set_exception_handler(lambda _, context: faults.append(type(context["exception"])))

    loop.call_soon(int, "not a number")
    await asyncio.sleep(0)

    assert faults == [ValueError]


async def test_every_call_from_other_threads_arrives_in_order_on_the_loops_thread():
    loop, ran = asyncio.get_running_loop(), {name: [] for name in "abcd"}

    def note(name, number):
        ran[name].append((number, threading.get_ident()))

    def call_often(name):
        for number in range(500):
            loop.call_soon_threadsafe(note, name, number)

    await asyncio.gather(
        *(asyncio.wrap_future(in_daemon_thread(partial(call_often, it))) for it in ran)
    )

    assert list(ran.values()) == [[(number, threading.get_ident()) for number in range(500)]] * 4


async def test_a_wait_longer_than_a_qt_timer_can_hold_is_allowed():
    distant = asyncio.ensure_future(asyncio.sleep(10**9))
    await asyncio.sleep(0.001)

    assert distant.cancel()


async def test_a_reused_descriptor_is_read_for_its_new_owner():
    for word in (b"one", b"two"):
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_connection(sock=ours)
            theirs.send(word)

            assert await reader.readexactly(3) == word
            writer.close()
            await writer.wait_closed()


async def test_more_than_a_socket_can_hold_is_written_as_it_drains():
    data = bytes(range(256)) * 8192
    ours, theirs = socket.socketpair()
    _, writer = await asyncio.open_connection(sock=ours)
    reader, other_writer = await asyncio.open_connection(sock=theirs)

    writer.write(data)
    assert writer.transport.get_write_buffer_size()

    assert await reader.readexactly(len(data)) == data
    for each in (writer, other_writer):
        each.close()
        await each.wait_closed()


async def test_once_it_has_taken_over_garbage_is_collected_only_on_its_thread(request):
    class Cycle:
        def __del__(self):
            freed_on.add(threading.get_ident())

    def litter():
        for _ in range(20_000):
            cycle = Cycle()
            cycle.itself = cycle

    loop, freed_on = asyncio.get_running_loop(), set()
    request.addfinalizer(gc.enable)
    loop.take_over_garbage_collection()

    await asyncio.to_thread(litter)

    assert await eventually(lambda: freed_on) == {threading.get_ident()}


def test_long_work_is_followed_by_a_collection_though_frees_hide_its_new_objects(request):
    request.addfinalizer(gc.enable)
    collector, old = Collector(), [[] for _ in range(20_000)]
    gc.collect()
    for at in range(len(old)):
        old[at] = [at]
    assert not collector.collect_if_due()

    collector.count_work(seconds=1)

    assert [collector.collect_if_due(), collector.collect_if_due()] == [True, False]
