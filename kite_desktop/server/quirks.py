"""What particular chat clients do that the server must allow for. tests/clients/chat runs them."""

from dataclasses import dataclass

from kite_desktop.link.protocol import USUAL_MAX_REPLY

IGNORED_ARGUMENT = "wait_for_previous"  # Gemini CLI adds it to every schema, and then forwards it


@dataclass(frozen=True)
class Quirks:
    cancels_in_silence: bool = False  # it may stop waiting for a reply, and not say so
    max_reply: int = USUAL_MAX_REPLY


_BY_NAME = {
    "gemini-cli-mcp-client": Quirks(cancels_in_silence=True),
    "opencode": Quirks(cancels_in_silence=True),
    # Its model gets 40,000 bytes, for the structured content and the text with its quotes escaped.
    "codex-mcp-client": Quirks(max_reply=17_500),
}


def quirks_of(client_name: str) -> Quirks:
    return _BY_NAME.get(client_name, Quirks())
