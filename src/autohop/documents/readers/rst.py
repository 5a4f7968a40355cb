"""reStructuredText, as Sphinx would show it."""

import re
from collections.abc import Iterator
from html.entities import html5
from textwrap import dedent

from docutils import core, nodes
from docutils.parsers.rst import Directive, directives
from docutils.parsers.rst.languages import en
from docutils.statemachine import StringList

from autohop.documents import limits
from autohop.documents.document import Block, Gap
from autohop.documents.files import decode
from autohop.documents.readers import html
from autohop.text import one_line

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,  # A document mustn't pull in other files.
    "raw_enabled": False,
    "line_length_limit": limits.TEXT_BYTES,  # Past it, docutils drops the whole file.
    "report_level": 5,
    "halt_level": 5,
    "syntax_highlight": "none",
    "embed_stylesheet": False,
    "doctitle_xform": False,
    "output_encoding": "unicode",
}
_DIRECTIVE = re.compile(
    r"""\.\.[ ]+(?P<name>\w[\w:.+-]*?)[ ]?::
        (?P<argument>[ ]+\S.*(?:\n[ ]+(?!:[\w-]+:(?!\S))\S.*)*)?
        (?P<options>(?:\n[ ]+:[\w-]+:(?!\S).*)*)""",
    re.VERBOSE,
)
_INCLUDED = re.compile(r"\s*\.\. +(?:(?:literal)?include::|.*(?:\n +:.*)*?\n +:file:) *(.*)")
_LABELS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
    "todo": "To do:",
}
_UNSHOWN = re.compile("toctree|index|highlight|default-domain|tabularcolumns|(?:py:)?currentmodule")
_UNTITLED = re.compile("only|ifconfig|grid|code|code-block|sourcecode|image|figure|raw")
"""The directives whose argument is a setting."""
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\(<a [^<>]*>[^<>]*</a>[^\s<)]*\)")
_MARKDOWN_HEADING = re.compile(r"^<p>(#{1,6}) (.+)</p>$", re.MULTILINE)


class _Foreign(Directive):
    """Any directive that docutils lacks. Its argument, such as an option's name, heads its body."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if _UNSHOWN.fullmatch(name):
            return []
        if name == "literalinclude":
            raise self.error("Other files aren't pulled in.")
        title, text = _parts(self.block_text)
        body = nodes.definition()
        self.state.nested_parse(StringList(text.split("\n"), ""), self.content_offset, body)
        words, _ = self.state.inline_text(f"{_LABELS.get(name, '')} {title}".strip(), self.lineno)
        if name in _LABELS or not (words and body.children):
            return [nodes.paragraph("", "", *words), *body.children]
        item = nodes.definition_list_item("", nodes.term("", "", *words), body)
        return [nodes.definition_list("", item)]


def read(data: bytes) -> Iterator[Block]:
    source = decode(data)
    for name in {found["name"].lower() for found in _DIRECTIVE.finditer(source)}:
        if name not in en.directives:
            directives.register_directive(name, _Foreign)
    tree = core.publish_doctree(source, settings_overrides=_SETTINGS)
    for message in list(tree.findall(nodes.system_message)):
        kept = []
        for block in message.findall(nodes.literal_block):  # What docutils refused.
            if not (included := _INCLUDED.match(block.astext())):
                kept.append(nodes.literal_block("", _refused(block.astext())))
            elif not included[1].startswith("<"):  # Those only name signs.
                yield Gap(f"it includes {included[1]}, which is read by itself")
        message.parent.replace(message, kept)
    for markup in list(tree.findall(nodes.problematic)):
        markup.parent.replace(markup, nodes.Text(_shown(markup.astext())))
    tree["title"] = ""
    page = core.publish_from_doctree(tree, writer="html5", settings_overrides=_SETTINGS)
    page = _MARKDOWN_LINK.sub(r"\1", page.replace("<table", '<table data-header="stated"'))
    if not tree.next_node(nodes.section):  # Some projects mix the two notations.
        page = _MARKDOWN_HEADING.sub(lambda m: f"<h{len(m[1])}>{m[2]}</h{len(m[1])}>", page)
    yield from html.from_markup(re.sub("<title>.*</title>", "", page, count=1))


def _parts(source: str) -> tuple[str, str]:
    """A directive's title or caption, and its body."""
    if not (found := _DIRECTIVE.match(source := source.lstrip())):
        return "", source
    argument = "" if _UNTITLED.fullmatch(found["name"]) else found["argument"] or ""
    captions = re.findall(":caption:(.*)", found["options"])
    return one_line(" ".join([argument, *captions])), dedent(source[found.end() :]).strip("\n")


def _refused(source: str) -> str:
    title, body = _parts(source)
    return (
        html.shown_text(body) if re.match(r"\s*\.\. +raw:: *html", source) else f"{title}\n{body}"
    )


def _shown(markup: str) -> str:
    """The words of a role, a link or a sign's name that the file doesn't define."""
    if sign := re.fullmatch(r"\|(\w+)\|", markup):
        return html5.get(f"{sign[1]};", markup)
    if not (found := re.fullmatch(r"(?s)(?::[\w:.+-]+:)?`[~!]?(.+)`(?:_+|:[\w:.+-]+:)?", markup)):
        return markup
    return re.sub(r"(?s)(?<=\S)\s<[^<>]*>$", "", found[1])
