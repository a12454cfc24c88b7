"""How each chat client is pointed at a stand-in model, and run with nobody at its keyboard.

The settings that spare a client's own prompt are those that docs/clients.md gives.
"""

import asyncio
import json
import os
from typing import NamedTuple

from tests.clients.chat import model

PROMPT = "Look after my Kite account."


class Received(NamedTuple):
    request: str  # the last, which holds the whole conversation
    results: list[str]


class ChatClient:
    """One client in an empty home folder. `server` is the name that `kite connect` gave us."""

    defers_tools = False  # its model sees our tools only once it has called `look_up`

    def __init__(self, node, home, server):
        self.node, self.home, self.server = node, home, server
        self.packages, self.project = node.folder / "node_modules", home / "project"
        self.project.mkdir(parents=True)
        # So that nothing here can touch the settings of whoever runs the tests.
        moved = ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
        self.home_variables = {"HOME": str(home)} | dict.fromkeys(moved, "")

    async def run(self, tools, calls):
        """What its model received, once it has looked up our tools and made these calls."""
        look_ups = [self.look_up(tools)] if self.defers_tools else []
        script = [*look_ups, *(self.call(*each) for each in calls)]
        with model.StandInModel(self.api, script) as stand_in:
            command, variables = self.start(stand_in.url)
            process = await asyncio.create_subprocess_exec(
                *command,
                PROMPT,
                cwd=self.project,
                env=self._environment(stand_in.url) | variables,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
            )
            try:
                async with asyncio.timeout(240):
                    said = (await process.communicate())[0].decode()
            finally:
                if process.returncode is None:
                    process.kill()
        assert (process.returncode, model.ANSWER in said) == (0, True), said[-3000:]
        request = json.dumps(stand_in.last_request, ensure_ascii=False)
        return Received(request, stand_in.results[len(look_ups) :])

    def call(self, tool, given):
        return self.name(tool), given

    def value_in(self, result):
        """The JSON in a result as the model got it. It raises if that was cut short."""
        return json.JSONDecoder().raw_decode(result, result.index("{"))[0]

    def add_settings(self, path, settings):
        (file := self.home / path).parent.mkdir(parents=True, exist_ok=True)
        earlier = json.loads(file.read_text()) if file.exists() else {}
        file.write_text(json.dumps(earlier | settings))

    def _environment(self, proxy):
        """Whatever it would fetch from elsewhere goes to the stand-in, and is refused there."""
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "npm_config_registry"), proxy)
        path = f"{self.packages / '.bin'}{os.pathsep}{os.defpath}"
        return proxies | {"NO_PROXY": "127.0.0.1", "HOME": str(self.home), "PATH": path}


class ClaudeCode(ChatClient):
    id, api, defers_tools = "claude-code", model.AnthropicMessages(), True

    def start(self, url):
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        self.add_settings(".claude.json", {"projects": trusted})
        self.add_settings(
            ".claude/settings.json", {"permissions": {"allow": [f"mcp__{self.server}"]}}
        )
        return [self.packages / "@anthropic-ai/claude-code-linux-x64/claude", "-p"], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def name(self, tool):
        return f"mcp__{self.server}__{tool}"

    def look_up(self, tools):
        return "ToolSearch", {"query": f"select:{','.join(map(self.name, tools))}"}


class GeminiCli(ChatClient):
    id, api = "gemini", model.GeminiContent()

    def start(self, url):
        file = self.home / ".gemini/settings.json"
        servers = json.loads(file.read_text())["mcpServers"]
        settings = {
            "mcpServers": {self.server: servers[self.server] | {"trust": True}},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.add_settings(file, settings)
        self.add_settings(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        command = [self.node.program("gemini"), "-m", "gemini-2.5-pro", "-p"]
        return command, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}

    def name(self, tool):
        return f"mcp_{self.server}_{tool}"

    def call(self, tool, given):
        return self.name(tool), given | {"wait_for_previous": True}


class Codex(ChatClient):
    id, api, defers_tools = "codex", model.OpenAiResponses(), True

    def start(self, url):
        settings = {
            "model_provider": "stand_in",
            "model_providers.stand_in.name": "Stand-in",
            "model_providers.stand_in.base_url": url,
            "model_providers.stand_in.wire_api": "responses",
            "analytics.enabled": False,
            "check_for_update_on_startup": False,
            f"mcp_servers.{self.server}.default_tools_approval_mode": "approve",
        }
        options = [f"--config={key}={json.dumps(value)}" for key, value in settings.items()]
        return [self.node.program("codex"), "exec", "--skip-git-repo-check", *options], {}

    def name(self, tool):
        return f"mcp__{self.server.replace('-', '_')}__{tool}"

    def call(self, tool, given):
        """Its model calls tools from JavaScript. This prints the most: both forms of the result."""
        return "exec", f"text(await tools.{self.name(tool)}({json.dumps(given)}))"

    def look_up(self, tools):
        found = f"ALL_TOOLS.filter(it => it.name.startsWith('{self.name('')}'))"
        return "exec", f'// @exec: {{"max_output_tokens": 20000}}\ntext({found})'

    def value_in(self, result):
        reply = super().value_in(result)
        assert json.loads(reply["content"][0]["text"]).items() <= reply["structuredContent"].items()
        return reply["structuredContent"]


class Opencode(ChatClient):
    id, api = "opencode", model.OpenAiChat()

    def start(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url},
            "models": {"model": {}},
        }
        settings = {"provider": {"stand-in": provider}, "model": "stand-in/model"}
        self.add_settings(".config/opencode/opencode.json", settings)
        switches = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        command = [self.packages / "opencode-linux-x64-baseline/bin/opencode", "run"]
        return command, {f"OPENCODE_DISABLE_{each}": "1" for each in switches}

    def name(self, tool):
        return f"{self.server}_{tool}"


EVERY_CLIENT = (ClaudeCode, GeminiCli, Codex, Opencode)
