"""The pytest plugin. It starts nothing until a test has the marker, or steptwo_redirect is set."""

import contextlib
import traceback
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from steptwo._run import Run
from steptwo._worker import Refused, Worker, set_env

_PARAMETER = "_steptwo_scenario"
_WORKER = pytest.StashKey[Worker]()
_UNREDIRECTED = pytest.StashKey[dict[str, str | None]]()
_RUN = pytest.StashKey[Run]()

_UNMARKED = "steptwo: this test called a model, and steptwo_redirect is on. Give it @pytest.mark.steptwo."
_UNREACHED = "If the client is made at import, set `steptwo_redirect = true` in pytest's configuration."


def _worker(config: pytest.Config) -> Worker:
    if _WORKER not in config.stash:
        config.stash[_WORKER] = Worker()
        config.add_cleanup(config.stash[_WORKER].close)
    return config.stash[_WORKER]


def _plan(node: pytest.Item) -> dict[str, Any] | None:
    """Gathers a test's markers, of which the closest has the last word."""
    marks = list(node.iter_markers("steptwo"))
    if any(mark.args for mark in marks):
        raise Refused('steptwo: the marker takes only keywords, as in steptwo(scenario="parallel")')
    options = {key: value for mark in reversed(marks) for key, value in mark.kwargs.items()}
    return {"dir": node.path.parent, "options": options} if marks else None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("steptwo_redirect", "point SDKs at steptwo before test modules are imported", type="bool")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.getini("steptwo_redirect"):
        early_config.stash[_UNREDIRECTED] = _worker(early_config).redirect()


def pytest_unconfigure(config: pytest.Config) -> None:
    set_env(config.stash.get(_UNREDIRECTED, {}))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config) -> None:
    # Each of xdist's workers starts its own, which needs the user's keys to record.
    set_env(config.stash.get(_UNREDIRECTED, {}))


def pytest_configure(config: pytest.Config) -> None:
    usage = "steptwo(suite=, scenario=, cassette=, tools=): run the test once for each scenario"
    config.addinivalue_line("markers", usage)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    try:
        plan = _plan(metafunc.definition)
        names = _worker(metafunc.config).ask("plan", **plan)["names"] if plan else []
    except Refused:
        return  # The test reports it, and the module's others still run.
    if len(names) > 1:
        metafunc.fixturenames.append(_PARAMETER)
        metafunc.parametrize(_PARAMETER, names)


@pytest.fixture
def steptwo(request: pytest.FixtureRequest) -> Run:
    """The prompts, probe tools and transcript of a test that has the steptwo marker."""
    if _RUN not in request.node.stash:
        pytest.fail("steptwo: the fixture needs @pytest.mark.steptwo on the test", pytrace=False)
    run: Run = request.node.stash[_RUN]
    return run


def _finish(item: pytest.Item, **ending: object) -> dict[str, Any]:
    run = item.stash[_RUN]
    del item.stash[_RUN]
    return run._ask("finish", python=True, **ending)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    if item.get_closest_marker("steptwo") is None:
        return (yield)
    earlier = _worker(item.config).redirect()
    try:
        return (yield)
    finally:
        if _RUN in item.stash:
            _finish(item, failed=True)
        set_env(earlier)


# This runs after skip marks are honoured, and before fixtures are set up.
def pytest_runtest_setup(item: pytest.Item) -> None:
    refusal = None
    try:
        if plan := _plan(item):
            name = item.callspec.params.get(_PARAMETER, "") if hasattr(item, "callspec") else ""
            begun = _worker(item.config).ask("begin", name=name, **plan)
            item.stash[_RUN] = Run(_worker(item.config), begun)
            if begun["moot"]:
                _skip(_finish(item)["text"])
    except Refused as error:
        refusal = str(error)
    if refusal:
        pytest.fail(refusal, pytrace=False)


def _skip(reason: str) -> None:
    raise pytest.skip.Exception(reason, _use_item_location=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    if _RUN not in item.stash:
        return (yield from _unmarked(item))
    if folder := getattr(item, "funcargs", {}).get("tmp_path"):
        with contextlib.suppress(Refused):  # A fixture has called the model already.
            item.stash[_RUN].value("tmp_path", folder)
    raised = None
    try:
        yield
    except (Exception, pytest.fail.Exception) as error:
        raised = error
    # A failed assertion is the test's own. Any other exception is how the loop ended.
    own = isinstance(raised, (AssertionError, pytest.fail.Exception))
    verdict = _finish(item, failed=own, error=repr(raised) if raised and not own else "")
    text = verdict["text"]
    if verdict["outcome"] == "skip":
        _skip(text)
    if verdict["outcome"] == "known":
        pytest.xfail(text)
    if verdict["outcome"] == "fail":
        if not verdict["reached"] and _UNREDIRECTED not in item.config.stash:
            text += "\n" + _UNREACHED
        if raised:
            item.add_report_section("call", "exception", "".join(traceback.format_exception(raised, limit=-8)))
        pytest.fail(text, pytrace=False)
    item.add_report_section("call", "steptwo", text)
    # Only a scenario's fault excuses an exception.
    if raised and not verdict["excused"]:
        raise raised


def _unmarked(item: pytest.Item) -> Iterator[None]:
    if _UNREDIRECTED not in item.config.stash:
        return (yield)
    worker = _worker(item.config)
    worker.ask("strays")
    try:
        yield
    finally:
        if worker.ask("strays")["strays"]:
            pytest.fail(_UNMARKED, pytrace=False)
