"""Compiled graphs, with a scripted model where one is needed."""

import json
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from batch_reader.tools import BatchReaderToolkit
from tests.support.factories import SCOPE

CONTEXT = {"user_id": SCOPE.user_id, "thread_id": SCOPE.thread_id}


def tool_graph(tools=None):
    graph = StateGraph(MessagesState)
    graph.add_node("tools", ToolNode(tools or BatchReaderToolkit().get_tools()))
    return graph.add_edge(START, "tools").compile()


def asking(*calls):
    tool_calls = [
        {"name": name, "args": args, "id": f"call-{n}"} for n, (name, args) in enumerate(calls)
    ]
    return {"messages": [AIMessage("", tool_calls=tool_calls)]}


def responses(state):
    return [message.content for message in state["messages"] if isinstance(message, ToolMessage)]


def respond(graph, name, args, context=CONTEXT, **configurable):
    state = graph.invoke(asking((name, args)), {"configurable": configurable}, context=context)
    return responses(state)[0]


class ScriptedModel(BaseChatModel):
    """Its script is a generator that yields calls, is sent their answers, and returns its own."""

    script: Any

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        last = messages[-1]
        try:
            name, args = self.script.send(
                json.loads(last.content) if isinstance(last, ToolMessage) else None
            )
            call = {"name": name, "args": args, "id": f"call-{len(messages)}"}
            reply = AIMessage("", tool_calls=[call])
        except StopIteration as end:
            reply = AIMessage(json.dumps(end.value))
        return ChatResult(generations=[ChatGeneration(message=reply)])


QUESTION = {"messages": [{"role": "user", "content": "Go on."}]}


def agent(script):
    toolkit = BatchReaderToolkit()
    model = ScriptedModel(script=script)
    return create_agent(model, toolkit.get_tools(), system_prompt=toolkit.guidance)


def conclusion(state):
    return json.loads(state["messages"][-1].content)
