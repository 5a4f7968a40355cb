"""Flags that several commands share. A command takes a group of them as one argument."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, cast, get_args

from typer import Option

from autohop.config import OPTIONS, Config, complete

RetrieverName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Search with something else: your own function as module:object, the address of "
        "a Search-R1 server's /retrieve, or an OpenSearch index.",
    ),
]
Ray = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Spread the work over the Ray cluster at this address."),
]
Include = Annotated[
    list[str] | None,
    Option(
        metavar="GLOB",
        help="Index only the files that match, such as '*.pdf'. Later runs remember this.",
    ),
]
Exclude = Annotated[
    list[str] | None,
    Option(
        metavar="GLOB",
        help="Leave out the files that match, such as 'drafts/'. Later runs remember this.",
    ),
]
Source = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Search only the files that match, such as '*.pdf'."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Seed = Annotated[
    int, Option(help="The seed for random choices. The same seed gives the same result.")
]

_LEFT_TO_THE_MODEL = {
    "top_k": "8 for the built-in model, and 3 to 8 for a chat model",
    "max_searches": "6, or up to 20 for a chat model",
}


class Flags:
    """Annotates a `Config` with the options that are flags, by default all, and new defaults.

    An option whose new default is None is left out unless it is given, for the model to decide.
    """

    def __init__(self, *names: str, without: str = "", **defaults: object) -> None:
        self._names = [name for name in names or OPTIONS if name != without]
        self._defaults = defaults

    def parameters(self) -> Iterator[Parameter]:
        for name in self._names:
            own = OPTIONS[name]
            kind = Path if own.is_file else own.kind
            spellings = (f"--{name.replace('_', '-')}", own.short) if own.short else ()
            flag = Option(*spellings, help=own.help, metavar=own.metavar, min=own.min, max=own.max)
            if (default := self._defaults.get(name, own.default)) is None and own.default:
                flag.show_default = _LEFT_TO_THE_MODEL[name]
            yield Parameter(
                name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
            )

    def __call__(self, **values: Any) -> Config:
        for name in (name for name, path in values.items() if path and OPTIONS[name].is_file):
            from autohop.documents.files import read_text

            values[name] = read_text(values[name])
        config = complete(cast(Config, values))
        unset = {name for name in self._defaults if values[name] is None}
        return cast(Config, {name: each for name, each in config.items() if name not in unset})


Asking = Annotated[Config, Flags(top_k=None, max_searches=None)]


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer has to see it, with each group's flags in place of the group."""
    own = signature(command).parameters
    groups: dict[str, tuple[Any, list[Parameter]]] = {}
    for name, outer in own.items():
        group = (get_args(outer.annotation) or [outer.annotation])[-1]
        if isinstance(group, Flags):
            groups[name] = group, list(group.parameters())
        elif isinstance(group, type) and is_dataclass(group):
            groups[name] = group, list(signature(group).parameters.values())

    @wraps(command)
    def accumulator(**flags: Any) -> None:
        for name, (make, inner) in groups.items():
            flags[name] = make(**{each.name: flags.pop(each.name) for each in inner})
        command(**flags)

    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, outer in own.items()
        for each in (groups[name][1] if name in groups else [outer])
    ]
    vars(accumulator)["__signature__"] = signature(command).replace(parameters=flat)
    accumulator.__annotations__ = {each.name: each.annotation for each in flat}
    return accumulator
