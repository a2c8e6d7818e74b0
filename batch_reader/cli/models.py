"""The chat model that `--model` or BATCH_READER_MODEL names."""

import re
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from batch_reader import environment
from batch_reader.cli.extras import require_extra
from batch_reader.conf import get_settings

_FORM = "PROVIDER:NAME, such as openai:gpt-4.1-mini"
_KEY_VARIABLE = re.compile(r"\b[A-Z_]+_API_KEY\b")


def named_model(option: str | None) -> str:
    return (option or "").strip() or environment.variable("MODEL")


def chat_model(name: str) -> Any:
    if not name:
        raise ImproperlyConfigured(
            f"ask needs a model. Give --model or BATCH_READER_MODEL as {_FORM}."
        )
    require_extra("ask")
    from langchain.chat_models import init_chat_model

    provider = name.partition(":")[0]
    cap = "num_predict" if provider == "ollama" else "max_tokens"
    options: dict[str, Any] = {cap: get_settings().ASK_OUTPUT_TOKENS}
    try:
        return init_chat_model(name, **options)
    except ImportError as error:
        raise ImproperlyConfigured(str(error)) from None
    except Exception as error:  # Its own words may quote a key.
        raise ImproperlyConfigured(_why_not(name, error)) from None


def _why_not(name: str, error: Exception) -> str:
    if variable := _KEY_VARIABLE.search(str(error)):
        return f"The model {name} needs its key in {variable[0]}. For a local server, any will do."
    if "provider" in str(error):
        return f"No provider is known for the model {name}. Write it as {_FORM}."
    return f"The model {name} cannot be set up: {type(error).__name__}."
