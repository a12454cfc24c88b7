"""Stands in for the person and their desktop, in tests that are not about the windows."""

import asyncio

from kite_desktop.trading.approval.approval import Consent
from kite_desktop.trading.errors import declined
from tests.support.waiting import eventually


class Question:
    """A dialog that is open."""

    def __init__(self, approval):
        self.approval = approval
        self.answer = asyncio.get_running_loop().create_future()

    @property
    def review(self):
        return self.approval.review()

    @property
    def text(self):
        return self.review.as_text()

    @property
    def is_open(self):
        return not self.answer.done()

    def approve(self, typed=None):
        """Types what the dialog asks for, unless given something else to type."""
        wanted = self.approval.must_type
        self.answer.set_result(Consent(str(wanted[1]) if wanted and typed is None else typed))

    def decline(self):
        self.answer.set_exception(declined())


class Person:
    channel = "dialog"
    has_display = True

    def __init__(self):
        self.always = None  # "approve" or "decline"; otherwise the test answers each question
        self.accepts_offers = False
        self.chooses = None  # the label that they press, of an offer with two
        self.questions, self.notices, self.offers, self.opened_urls = [], [], [], []
        self._taken = 0

    async def next_question(self):
        """The next dialog, once its value has settled and it could be approved."""
        await eventually(lambda: len(self.questions) > self._taken)
        question, self._taken = self.questions[self._taken], self._taken + 1
        await eventually(lambda: question.approval.assessment.is_settled or not question.is_open)
        return question

    async def ask(self, approval):
        self.questions.append(question := Question(approval))
        try:
            if self.always:
                self._taken += 1
                await approval.assessment.settled.wait()
                getattr(question, self.always)()
            return await question.answer
        finally:
            question.answer.cancel()

    def notify(self, notice):
        self.notices.append(notice)

    async def offer(self, offer):
        self.offers.append(offer)
        return self.accepts_offers

    async def choose(self, offer):
        self.offers.append(offer)
        return self.chooses

    async def open_url(self, url):
        self.opened_urls.append(url)
        return True
