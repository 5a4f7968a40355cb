"""A scripted model in version 2 of plan-read. Each reply comes with the chance of its opening."""

from autohop.models.manifest import Manifest
from autohop.models.model import Reply, Token
from support.scripted import Scripted

ONE_HOP = ("Search:", 0.01)
ABSENT = ("Answer:", 0.01)
SURE = (ONE_HOP, ("Answer: Jølsen Elevator (2)", 0.99))
UNSURE = (ONE_HOP, *[("Answer: Jølsen Elevator (2)", 0.6)] * 2)
NOTHING = (ONE_HOP, ABSENT)
EVERY_CALL = ("check", "choose", "plan", "query", "read", "rewrite")


class Judging(Scripted):
    """A reply may also have a third part: the chance of a rival token in its first one's place.

    One that is a dict has the texts that a beam search finds, or the one text, with their chances.
    """

    def __init__(self, *replies, calibration=None, calls=EVERY_CALL):
        super().__init__(*replies, dialect="plan-read")
        self.manifest = Manifest("", "plan-read", 2, {}, calibration=calibration, calls=calls)

    def stream(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        assert request.beams == 1 or isinstance(reply, dict)
        if isinstance(reply, dict):
            (text, chance), *_ = choices = tuple(reply.items())
            return Reply(text, 10, 2, chance, choices=choices)
        text, chance, *rivalry = reply if isinstance(reply, tuple) else (reply, 1)
        yield text
        tokens = tuple(Token(text, 1, each) for each in rivalry)
        return Reply(text, 10, 2, 1, tokens=tokens, prefix_probability=chance)
