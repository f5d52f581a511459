"""Reading a hook's input quickly."""

import os

from handover.host.quick_json import parse

LIMIT = 16 * 1024 * 1024
_OTHER_NAMES = {"session_id": "sessionId", "transcript_path": "transcriptPath", "agent_id": "agentId"}


class Payload:
    """A client's JSON, of which any field may be missing or of another type."""

    def __init__(self, fields: object) -> None:
        self.fields: dict[str, object] = fields if isinstance(fields, dict) else {}
        if self.text("prompt").startswith("[[PLAN]] "):  # Copilot CLI's own words in plan mode.
            self.fields["prompt"] = self.text("prompt").split("\n\nMy request: ", 1)[-1]

    @classmethod
    def read(cls) -> "Payload":
        """Read standard input to its end. Input that is too large or no JSON raises ValueError."""
        chunks, size = [], 0
        while chunk := os.read(0, 1 << 20):
            size += len(chunk)
            if size <= LIMIT:
                chunks.append(chunk)
        if size > LIMIT:
            raise ValueError(f"the payload is over {LIMIT >> 20} MiB")
        text = b"".join(chunks).decode("utf-8", "replace").lstrip("\ufeff \t\r\n")
        return cls(parse(text) if text else None)

    @property
    def is_for_another_client(self) -> bool:
        """Cursor and Copilot CLI also run Claude Code's hooks. Copilot CLI names the event to those alone."""
        is_copilots = "COPILOT_PROJECT_DIR" in os.environ and "hook_event_name" in self.fields
        return is_copilots or "cursor_version" in self.fields

    def text(self, name: str) -> str:
        value = self.fields.get(name, self.fields.get(_OTHER_NAMES.get(name, name)))
        return value if isinstance(value, str) else ""

    @property
    def source(self) -> str:
        """How a session began, by our name for it."""
        return "startup" if self.text("source") == "new" else self.text("source")

    @property
    def window(self) -> int:
        size = Payload(self.fields.get("context_window")).fields.get("context_window_size")
        return size if isinstance(size, int) and 0 < size < 1 << 40 else 0
