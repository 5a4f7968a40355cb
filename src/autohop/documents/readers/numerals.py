"""The numbers that a list gives its items."""

_ROMAN = (
    " m mm mmm",
    " c cc ccc cd d dc dcc dccc cm",
    " x xx xxx xl l lx lxx lxxx xc",
    " i ii iii iv v vi vii viii ix",
)


def numeral(number: int, style: str) -> str:
    """An item's number in a list whose first is written as `style`: 1, 01, a, A, i or I."""
    if style in ("a", "A") and 0 < number < 4000:
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    if style in ("i", "I") and 0 < number < 4000:
        digits = zip(_ROMAN, f"{number:04}", strict=True)
        roman = "".join(names.split(" ")[int(digit)] for names, digit in digits)
        return roman if style == "i" else roman.upper()
    return f"{number:02}" if style == "01" else str(number)
