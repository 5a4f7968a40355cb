"""The part of a chat model's output that is meant for us."""

import re
from collections.abc import Sequence

from autohop.text import Deltas, clean

_TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")


class VisibleText:
    """Collects a stream, leaving out inline thinking and all from a stop sequence on."""

    def __init__(self, stop: Sequence[str], thinking: bool = False) -> None:
        self._stop, self._keeps_thinking = stop, thinking
        self._deltas = Deltas()
        self.raw = ""
        self.text = ""
        self.stopped = False

    def add(self, piece: str) -> str:
        """Take in a piece, and give the text that is now safe to show."""
        self.raw += clean(piece)
        text = self.raw
        if not self._keeps_thinking:
            # Some templates open the thinking themselves, so a closing tag may come alone.
            text = re.split(r"<think(?:ing)?>", re.split(r"</think(?:ing)?>", text)[-1])[0]
        cuts = [text.index(stop) for stop in self._stop if stop in text]
        self.text, self.stopped = text[: min(cuts, default=None)].lstrip(), bool(cuts)
        begun = (m[:n] for m in (*_TAGS, *self._stop) for n in range(1, len(m)))
        held = max((len(start) for start in begun if self.text.endswith(start)), default=0)
        return self._deltas(self.text[: len(self.text) - held])

    def rest(self) -> str:
        """What was held back in case it began a tag or a stop sequence."""
        return self._deltas(self.text)
