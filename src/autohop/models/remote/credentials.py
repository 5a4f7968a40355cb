"""Mask the keys, tokens and passwords in a text before it goes to a server.

The text may be a passage cut from anywhere in a file, with its line breaks turned into spaces or
written as `\\n`. So a key is known by any piece of it, and no rule relies on lines.
"""

import re
import string
from collections.abc import Iterator, Sequence
from functools import lru_cache

from autohop.text import Span

MASK = "••••••"
"""It has no words, so a sentence that repeats it can still be checked against its passage."""

_BREAK = r"(?:\s|\\{1,4}[rn]|[\"'+,>#*])"
"""What lies between a key's lines in a file, a JSON string, source code or a quoted e-mail."""
_ARMOUR = r"-{3,5} ?%s [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{3,5}"
_BEGIN, _END = _ARMOUR % "BEGIN", _ARMOUR % "END"
_PRIVATE_KEY = re.compile(rf"{_BEGIN}(?P<body>(?:(?!-----).){{1,8000}}?){_END}", re.DOTALL)
_BASE64 = re.compile(
    r"https?://[^\s\\]+|\\{1,4}[rn]|(?P<run>(?:[A-Za-z0-9+/]|\\{1,4}/)+(?:=+(?![\w+/]))?|=[\w+/]{4}\b)"
)
_BESIDE = re.compile(rf"{_BREAK}*")
_EDGE_BEFORE = re.compile(rf"{_BEGIN}{_BREAK}*\Z")
_EDGE_AFTER = re.compile(rf"{_BREAK}*{_END}")
_DIGEST = re.compile(r"(?:sha|md|blake)[\w-]{1,6}[-:=]\W{0,3}\Z", re.IGNORECASE)
_KEY_LINE = 60
"""PEM, OpenSSH and PGP write a key in lines of 64 to 76 characters."""
_AWS_SECRET = 40
_SHORTEST = 4

_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\n))(?=[\w.~:/-]{16})(?:
        (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b                      # AWS
      | eyJ[\w-]{8,}\.[\w.-]*[\w-] | eyJ[\w-]{40,}                  # JSON Web Tokens
      | (?: [sr]k[-_] | gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt|ptt|sa|c)[-_] | xox[a-z][-.]
          | xapp- | AIza | ya29\. | GOCSPX- | 1//0 | SG\. | hf_ | gsk_ | xai- | pplx- | r8_
          | nvapi- | npm_ | pypi- | dckr_pat_ | do[opr]_v1_ | dapi | shp(?:at|ca|pa|ss)_
          | sq0(?:atp|csp)- | whsec_ | hv[sb]\. | lin_api_ | ntn_ | secret_ | ATATT | PMAK-
          | sntry[su]_ | sbp_ | sb_secret_ | tskey- | xkeysib- | pcsk_ | lsv2_ | AGE-SECRET-KEY-
        )(?![a-z]+-[a-z]+-)(?=[\w.-]{0,100}?[A-Za-z0-9]{9})(?=[\w.-]{0,100}?[A-Z0-9])
        [\w.=-]{15,}[\w=-]
      | (?:bot)?\d{8,10}:AA[\w-]{30,}                               # Telegram
      | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}                     # Discord
      | [\w.~-]{3}\dQ~[\w.~-]{31,34}                                # Microsoft Entra
      | key-[0-9a-f]{32} | [0-9a-f]{32}-us\d+ | SK[0-9a-f]{32}      # Mailgun, Mailchimp, Twilio
    )""",
    re.VERBOSE,
)
_BY_PLACE = re.compile(
    r"""://[^\s/:@]*:(?!\d+[/?\#])([^\s"<>]{1,200})@(?=[\w\[])      # A URL's password
      | \b(?:Bearer\ |Authorization\W{0,2}[:=]\W{0,3}(?:[A-Za-z-]+\ )?)
        (?=[\w.~+/-]{0,99}(?-i:[a-z][A-Z\d]))([\w.~+/=-]{11,}[\w=])
      | [?&;](?:sig|x-(?:amz|goog)-signature|key)=([\w%+/=-]{20,})  # A signed link
      | (?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})
      | \bcurl\ [^|;\n]{0,200}?(?<=\ )(?:-u|--user)\ ?["']?[^\s:]+:([^\s"']+)
      | \b(?:mysql\w*|mariadb|sshpass)\ (?:[^|;\n]{0,200}?\ )?(?-i:-p)\ ?([^\s-]\S*)
      | \b(?:identified\ by|(?:with|encrypted|login)\ password)\ '([^']+)'
      | \bmachine\ \S+\s+login\ \S+\s+password\ (\S+)               # .netrc
      | \b(?-i:[dpqk]|d[pq]|qi)"?:\ ?"?(?=[\w-]{0,40}(?-i:[g-zG-Z]))([\w-]{43,})  # JSON Web Keys
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"""(?P<name>
          (?P<password> pass(?:word|wd|phrase|code|wort) | (?<![a-z])(?:pwd|psk) | (?<=_)pass
            | kennwort | wachtwoord | mot\ de\ passe | contraseña | senha | пароль | 密码
            | パスワード )
        | (?:api|access|secret|private|account|shared|master|signing|encryption|subscription|app)
          [ _.-]?key(?:[_-](?:base|data))?
        | secret | token | (?<![a-z])(?:auth|pass) | (?-i:_KEY)
        )
        (?P<sign>
          [\\"'*`;]{0,3}\s{1,20}value[\\"']{0,2}\ ?[:=]             # A name, and then its value
        | [\\"'*`\]]{0,3}\ {0,20}(?:=>|:=|=(?!=)|[:：])(?:\*\*(?=\s))?
        | ["'],(?=\ ?["'][^"'\n]*["']\ ?\))                         # define("PASSWORD", "...")
        | >(?=[^<>\n]+</)
        | \ (?:is|was)\ (?:now\ )? | \ (?=\S)
        )[ \t]{0,20}
        (?: (?P<quote>\\?["'`])(?P<quoted>(?:\\.|[^\n\\]){0,200}?)(?P=quote)
          | [\\"'`]{0,2}(?P<bare>[^\s"'`<\\](?:(?!</|">|\)]|\\n|[&;][\w ]{1,30}=)\S){0,300}) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NO_SECRET = re.compile(
    r"""(?i:yes|no|true|false|null|none|n/a|required|optional|string|str|text|\W*)
      | \$\{.*|\$\(.*|\$[A-Z_]+|%\w+%|\{\{.*|<.*>|[{\[]["'].*|\w+://.*|\w+\)?:
      | [A-Za-z_][\w.]*[(\[](?:b?["'].*|[a-z_.]*[(\[,]?) | [a-z]\w*[._][\w.]+\([a-z_]{3}.*""",
    re.VERBOSE,
)
"""A setting, a variable, a call, an address, or the next name after an empty value."""
_WORDS = re.compile(r"(?:[^\W\d_A-Z]+|[A-Z][^\W\d_A-Z]*|[A-Z]+)(?:[-'’/][^\W\d_]+)*")
_PROSE_GOES_ON = re.compile(r",? (?:[^\W\d_A-Z]+|\d+)(?:[ ,.]|\Z)(?! ?=)")


@lru_cache(128)  # A chat is sent again at every turn.
def masked(text: str) -> str:
    """`text` with `MASK` in place of each credential."""
    for start, end in reversed(_credentials(text)):
        text = text[:start] + MASK + text[end:]
    return text


def in_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> set[str]:
    """The credentials that only their column's name or another cell of their row gives away."""
    labels = {*names, *(cell for row in rows for cell in row if not cell[-1:].isdigit())}
    naming = {each for each in labels if _ASSIGNMENT.search(f"{each}: x")}
    suspects = (row for row in rows if naming and not naming.isdisjoint((*names, *row)))
    lines = {"; ".join(map(": ".join, zip(names, row, strict=True))) for row in suspects}
    found = (line[start:end] for line in lines for start, end in _credentials(line))
    return {each for each in found if len(each) >= _SHORTEST}


def unmasked(quote: str, text: str) -> str:
    """The part of `text` that became `quote` when it was masked."""
    if (start := masked(text).find(quote)) < 0:
        return quote
    end = start + len(quote)
    for first, last in _credentials(text):
        growth = last - first - len(MASK)
        start, end = start + growth * (start > first), end + growth * (end > first)
    return text[start:end]


def _credentials(text: str) -> list[Span]:
    """Where they lie, in order, with those that touch joined."""
    found = [*_private_keys(text), *_assigned(text)]
    found += (match.span() for match in _TOKEN.finditer(text))
    found += (match.span(match.lastindex or 0) for match in _BY_PLACE.finditer(text))
    joined: list[Span] = []
    for start, end in sorted(found):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _private_keys(text: str) -> Iterator[Span]:
    """Whole keys, and runs of random base64 with the shorter pieces on either side of them."""
    for key in _PRIVATE_KEY.finditer(text):
        if not _PROSE_GOES_ON.match(key["body"]):
            yield key.span("body")
    block: list[Span] = []
    for piece in _BASE64.finditer(text):
        if piece["run"] and (_is_mixed(piece[0]) or _EDGE_AFTER.match(text, piece.end())):
            if block and not _BESIDE.fullmatch(text, block[-1][1], piece.start()):
                yield from _key_in(text, block)
                block = []
            block.append(piece.span())
    yield from _key_in(text, block)


def _key_in(text: str, block: list[Span]) -> Iterator[Span]:
    if not block:
        return
    start, end = block[0][0], block[-1][1]
    before = text[max(start - 80, 0) : start]
    if _EDGE_BEFORE.search(before) or _EDGE_AFTER.match(text, end):
        is_key = not text[start:end].islower()
    else:
        is_key = any(_is_key_line(text[a:b]) for a, b in block) and not _DIGEST.search(before)
    if is_key:
        yield start, end


def _is_mixed(run: str) -> bool:
    """Whether it mixes the cases, as no word or hexadecimal hash does."""
    is_plain = run.islower() or run.isupper() or (run.istitle() and run.isalpha())
    return not is_plain and bool(run.strip(string.hexdigits))


def _is_key_line(run: str) -> bool:
    """Whether it is long, and not made of words as a path or a name in code is."""
    in_words = sum(map(len, re.findall("[a-z]{4,}", run)))
    return (len(run) >= _KEY_LINE or len(run) == _AWS_SECRET) and in_words < 0.45 * len(run)


def _assigned(text: str) -> Iterator[Span]:
    """The values that settings, tables, commands and notes give to names such as "password"."""
    at = 0
    while match := _ASSIGNMENT.search(text, at):
        at, group = match.end("name"), "quoted" if match["quote"] else "bare"
        value = match[group] or ""
        if group == "bare":
            value = re.sub(r"""["'`]*[.,;)}\]]*\Z""", "", value)
        start, end = match.start(group), match.start(group) + len(value)
        if not _NO_SECRET.fullmatch(value) and _is_secret(match, value, end):
            yield start, end


def _is_secret(match: re.Match[str], value: str, end: int) -> bool:
    """Whether the value that is given to a name is a credential.

    The more the name and its sign look like prose, the more the value has to look like a code.
    """
    text, name, sign = match.string, match["name"], match["sign"].strip()
    stem = re.split(r"[^\w.-]", text[max(match.start() - 40, 0) : match.start()])[-1]
    is_word = bool(_WORDS.fullmatch(value))
    is_code = len(value) > 5 and not is_word and not re.search(r"\s|^[\W\d]+$", value)
    if not sign:
        return stem.startswith("--") and is_code and not value.startswith("-")
    if sign.startswith(("is", "was")):
        is_given = is_code or match["quoted"] or (len(value) > 3 and value.isdigit())
        return bool(is_given and (match["password"] or name.lower().endswith("key")))
    if name == "_KEY":
        return is_code and len(value) > 15
    is_joined = stem.endswith(("_", "-", ".")) or (stem[-1:].islower() and name[0].isupper())
    if stem and not is_joined and not match["password"] and not stem.isupper():
        return is_code and len(value) > 15  # Such as "bypass" or "apitoken".
    if is_joined or "_" in name or (match["password"] and "=" in sign):
        return True
    if match["password"] or name in ("secret", "SECRET"):
        return not (is_word or value.isdigit()) or not _PROSE_GOES_ON.match(text, end)
    return is_code and len(value) > 7
