"""One module for each coding-agent client."""

from feedback_hooks.agents.clients import claude, codex, copilot, cursor, gemini

CLIENTS = {
    client.name: client for client in (claude.CLIENT, codex.CLIENT, gemini.CLIENT, copilot.CLIENT, cursor.CLIENT)
}
