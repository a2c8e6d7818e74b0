import pytest
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from batch_reader.tools import BatchReaderToolkit
from tests.support.factories import SCOPE

TOOLS = BatchReaderToolkit(scope=SCOPE).get_tools()


class EachTool:
    @pytest.fixture(autouse=True, params=TOOLS, ids=lambda tool: tool.name)
    def _chosen(self, request, sqlite_host):
        self.chosen = request.param
        self.example = {"batch_id": sqlite_host.add_batch({"result": "x"}), "text": "x", "limit": 5}

    @property
    def tool_constructor(self):
        return self.chosen

    @property
    def tool_invoke_params_example(self):
        return {name: value for name, value in self.example.items() if name in self.chosen.args}


class TestUnit(EachTool, ToolsUnitTests):
    pass


class TestIntegration(EachTool, ToolsIntegrationTests):
    pass
