"""LangChain's create_agent."""

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

model = ChatOpenAI(model="gpt-4o", max_retries=0)


@pytest.mark.steptwo(
    suite=["core", "faults"],
    known_failures=["cut-arguments", "cut-twice", "invalid-arguments", "illegal-tool-name", "refusal"],
)
def test_agent(steptwo):
    create_agent(model, steptwo.tools).invoke({"messages": [steptwo.prompt]}, {"recursion_limit": 40})
