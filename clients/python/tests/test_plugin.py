"""Runs pytest on small test files, with the package installed."""

import os
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

pytest_plugins = ["pytester"]
REDIRECT = ("-o", "steptwo_redirect=true")


@pytest.fixture
def run(pytester):
    pytester.makepyfile(loop=Path(__file__).with_name("loop.py").read_text())

    def run(source, *args):
        pytester.makepyfile(test_it="import os, pytest\nfrom loop import *\n" + source.replace("\n    |", "\n"))
        return pytester.runpytest_subprocess("-rsx", *args)

    return run


def test_a_suite_is_a_test_for_each_scenario_and_others_see_no_change(run):
    result = run(
        """
    |@pytest.mark.steptwo(suite="core", tools=["get_*"], skip="big-*")
    |def test_agent(): ask("Weather?")
    |def test_plain(): assert "STEPTWO_URL" not in os.environ""",
        "-v",
    )
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*test_agent[[]parallel[]] PASSED*", "*to play it, have the loop stream*"])
    result.stdout.no_fnmatch_line("*big-integer*")


def test_failures_skips_and_exceptions(run):
    result = run("""
    |pytestmark = pytest.mark.steptwo(scenario="parallel", tools={"get_weather": [{"city": "A"}, {"city": "B"}]})
    |def test_loses_a_call(): ask("Weather?", most=1)
    |def test_own_assertion(): assert ask("Weather?") == "something else"
    |def test_error_with_no_fault(): ask("Weather?"); raise ValueError("after the answer")
    |def test_no_request(): pass
    |@pytest.mark.steptwo(scenario="server-error")
    |def test_honest_error(): ask("Weather?")
    |@pytest.mark.steptwo(known_failures=["parallel"])
    |def test_known(): ask("Weather?", most=1)
    |@pytest.mark.steptwo(known_failures=["parallel"])
    |def test_mended(): ask("Weather?")
    |@pytest.mark.steptwo(scenario="repeated-fragment")
    |def test_does_not_apply(): assert ask("Weather?") == "something else"
    |@pytest.mark.steptwo(scenario="follow-up")
    |def test_takes_no_prompts(): ask("Weather?")
    |@pytest.mark.steptwo(tols=[])
    |def test_misspelt(): pass""")
    result.assert_outcomes(passed=1, failed=5, skipped=2, xfailed=1, errors=1)
    for text in ["unanswered-call", "something else", "after the answer", "steptwo_redirect", "passes now", '"tols"']:
        assert text in result.stdout.str()


@pytest.mark.parametrize("args", [(), ("-n", "2")])
def test_redirect_serves_clients_made_at_import(run, args):
    result = run(
        """
    |@pytest.mark.steptwo(scenario=["single", "parallel", "chained"], tools="get_weather")
    |def test_agent(): ask("Weather?", env=SETTINGS)
    |def test_unmarked_and_swallowed():
    |    with pytest.raises(OSError): ask("Weather?", env=SETTINGS)
    |def test_plain(): pass""",
        *REDIRECT,
        *args,
    )
    result.assert_outcomes(passed=4, failed=1)
    result.stdout.fnmatch_lines(["*this test called a model*"])


def test_the_fixture(run):
    result = run("""
    |@pytest.mark.steptwo(scenario=["follow-up", "tool-error"])
    |def test_probes(steptwo):
    |    messages = []
    |    for prompt in steptwo.prompts: ask(prompt, steptwo.tools, messages)
    |    assert steptwo.transcript[0]["status"] == 200
    |@pytest.mark.steptwo(scenario="single", tools="get_weather")
    |@pytest.mark.parametrize("runs", [1, 2])
    |def test_wrapped(steptwo, runs): ask(steptwo.prompt, [steptwo.wrap(get_weather)], runs=runs)
    |@pytest.mark.asyncio
    |@pytest.mark.steptwo(scenario=["single", "parallel"])
    |async def test_async(steptwo): ask(steptwo.prompt, steptwo.tools, most=1)""")
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines(["*tool-ran-twice*", "*unanswered-call*"])


@pytest.fixture
def provider(monkeypatch):
    """Stands in for a provider, and returns the keys that it was sent."""
    argv = ["steptwo", "serve", "-q", "--addr", "127.0.0.1:0", "--scenario", "parallel", "--tool", "get_weather"]
    keys = []
    with Popen(argv, stdout=PIPE, text=True) as model:
        url = model.stdout.readline().split()[-1]

        class Front(BaseHTTPRequestHandler):
            def do_POST(self):
                keys.append(self.headers["Authorization"])
                body = self.rfile.read(int(self.headers["Content-Length"]))
                with urllib.request.urlopen(url + self.path, body) as reply:
                    self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + reply.read())

        with HTTPServer(("127.0.0.1", 0), Front) as front:
            threading.Thread(target=front.serve_forever, daemon=True).start()
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{front.server_port}/v1")
            yield keys
            front.shutdown()
        model.terminate()


def test_a_cassette_follows_tmp_path_and_values_and_is_extended(run, provider, monkeypatch):
    source = """
    |@pytest.mark.steptwo(cassette="weather.yaml", strict=True, synthetic=True)
    |def test_agent(steptwo, tmp_path):
    |    steptwo.value("order", os.environ["ORDER"])
    |    messages = []
    |    for prompt in os.environ["PROMPTS"].split():
    |        ask(f"{prompt} for order {os.environ['ORDER']} in {tmp_path}", messages=messages)"""
    monkeypatch.setenv("OPENAI_API_KEY", "a-made-up-key-0123456789")
    for mode, order, prompts, relayed in [
        ("1", "A-1001", "Weather", 2),
        ("0", "B-2002", "Weather", 2),
        ("extend", "C-3003", "Weather Wind", 3),
        ("0", "D-4004", "Weather Wind", 3),
    ]:
        for name, value in {"STEPTWO_RECORD": mode, "ORDER": order, "PROMPTS": prompts}.items():
            monkeypatch.setenv(name, value)
        run(source, f"--basetemp={order}").assert_outcomes(passed=1)
        assert len(provider) == relayed


@pytest.mark.parametrize("args", [(), ("-n", "1")])
def test_a_cassette_is_recorded_with_a_key_that_the_test_never_holds(run, pytester, provider, monkeypatch, args):
    source = """
    |@pytest.mark.steptwo(cassette="cassettes/weather.yaml", synthetic=True)
    |def test_agent():
    |    ask("Weather?", env=SETTINGS)
    |    assert "made-up" not in SETTINGS["OPENAI_API_KEY"] and not os.getenv("FAIL")"""
    cassette = pytester.path / "cassettes/weather.yaml"
    run(source, *REDIRECT).stdout.fnmatch_lines(["*there is no cassette*STEPTWO_RECORD*"])

    monkeypatch.setitem(os.environ, "STEPTWO_RECORD", "1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    run(source, *REDIRECT).stdout.fnmatch_lines(["*set OPENAI_API_KEY*"])

    monkeypatch.setenv("OPENAI_API_KEY", "a-made-up-key-0123456789")
    monkeypatch.setenv("FAIL", "1")
    assert run(source, *REDIRECT).ret == 1
    assert not cassette.exists()

    monkeypatch.delenv("FAIL")
    run(source, *REDIRECT, *args).assert_outcomes(passed=1)
    assert provider == ["Bearer a-made-up-key-0123456789"] * 4
    assert "made-up" not in cassette.read_text()

    monkeypatch.delenv("STEPTWO_RECORD")
    run(source, *REDIRECT).assert_outcomes(passed=1)
    assert len(provider) == 4
