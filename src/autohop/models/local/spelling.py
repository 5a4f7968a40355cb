"""Carry names through a vocabulary that lacks some of their letters.

T5 has no `Ł` or `ø`. It reads "Jolsen" for "Jølsen", and what it writes is mapped back.
"""

import re
from functools import cache

from anyascii import anyascii
from tokenizers import Tokenizer

_LOOKALIKES = str.maketrans("{}<\\^~`", "()(/*-'")
_PIECE = re.compile(r"\w+|\S")


class Speller:
    def __init__(self, tokenizer: Tokenizer) -> None:
        @cache
        def fold(character: str) -> str:
            encoding = tokenizer.encode(character, add_special_tokens=False)
            if character.isspace():
                return " "
            if tokenizer.token_to_id("<unk>") in encoding.ids:
                return anyascii(character).translate(_LOOKALIKES)
            return str(tokenizer.decode(encoding.ids)).strip()

        self._fold = fold

    def fold(self, text: str) -> str:
        """`text` in characters that the vocabulary has."""
        return "".join(map(self._fold, text))

    def restore(self, written: str, source: str) -> str:
        """`written`, with each stretch that was copied from `source` spelt as it is there."""
        folded = self.fold(source)
        if folded == source:
            return written
        origins = [i for i, character in enumerate(source) for _ in self._fold(character)]
        origins.append(len(source))
        pieces = [match.span() for match in _PIECE.finditer(written)]
        restored, done = "", 0
        for first, (start, _) in enumerate(pieces):
            if start < done:
                continue
            longest = None
            for _, end in pieces[first:]:
                if not (match := _find_whole(written[start:end], folded)):
                    break
                longest = match
            if longest and re.search(r"\w", longest[0]):
                restored += written[done:start]
                restored += source[origins[longest.start()] : origins[longest.end()]] or longest[0]
                done = start + len(longest[0])
        return restored + written[done:]


def _find_whole(phrase: str, text: str) -> re.Match[str] | None:
    before = r"\b" if phrase[0].isalnum() else ""
    after = r"\b" if phrase[-1].isalnum() else ""
    return re.search(before + re.escape(phrase) + after, text)
