"""What the built-in model is shown of a table, and the short SQL that it writes."""

import pytest

from autohop.reasoning.dialects.built_in.sql import expanded, query_prompt, shortened
from autohop.reasoning.schema import Schema, tables_among


@pytest.mark.parametrize(
    ("sql", "short"),
    [
        ('SELECT COUNT(*) FROM "t"', "select count(*)"),
        (
            'SELECT "Van" FROM "t" WHERE "Cost" <= 5 AND "Age" < 2 ORDER BY "Cost" DESC LIMIT 1',
            'select "Van" where "Cost" at most 5 and "Age" below 2 order by "Cost" desc limit 1',
        ),
        (
            """SELECT "Sent from where now" FROM "t" WHERE "Note" = 'Ann''s below par < 3'""",
            """select "Sent from where now" where "Note" = 'Ann''s below par < 3'""",
        ),
    ],
)
def test_the_short_form_stands_for_the_query(sql, short):
    assert (shortened(sql.replace('FROM "t"', "FROM t")), expanded(short, "t")) == (short, sql)


def test_a_column_shows_all_of_a_few_values_and_else_those_that_are_asked_about(index, write):
    rows = (
        f"Courier {name},{name in 'AB'},2025-03-{n:02},{n}"
        for n, name in enumerate("ABCDEFGHIJKL", 1)
    )
    text = "\n".join(["Driver,Late,Day,Miles", *rows, "Ines Harrow,True,2025-04-01,9"])
    index.add(write("docs/trips.csv", text).parent)
    view, question = index.view(mode="keyword"), "how many miles did ines drive"
    [table] = tables_among(view("miles", 5), view.tables)
    assert query_prompt(question, Schema.of(table, question)).endswith(
        'Columns: "Driver" (Ines Harrow) "Late" (False; True) '
        '"Day" (2025-03-01 to 2025-04-01) "Miles" (number) SQL:'
    )
