import json

import jsonschema
import pytest


@pytest.fixture
async def market(assistant):
    """Calls `market`, holding successes and errors alike to its output schema."""
    schema = (await assistant.tools())["market"].output_schema

    async def call(mode, *, fails=False, **arguments):
        result = await assistant.raw("market", mode=mode, **arguments)
        text = result.content[0].text
        assert bool(result.is_error) == fails, text
        jsonschema.validate(result.structured_content, schema)
        if not fails:
            assert json.loads(text) == result.structured_content
        return result.structured_content

    return call
