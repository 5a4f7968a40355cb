"""reStructuredText is read as Sphinx would show it."""

import pytest


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("See :ref:`the mill\n<docs/mill:Mill>` now.", "See the mill now."),
        ("Set :conf:opt:`~depth` or `the rate`_.", "Set depth or the rate."),
        (".. include:: <isonum.txt>\n\nAcme\\ |reg| at 40\\ |deg|", "Acme® at 40°"),
        ("Buy [the **red** one](https://example.com/a_b) now.", "Buy the red one now."),
        (".. versionadded:: 1.4\n\n   It *grinds*.", "Added in version 1.4 It grinds."),
        (".. seealso:: :doc:`The mill <mill>`\n   and more.", "See also: The mill and more."),
        (".. toctree::\n   :maxdepth: 2\n\n   mill\n\nText.", "Text."),
        (".. only:: html\n\n   Text.", "Text."),
        (".. code-block:: sh\n   :caption: Start\n   :linenos:\n\n   mill *", "Start mill *"),
        (".. raw:: html\n\n   <p>Open <b>daily</b>.</p>", "Open daily."),
        ("::\n\n   .. tab:: :ref:`a <b>`", ".. tab:: :ref:`a <b>`"),
    ],
)
def test_markup_is_left_out(read, source, shown):
    assert " ".join(read.texts("a.rst", source)).split() == shown.split()
    assert not read.gaps


def test_a_directives_argument_heads_its_body(read):
    source = """
.. tab-set::
   .. tab-item:: Diesel
      :sync: diesel

      .. list-table::
         :header-rows: 1

         * - Light
           - Meaning
         * - Red
           - No |fuel|

.. |fuel| replace:: oil
"""
    assert read("a.rst", source)[-1] == ("Diesel", "Light: Red; Meaning: No oil")


@pytest.mark.parametrize("start", ["include::", "literalinclude::", "csv-table::\n   :file:"])
def test_an_included_file_is_named(read, start):
    assert read.texts("a.rst", f"Text.\n\n.. {start} rates.txt\n") == ["Text."]
    assert read.gaps == ("it includes rates.txt, which is read by itself",)


def test_markdown_headings_count_where_there_are_no_others(read):
    assert read("a.rst", "# Mill\n\n## Hours\n\nDaily.") == [("Hours", "Daily.")]
    assert read.passages[0].title == "Mill"
    assert read("a.rst", "Mill\n====\n\n# of sacks") == [("Mill", "# of sacks")]
