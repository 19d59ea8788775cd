import pytest
from loop import ask

pytestmark = pytest.mark.steptwo(scenario="parallel", tools=["get_weather"])


def test_correct():
    ask("Weather in Paris and Tokyo?")


def test_broken():
    ask("Weather in Paris and Tokyo?", most=1)
