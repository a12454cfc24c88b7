"""An error as the journal stores it, so that it can be worded for either reader later."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from kite_desktop.base.advice import Advice
from kite_desktop.base.errors import UserError


class Problem(BaseModel):
    model_config = ConfigDict(frozen=True)

    reason: str
    code: str = UserError.code
    source: str = ""
    advice_for_assistant: str = ""
    advice_for_person: str = ""

    @classmethod
    def of(cls, error: UserError, *more_advice: Advice | str) -> Self:
        advice = Advice.joined(error.advice, *more_advice)
        return cls(
            reason=error.reason,
            code=error.code,
            source=error.source,
            advice_for_assistant=advice.for_assistant,
            advice_for_person=advice.for_person,
        )

    def as_error(self) -> UserError:
        error = UserError(self.reason, Advice(self.advice_for_assistant, self.advice_for_person))
        error.code, error.source = self.code, self.source
        return error

    def __str__(self) -> str:
        return str(self.as_error())
