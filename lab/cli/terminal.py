"""Standard output and error, which show control characters as text so that no file can drive a terminal."""

import io
import re
import sys
from typing import IO, Any

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but the tab and the line feed


class Escaping(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, stream: IO[str]) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        self.stream.write(CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text))
        return len(text)

    def flush(self) -> None:
        self.stream.flush()

    def close(self) -> None:
        """The wrapped stream stays open."""

    def fileno(self) -> int:
        return self.stream.fileno()


def unescaped(stream: Any) -> Any:
    """The stream beneath, for the lab's own control codes, such as a progress bar's."""
    return stream.stream if isinstance(stream, Escaping) else stream


def protect() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # or a Windows pipe has no ≥
    sys.stdout, sys.stderr = (each and Escaping(unescaped(each)) for each in (sys.stdout, sys.stderr))
