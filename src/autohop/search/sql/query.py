"""What a query does with each column, and the query mended where SQLite would mislead."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from autohop.documents.tables.columns import Column
from autohop.documents.tables.table import Table
from autohop.search.sql.functions import collation

AS_WRITTEN = "as_written"
"""An SQL function of a table's name, a column's place and a row, which gives the cell's text."""
_ARITHMETIC = (exp.Sum, exp.Avg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Round)
_EXTREMES = (exp.Min, exp.Max)
_PASSING = (exp.Paren, exp.Cast, exp.Coalesce, exp.Distinct, exp.Replace, exp.Trim, exp.Abs)
_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_MATCHES = (exp.EQ, exp.NEQ, exp.In, exp.Like)
_NUMERIC = re.compile(r"[-+\d.eE%_]*")
_ISO = re.compile(r"[%_]*|(?:\d{4}|[%_]+)(?:-[-\d%_: ]*|[%_]*)")
_PERIOD = re.compile(r"\d{4}(?:-\d\d){0,2}")
_AFTER_ORDER = (TokenType.LIMIT, TokenType.ROWS, TokenType.RANGE, TokenType.SEMICOLON)


@dataclass(frozen=True)
class Use:
    """One way in which a query computes with a column's values.

    If it `selects` by them, they decide its rows.
    """

    table: str
    column: Column
    selects: bool
    is_summed: bool
    is_ranked: bool


def tables_named(sql: str) -> list[str]:
    """The tables that a query names, in lower case, less its own common table expressions."""
    try:
        tree = sqlglot.parse_one(sql, read="sqlite")
    except SqlglotError:
        return []
    own = {each.alias.lower() for each in tree.find_all(exp.CTE)}
    return [name for each in tree.find_all(exp.Table) if (name := each.name.lower()) not in own]


class Query:
    """A query of `tables`, by their names. Raises `sqlite3.Error` if it computes with text."""

    def __init__(self, sql: str, tables: Mapping[str, Table]) -> None:
        try:
            self._tree = sqlglot.parse_one(sql, read="sqlite")
        except SqlglotError as error:
            raise sqlite3.Error("it can't be checked, so write it more simply") from error
        self._sql, self._tables = sql, {name.lower(): name for name in tables}
        self._columns = {
            name: {each.name.lower(): (at, each) for at, each in enumerate(table.columns)}
            for name, table in tables.items()
        }
        self._edits: dict[tuple[int, int], str] = dict([*self._divisions(), *self._orders()])
        self._check_parts_of_dates()
        self.uses: list[Use] = []
        self.named: set[str] = set()
        for node in self._tree.find_all(exp.Column):
            for table, alias in self._owners(node):
                self._meet(node, table, alias)

    @property
    def mended(self) -> str:
        sql = self._sql
        for (start, end), text in sorted(self._edits.items(), reverse=True):
            sql = sql[:start] + text + sql[end:]
        return sql

    def unmended(self, name: str) -> str:
        """The name of a column of the result, as the query that was asked has it."""
        for span, text in self._edits.items():
            name = name.replace(text, self._sql[slice(*span)].strip('"'))
        return name

    @property
    def texts(self) -> set[str]:
        """The texts that it looks for, in lower case."""
        matches = self._tree.find_all(exp.EQ, exp.In)
        return {text.lower() for match in matches for text in _strings(match)}

    def with_rows(self, table: str) -> str | None:
        """The query with the numbers of the table's rows as a last column, if it can have that."""
        tree = sqlglot.parse_one(self.mended, read="sqlite")
        own = [each for each in _sources(tree) if each.name.lower() == table.lower()]
        tokens, depth = sqlglot.tokenize(self.mended, read="sqlite"), 0
        if len(own) != 1 or not isinstance(tree, exp.Select):
            return None
        row = f'"{own[0].alias_or_name}"._rowid_'
        sums = (each for each in tree.find_all(exp.Func) if _is_aggregate(each))
        is_summed = any(f.parent_select is tree and not f.find_ancestor(exp.Window) for f in sums)
        for token in tokens:
            depth += _nesting(token)
            if token.token_type == TokenType.FROM and not depth:
                numbers = f"group_concat({row})" if is_summed or tree.args.get("group") else row
                return f"{self.mended[: token.start]}, {numbers} {self.mended[token.start :]}"
        return None

    def _owners(self, node: exp.Column) -> Iterator[tuple[str, str]]:
        """The table that has the column, with its alias if the query reads it directly there."""
        direct = [
            (self._tables[each.name.lower()], each.alias_or_name)
            for each in _sources(node.parent_select)
            if each.name.lower() in self._tables
            and node.table.lower() in ("", each.alias_or_name.lower())
        ]
        for candidates in direct, [(name, "") for name in self._columns]:
            if own := [each for each in candidates if node.name.lower() in self._columns[each[0]]]:
                yield from own
                return

    def _meet(self, node: exp.Column, table: str, alias: str) -> None:
        at, column = self._columns[table][node.name.lower()]
        self.named.add(column.name)
        user, strings = _user(node), _strings(node.parent)
        is_summed = isinstance(user, exp.Sum | exp.Avg) or _is_total(user)
        limits = user.iter_expressions() if isinstance(user, _RANGES) else ()
        is_computed = is_summed or isinstance(user, _ARITHMETIC)
        if column.kind != "number" and (is_computed or any(map(self._is_number, limits))):
            kind = "dates" if column.kind == "date" else "text"
            raise sqlite3.Error(f'"{column.name}" holds {kind}, not numbers')
        own = _NUMERIC if column.kind == "number" else _ISO
        is_range = isinstance(node.parent, _RANGES)
        if column.kind != "text" and is_range and not all(map(own.fullmatch, strings)):
            form = "plain numbers" if column.kind == "number" else "dates such as '2024-01-31'"
            raise sqlite3.Error(f'compare "{column.name}" with {form}')
        is_sought = isinstance(node.parent, _MATCHES) and bool(strings)
        is_sought &= not any(map(own.fullmatch, strings))
        is_shown = node.parent is self._tree or isinstance(node.parent, exp.Group)
        is_shown |= isinstance(node.parent, exp.Alias) and node.parent.parent is self._tree
        is_shown &= not self._sorts_by_output()
        span = node.parts[0].meta["start"], node.parts[-1].meta["end"] + 1
        text, name = self._sql[slice(*span)], table.replace("'", "''")
        written = f"""{AS_WRITTEN}('{name}', {at}, "{alias}"._rowid_)"""
        if column.kind != "text" and alias and is_sought:
            self._edits[span] = f"{written} COLLATE NOCASE"
        elif column.kind != "text" and alias and is_shown and column.left_out:
            self._edits[span] = f"coalesce({text}, {written})"
        elif column.kind == "date" and strings and all(map(_PERIOD.fullmatch, strings)):
            # A day takes in all of its hours, and a month all of its days.
            self._edits[span] = f"substr({text}, 1, {len(strings[-1])})"
        elif column.kind == "text" and strings and isinstance(node.parent, _MATCHES):
            # An empty cell is other than 'Paid', which SQL's NULL is not.
            self._edits[span] = f"coalesce({text}, '') COLLATE {collation(column)}"
        if not (is_sought or is_shown) or not alias or (column.kind == "text" and column.left_out):
            selects = not any(node in each.find_all(exp.Column) for each in self._outputs())
            selects |= self._picks_among_groups()
            is_ranked = isinstance(node.parent, (exp.Ordered, *_EXTREMES, *_RANGES))
            self.uses.append(Use(table, column, selects, is_summed, is_ranked))

    def _is_number(self, node: exp.Expr) -> bool:
        """Whether it is a figure, or a column of them."""
        owners = self._owners(node) if isinstance(node, exp.Column) else ()
        kinds = {self._columns[table][node.name.lower()][1].kind for table, _ in owners}
        return node.is_number or kinds == {"number"}

    def _check_parts_of_dates(self) -> None:
        """Raise an error if the query compares a part of a date with a number.

        SQLite finds no text equal to a number, so strftime('%Y', Day) = 2024 finds nothing.
        """
        for part in self._tree.find_all(exp.TimeToStr, exp.Substring):
            is_compared = isinstance(part.parent, _MATCHES + _RANGES)
            if (
                part.parent
                and is_compared
                and any(e.is_number for e in part.parent.iter_expressions())
            ):
                raise sqlite3.Error("strftime and substr give text, so put the number in quotes")

    def _outputs(self) -> list[exp.Expr]:
        return self._tree.expressions if isinstance(self._tree, exp.Select) else []

    def _picks_among_groups(self) -> bool:
        return any(self._tree.args.get(part) for part in ("limit", "having"))

    def _sorts_by_output(self) -> bool:
        order = self._tree.args.get("order")
        aliases = {each.alias.lower() for each in self._outputs() if each.alias}
        keys = [each.this for each in order.expressions] if order else []
        return any(key.is_number or key.name.lower() in aliases for key in keys)

    def _divisions(self) -> Iterator[tuple[tuple[int, int], str]]:
        """Make 7 / 2 come to 3.5, unless the query rounds down on purpose, as in Year / 10 * 10."""
        for each in self._tree.find_all(exp.Div):
            outer = each.parent.parent if isinstance(each.parent, exp.Paren) else each.parent
            if isinstance(outer, exp.Mul) and outer.expression == each.expression:
                return
        for token in sqlglot.tokenize(self._sql, read="sqlite"):
            if token.token_type == TokenType.SLASH:
                yield (token.start, token.end + 1), "* 1.0 /"

    def _orders(self) -> Iterator[tuple[tuple[int, int], str]]:
        """Sort empty cells last, or a row with no price would be the cheapest."""
        tokens = sqlglot.tokenize(self._sql, read="sqlite")
        for at in (n for n, token in enumerate(tokens) if token.token_type == TokenType.ORDER_BY):
            depth = 0
            for token, following in pairwise([*tokens[at + 1 :], None]):
                kind = following.token_type if following else TokenType.SEMICOLON
                depth += _nesting(token)
                is_end = kind == TokenType.R_PAREN or kind in _AFTER_ORDER
                if token and not depth and (is_end or kind == TokenType.COMMA):
                    if token.token_type != TokenType.DESC and token.text.lower() not in (
                        "first",
                        "last",
                    ):
                        yield (token.end + 1, token.end + 1), " NULLS LAST"
                    if is_end:
                        break


def _nesting(token: Token | None) -> int:
    kind = token and token.token_type
    return (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)


def _user(node: exp.Expr) -> exp.Expr | None:
    """What takes a value in the end, past whatever only hands it on."""
    is_branch = node.arg_key in ("true", "false", "default")
    if node.parent and (
        isinstance(node.parent, _PASSING + _EXTREMES) or is_branch or node.arg_key == "ifs"
    ):
        return _user(node.parent)
    return node.parent


def _sources(select: exp.Expr | None) -> list[exp.Table]:
    found = select.find_all(exp.Table) if select else ()
    return [each for each in found if each.parent_select is select]


def _strings(node: exp.Expr | None) -> list[str]:
    return [each.name for each in node.iter_expressions() if each.is_string] if node else []


def _is_total(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == "total"


def _is_aggregate(node: exp.Expr) -> bool:
    is_scalar = isinstance(node, _EXTREMES) and bool(node.expressions)
    return (isinstance(node, exp.AggFunc) and not is_scalar) or _is_total(node)
