"""The user's profile at Zerodha."""

from pydantic import AliasPath, Field

from kite_desktop.broker.models.row import KiteRow


class User(KiteRow):
    user_id: str = ""
    demat_consent: str | None = Field(None, validation_alias=AliasPath("meta", "demat_consent"))

    @property
    def has_ddpi(self) -> bool:
        """Without it, a sale of holdings needs that day's authorisation at the depository."""
        return self.demat_consent == "physical"
