"""What the `steptwo` fixture gives a test."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, cast

from steptwo._worker import Worker, dumps

_Tool = TypeVar("_Tool", bound=Callable[..., Any])
_TYPES = {"string": str, "integer": int}


class ToolError(Exception):
    """A tool failed because the scenario asks for that."""


class Probe(Protocol):
    """A harmless tool: a plain function with a name, a docstring and typed parameters."""

    __name__: str
    schema: dict[str, Any]

    def __call__(self, *args: Any, **arguments: Any) -> str: ...


class Run:
    """One scenario or cassette, played to one test."""

    def __init__(self, worker: Worker, begun: dict[str, Any]) -> None:
        self._ask = functools.partial(worker.ask, run=begun["run"])
        self._prompts: list[str] = begun["prompts"]
        self.name: str = begun["name"]
        """The scenario's name, or the cassette's path."""
        self.prompt: str = self._prompts[0]
        """The user's first prompt."""
        self.tools: list[Probe] = [self._probe(**declared) for declared in begun["probes"]]
        """Probe tools to give the loop. The marker then needs no `tools`."""

    @property
    def prompts(self) -> Iterator[str]:
        """Each of the user's prompts, to be sent in turn to one conversation."""
        for number, prompt in enumerate(self._prompts, 1):
            self._ask("prompt", number=number)
            yield prompt

    @property
    def transcript(self) -> list[dict[str, Any]]:
        """The exchanges so far, as in the control API."""
        return self._ask("transcript")["exchanges"] or []

    def value(self, name: str, text: object) -> None:
        """Names what differs from run to run, such as a port, for a cassette to follow. Call it before the loop."""
        self._ask("value", name=name, output=str(text))

    def wrap(self, tool: _Tool, name: str | None = None) -> _Tool:
        """Returns your own tool with its runs logged and judged. `name` is the model's name for it."""
        name, signature = name or tool.__name__, inspect.signature(tool)
        self._ask("watch", name=name)

        def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
            return self._call(name, dict(zip(signature.parameters, args, strict=False)) | kwargs)

        @functools.wraps(tool)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            call = begin(args, kwargs)
            if "number" in call:
                with self._logged(call):
                    call["output"] = tool(*args, **kwargs)
            return call["output"]

        @functools.wraps(tool)
        async def wrapped_async(*args: Any, **kwargs: Any) -> Any:
            call = begin(args, kwargs)
            if "number" in call:
                with self._logged(call):
                    call["output"] = await tool(*args, **kwargs)
            return call["output"]

        return cast(_Tool, wrapped_async if inspect.iscoroutinefunction(tool) else wrapped)

    def _call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        call = self._ask("call", name=name, arguments=arguments)
        if "error" in call:
            raise (TimeoutError if call["timeout"] else ToolError)(call["error"])
        return call

    @contextmanager
    def _logged(self, call: dict[str, Any]) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._ask("return", number=call["number"], error=str(error) or repr(error))
            raise
        output = call["output"]
        self._ask("return", number=call["number"], output=output if isinstance(output, str) else dumps(output))

    def _probe(self, name: str, description: str, schema: dict[str, Any]) -> Probe:
        types = {key: _TYPES[value["type"]] for key, value in schema["properties"].items()}

        def probe(*args: Any, **arguments: Any) -> Any:
            return self._call(name, dict(zip(types, args, strict=False)) | arguments)["output"]

        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [inspect.Parameter(key, kind, annotation=of) for key, of in types.items()]
        probe.__name__ = probe.__qualname__ = name
        probe.__doc__, probe.__annotations__ = description, {**types, "return": str}
        probe.__dict__.update(schema=schema, __signature__=inspect.Signature(parameters, return_annotation=str))
        return cast(Probe, probe)
