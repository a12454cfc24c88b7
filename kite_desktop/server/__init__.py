"""The MCP server: one module to a tool, and the protocol around them."""

from pydantic import BaseModel

# The SDK declares hundreds of models, and we use a few dozen. Building each only when it is first
# used saves a seventh of the tray's start, and 7 MiB.
BaseModel.model_config["defer_build"] = True
try:
    import mcp  # noqa: F401
finally:
    del BaseModel.model_config["defer_build"]
