"""What the built-in model is shown of a table, and the short SQL that it writes."""

import pytest

from autohop.reasoning.dialects.built_in.sql import expanded, query_prompt, shortened
from autohop.reasoning.schema import Field, Schema, tables_among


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


def test_the_values_that_a_question_names_come_in_its_order():
    doctors = Field("Lead", "text", ("Dr Anika Thorle", "Dr Celia Munk"))
    states = Field("State", "text", ("Approved", "Refused"))
    schema = Schema("Grants", (doctors, states, Field("Start", "date", ("2024-01-31",))))
    assert schema.named("approvals for dr munk in 2024") == [
        ("State", "Approved"),
        ("Lead", "Dr Celia Munk"),
    ]
    assert schema.named("which dr has the most") == []


def test_a_code_is_shown_and_not_its_neighbours(index, write):
    rows = (f"A770{n:02},{n}" for n in range(40))
    index.add(write("docs/loads.csv", "\n".join(["Load,Pallets", *rows])).parent)
    view = index.view(mode="keyword")
    [table] = tables_among(view("pallets", 5), view.tables)
    assert Schema.of(table, "how many pallets were on a77017").fields[0].values == ("A77017",)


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
        '"Day" (2025-03-01 to 2025-04-01) "Miles" (number) '
        """Named: "Driver" = 'Ines Harrow' SQL:"""
    )
