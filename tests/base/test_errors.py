"""Errors as the app really makes them, in the words that a person is given."""

import ast
import re
from pathlib import Path

import pytest

from kite_desktop.base import advice
from kite_desktop.base.errors import LoginRequired
from kite_desktop.broker.errors import refusal
from kite_desktop.link.relay.fallback_replies import OUTCOME_UNKNOWN
from kite_desktop.trading.errors import declined, no_display
from kite_desktop.trading.execution import executor
from kite_desktop.trading.journal.problem import Problem
from tests.support.assistant import RESTING_BUY

FOR_AN_ASSISTANT = re.compile(
    r"the user|\b(they|their|theirs)\b|propose |approval_|\[|call", re.IGNORECASE
)


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        (declined(), "You declined. Nothing was sent."),
        (no_display(), "Start it from your desktop. Nothing was sent."),
        (OUTCOME_UNKNOWN, "Do not resend it. Check Kite's order book first."),
        (LoginRequired("it has ended"), "tray icon, or run `kite login`."),
        (
            refusal("/orders", 400, "MarginException", "Insufficient funds"),
            "quantity, or add funds.",
        ),
        (
            refusal("/orders", 400, "InputException", "Markets are closed"),
            "after-market order (AMO).",
        ),
        (refusal("/orders", 400, "InputException", "Invalid `price`"), "Invalid `price`."),
        (
            refusal("/orders", 400, "GeneralException", "Couldn't find that `order_id`"),
            "today's orders.",
        ),
        (refusal("/orders", 428, "InputException", "Needs authorisation"), "then order again."),
        (
            refusal("/orders", 403, "PermissionException", "IP (1) is not allowed"),
            "on Kite's own page.",
        ),
    ],
)
def test_an_error_speaks_to_the_person(error, ending):
    reworded = str(error)
    assert reworded.endswith(ending)
    assert not FOR_AN_ASSISTANT.search(reworded)


@pytest.mark.parametrize("name", [name for name in vars(advice) if name.isupper()])
def test_no_advice_for_a_person_speaks_to_an_assistant(name):
    assert not FOR_AN_ASSISTANT.search(getattr(advice, name).for_person)


def test_an_error_is_data_that_the_journal_keeps_whole():
    error = refusal("/orders", 400, "MarginException", "Insufficient funds")
    again = Problem.model_validate_json(Problem.of(error).model_dump_json()).as_error()

    assert (again.code, again.reason) == ("MarginException", "Insufficient funds.")
    assert (str(again), again.for_assistant()) == (str(error), error.for_assistant())


def test_no_message_speaks_to_an_assistant_in_words_of_its_own():
    package = Path(advice.__file__).parent
    exempt = ("advice.py", "server", "insights", "practice")
    notes_on_results = ("Handed over, not done.", "Not every leg went through.")
    strays = [
        f"{file.name}: {text}"
        for file in package.rglob("*.py")
        if file.relative_to(package).parts[0] not in exempt
        for text in strings_in(file)
        if re.search(r"\bthe user\b|orders approval_status", text, re.IGNORECASE)
        and not text.startswith(notes_on_results)
    ]
    assert not strays


def strings_in(file):
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [it for it in nodes if isinstance(it, ast.Constant) and it not in docstrings]
    return [it.value for it in constants if isinstance(it.value, str)]


async def test_the_gates_errors_speak_to_the_person_too(rig, assistant, monkeypatch):
    monkeypatch.setattr(executor, "_CHASE_DELAYS", (0,))

    async def place(**changes):
        return await assistant.raw("orders", mode="place", **RESTING_BUY | changes)

    waiting = assistant.begin("orders", mode="place", **RESTING_BUY)
    question = await rig.person.next_question()
    errors = {"waiting for you": await place()}
    rig.wire.drop("POST", "/orders")
    question.approve()
    errors["Do not send it again"] = await waiting

    await rig.set_policy(max_order_value=10)
    errors["under Limits"] = await place(quantity=11)
    await rig.set_policy(max_order_value=None)
    rig.person.always = "decline"
    for quantity in range(1, 7):
        errors["You declined several"] = await place(quantity=quantity)

    for expected, error in errors.items():
        for_person = error.meta["kite-desktop/error"]["message"]
        assert expected in for_person
        assert not FOR_AN_ASSISTANT.search(for_person)
