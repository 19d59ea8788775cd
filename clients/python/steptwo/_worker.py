"""The pipe to `steptwo worker`, which plays and judges."""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any


class Refused(Exception):
    """steptwo could not do what was asked."""


def binary() -> str:
    name = "steptwo.exe" if sys.platform == "win32" else "steptwo"
    return os.environ.get("STEPTWO_BINARY") or str(Path(__file__).parent / "bin" / name)


def _plain(value: Any) -> Any:
    """Turns what a framework made of a tool's arguments back into JSON's types."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    return getattr(value, "value", None) or str(value)


def dumps(value: object) -> str:
    return json.dumps(value, default=_plain)


class Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        with tempfile.TemporaryDirectory(prefix="steptwo-") as folder:
            file = Path(folder, "env.json")
            self._process = subprocess.Popen([binary(), "worker", file], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.ask("strays")  # The file is written before the first reply.
            self._env: dict[str, str | None] = json.loads(file.read_bytes())

    def ask(self, do: str, **fields: object) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            self._process.stdin.write(dumps({"do": do, **fields}).encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        reply: dict[str, Any] = json.loads(line or '{"refused": "steptwo: the worker has exited"}')
        if "refused" in reply:
            raise Refused(reply["refused"])
        return reply

    def redirect(self) -> dict[str, str | None]:
        """Points SDKs at the worker, and returns what to give set_env to undo that."""
        return set_env(self._env)

    def close(self) -> None:
        # Closing the pipe would not do, since a process that a test forked may hold it too.
        self._process.communicate(b'{"do": "exit"}\n')


def set_env(values: dict[str, str | None]) -> dict[str, str | None]:
    earlier = {name: os.environ.get(name) for name in values}
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return earlier
