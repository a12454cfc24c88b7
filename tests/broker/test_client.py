"""Typed errors, bounded retries for reads, and none for writes."""

import asyncio
import logging
import re

import pytest

from kite_desktop import practice
from kite_desktop.base.errors import LoginRequired
from kite_desktop.broker import errors
from kite_desktop.broker.dispatch import Dispatch
from kite_desktop.broker.rate_limiter import Lane
from kite_desktop.broker.writes import Write
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("hurried")

ORDER = Write("POST", "/orders/regular", (("tradingsymbol", "INFY"),))
PASSING_FAULTS = ["drop", "cut_short", "bad_gateway", "throttle", "error_in_200"]
TIMED_OUT = "Order request timed out. Please check the order book and confirm before placing again."
MODIFICATIONS = "Maximum allowed order modifications exceeded"
ORDER_REQUESTS = "Maximum allowed order requests exceeded."
NO_ADDRESS = "No IPs configured for this app. Add allowed IPs on the Kite developer console."
WRONG_ADDRESS = "IP (192.0.2.1) is not allowed to place orders for this app."


async def test_requests_carry_the_version_and_the_login(kite, wire):
    await kite.profile()
    (seen,) = wire.requests
    assert seen.headers["X-Kite-Version"] == "3"
    assert seen.headers["Authorization"].startswith(f"token {practice.API_KEY}:")


@pytest.mark.parametrize("fault", PASSING_FAULTS)
async def test_a_read_is_tried_three_times_and_a_write_once(kite, wire, fault):
    getattr(wire, fault)("GET", times=2)
    assert (await kite.profile())["user_id"] == practice.USER_ID

    wire.forget()
    getattr(wire, fault)(times=None)
    with pytest.raises(errors.KiteError) as raised:
        await kite.profile()
    assert re.match(r"Kite API error \[\w+\]: ", raised.value.for_assistant())
    with pytest.raises(errors.KiteError):
        await Dispatch(kite, ORDER).send_once(await kite.rate_limiter.turn(Lane.ORDERS))
    assert [seen.method for seen in wire.requests] == ["GET", "GET", "GET", "POST"]


@pytest.mark.parametrize(
    ("status", "error_type", "message", "expected", "advice"),
    [
        (400, "InputException", "Invalid `price`.", errors.Refused, "Correct the request"),
        (400, "MarginException", "Insufficient funds.", errors.Refused, "add funds"),
        (400, "InputException", "Markets are closed right now.", errors.Refused, "'amo'"),
        (
            403,
            "PermissionException",
            "Insufficient permission",
            errors.Refused,
            "segment is active",
        ),
        (400, "InputException", "Insufficient funds. Required...", errors.Refused, "add funds"),
        (400, "OrderException", "RMS:Margin Exceeds,Required:9", errors.Refused, "add funds"),
        (400, "InputException", "Insufficient stock holding.", errors.Refused, "the holdings"),
        (400, "NetworkException", MODIFICATIONS, errors.Refused, "Cancel it and place"),
        (429, "NetworkException", MODIFICATIONS, errors.Refused, "Cancel it and place"),
        (503, "NetworkException", "Modification limit reached", errors.Refused, "Cancel it and"),
        (504, "NetworkException", "Order modification failed", errors.Uncertain, "failed"),
        (500, "OrderException", "Insufficient funds.", errors.Uncertain, "Insufficient"),
        (429, "NetworkException", ORDER_REQUESTS, errors.RateLimited, "5,000 a day"),
        (403, "PermissionException", NO_ADDRESS, errors.AddressRefused, "static IP"),
        (403, "InputException", WRONG_ADDRESS, errors.AddressRefused, "192.0.2.1"),
        (428, "InputException", "10 quantity needs...", errors.NeedsAuthorisation, "depository"),
        (429, "NetworkException", "Too many requests", errors.RateLimited, "Wait"),
        (400, "NetworkException", "No reply from the OMS", errors.Uncertain, "OMS"),
        (400, "InputException", TIMED_OUT, errors.Uncertain, "check the order book"),
        (403, "TokenException", WRONG_ADDRESS, errors.AddressRefused, "static IP"),
        (400, "InputException", NO_ADDRESS, errors.AddressRefused, "static IP"),
        (403, "UserException", "SIP orders are blocked.", errors.Refused, "Correct the request"),
        (400, "InputException", "AMO orders are blocked.", errors.Refused, "Correct the request"),
        (500, "OrderException", "Order failed", errors.Uncertain, "Order failed"),
    ],
)
async def test_each_refusal_has_its_type_and_next_step_and_keeps_the_login(
    kite, wire, status, error_type, message, expected, advice
):
    kite.token_refused.connect(kite.forget_token)
    wire.refuse(status=status, error_type=error_type, message=message)
    with pytest.raises(expected) as raised:
        await Dispatch(kite, ORDER).send_once(await kite.rate_limiter.turn(Lane.ORDERS))
    assert type(raised.value) is expected
    assert raised.value.for_assistant().startswith(f"Kite API error [{error_type}]: ")
    assert advice in raised.value.for_assistant()
    assert await kite.profile()


async def test_a_refused_read_is_not_tried_again(kite, wire):
    with pytest.raises(errors.Refused):
        await kite.order_history("1")
    assert len(wire.requests) == 1


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (403, "<html>Attention required</html>"),
        (200, ""),
        (200, '{"data": [{"pnl": NaN}]}'),
        (200, {"data": {"not": "a list"}}),
        (200, {"data": ["not a row"]}),
    ],
)
async def test_an_unreadable_reply_is_never_taken_for_data_or_a_refusal(kite, wire, status, body):
    wire.reply(status=status, body=body, times=None)
    with pytest.raises(errors.Uncertain, check=lambda error: error.code == "DataException"):
        await kite.holdings()


async def test_no_connection_is_told_apart_from_no_answer(kite, server):
    server.stop()
    with pytest.raises(errors.NotConnected, match="Check the internet connection"):
        await Dispatch(kite, ORDER).send_once(await kite.rate_limiter.turn(Lane.ORDERS))


async def test_a_late_refusal_of_an_old_token_does_not_end_the_new_login(kite, server, wire):
    refusals = []
    kite.token_refused.connect(lambda: refusals.append("refused"))
    server.call(lambda kite: kite.revoke_tokens())
    delay = wire.hang()
    late = asyncio.ensure_future(kite.profile())
    await eventually(lambda: delay.hits)

    kite.use_token(practice.API_KEY, server.issue_token())
    delay.release()
    with pytest.raises(LoginRequired):
        await late
    assert not refusals


async def test_logging_out_puts_the_token_in_no_error_or_log(kite, server, wire, caplog):
    caplog.set_level(logging.INFO)
    token = server.issue_token()
    wire.drop()
    with pytest.raises(errors.Uncertain) as raised:
        await kite.end_session(practice.API_KEY, token)
    await kite.end_session(practice.API_KEY, token)
    assert token not in str(raised.getrepr(style="native")) + caplog.text


async def test_the_first_page_of_alerts_is_asked_for_without_a_number(kite, wire):
    wire.reply("GET", "/alerts", body={"data": [{"uuid": "a"}]}, times=None)
    await kite.alerts()
    assert [seen.query.get("page") for seen in wire.sent("GET", "/alerts")] == [None, "2"]


async def test_alerts_are_read_to_the_last_page(kite, wire):
    for page in (["a", "b"], ["c"], ["c"]):
        wire.reply("GET", "/alerts", body={"data": [{"uuid": uuid} for uuid in page]})
    assert [alert["uuid"] for alert in await kite.alerts()] == ["a", "b", "c"]


@pytest.mark.parametrize("logs_in_again", [False, True])
async def test_a_write_prepared_under_one_login_never_leaves_after_it(
    kite, server, wire, logs_in_again
):
    dispatch = Dispatch(kite, ORDER)
    kite.forget_token()
    if logs_in_again:
        kite.use_token(practice.API_KEY, server.issue_token())

    with pytest.raises(LoginRequired):
        await dispatch.send_once(await kite.rate_limiter.turn(Lane.ORDERS))
    assert not wire.writes


@pytest.mark.parametrize(
    ("path", "blames_plan"),
    [("/quote/ltp", True), ("/instruments/historical/1/day", True), ("/mf/holdings", False)],
)
async def test_the_plan_is_blamed_only_for_quotes_and_candles(kite, wire, path, blames_plan):
    wire.refuse(status=403, error_type="PermissionException", message="Insufficient permission")
    with pytest.raises(errors.Refused) as raised:
        await kite.read(path)
    assert isinstance(raised.value, errors.NotInPlan) == blames_plan
    assert ("Connect plan" in str(raised.value)) == blames_plan


@pytest.mark.parametrize("is_write", [False, True])
async def test_an_answer_that_takes_eight_seconds_is_heard(kite, wire, clock, is_write):
    slow = wire.hang()
    turn = await kite.rate_limiter.turn(Lane.ORDERS)
    change = Dispatch(kite, Write("PUT", "/orders/regular/1", ()))
    call = asyncio.ensure_future(change.send_once(turn) if is_write else kite.order_history("1"))
    await eventually(lambda: slow.hits)

    clock.advance(8)
    await asyncio.sleep(0)
    slow.release()

    with pytest.raises(errors.Refused, match="find that `order_id`"):
        await call
    assert len(wire.requests) == 1


async def test_a_read_that_is_never_answered_fails_within_fifteen_seconds(kite, wire, clock):
    silence = wire.hang(times=None)
    call = asyncio.ensure_future(kite.profile())
    await eventually(lambda: silence.hits)
    clock.advance(10)
    await eventually(lambda: len(silence.hits) == 2)
    clock.advance(4)

    done, _ = await asyncio.wait([call], timeout=1)
    assert isinstance(done.pop().exception(), errors.Uncertain)


async def test_a_connection_is_reused_but_not_across_a_sleep(kite, wire, clock):
    await kite.profile()
    await kite.profile()
    clock.shift_wall_clock(20)
    await kite.profile()
    await kite.profile()

    first, second, third, fourth = (seen.client_port for seen in wire.requests)
    assert first == second != third == fourth


async def test_a_request_in_flight_across_a_sleep_is_still_heard(kite, wire, clock):
    slow = wire.hang()
    call = asyncio.ensure_future(kite.profile())
    await eventually(lambda: slow.hits)
    clock.shift_wall_clock(20)
    await kite.margins()
    slow.release()

    assert await call
    assert len(wire.sent("GET", "/user/profile")) == 1
