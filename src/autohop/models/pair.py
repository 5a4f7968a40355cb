"""Two models as one: a quick one for most calls, and a larger one for the hard ones."""

from collections.abc import Generator

from autohop.models.model import Model, Reply, Request


class Pair:
    """The two have to count tokens alike, as the sizes of one family do."""

    def __init__(self, quick: Model, large: Model) -> None:
        self._quick, self._large = quick, large
        self.dialect = quick.dialect
        self.context_size = min(quick.context_size, large.context_size)

    def count_tokens(self, text: str) -> int:
        return self._quick.count_tokens(text)

    def stream(self, request: Request) -> Generator[str, None, Reply]:
        return (self._large if request.hard else self._quick).stream(request)
