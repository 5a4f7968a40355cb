"""What a client may send with a question or a search."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from autohop.config import OPTIONS, Option
from autohop.defaults import SearchMode
from autohop.server.access import Filters, Text


class Narrowing(Filters):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    search: SearchMode | None = Field(None, description="The default is the server's.")


class Query(Narrowing):
    query: Text = Field(examples=["lift maintenance"])
    top_k: int = Field(5, ge=1, le=1000)


class Exchange(BaseModel):
    question: str
    answer: str


def _field(option: Option) -> Any:
    bounds: dict[str, Any] = {
        "ge" if option.min or option.max else "gt": option.min,
        "le": option.per_request,
    }
    bounds = {} if option.kind is bool else bounds
    return option.kind | None, Field(None, description=option.help, **bounds)


PER_REQUEST = {name: _field(each) for name, each in OPTIONS.items() if each.per_request}
_Choices: Any = create_model("Choices", __base__=Narrowing, **PER_REQUEST)


class AskRequest(_Choices):
    """A question and its options. Any that is left out has the value that the server began with."""

    question: Text = Field(examples=["Who insures the firm that maintains our lifts?"])
    history: list[Exchange] = Field([], description="What a follow-up follows, oldest first.")
    stream: bool = Field(False, description="Send each step as a server-sent event.")
