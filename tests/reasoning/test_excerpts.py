"""Passages cut to size."""

from autohop.documents.passage import Passage
from autohop.reasoning.excerpts import excerpt


def test_a_row_under_a_long_caption_keeps_its_scale():
    row = Passage(text="Rent; 2023: 410", title="Report " * 30, heading="Costs (in millions)")
    assert excerpt("rent", row).endswith("Costs (in millions): Rent; 2023: 410")
