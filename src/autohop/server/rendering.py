"""A chat model's Markdown as a tree that the page can build without parsing any markup."""

from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_PARSER = MarkdownIt("js-default").disable(["link", "image", "reference"])


def rendered(markdown: str) -> list[Any]:
    """Texts and `{tag, children}`. Links, pictures and HTML stay the text that they were."""
    return list(_children(SyntaxTreeNode(_PARSER.parse(markdown))))


def _children(parent: SyntaxTreeNode) -> Iterator[Any]:
    for node in parent.children:
        if node.type == "text":
            yield node.content
        elif node.type == "inline" or node.hidden:
            yield from _children(node)
        elif node.tag == "code":
            yield {"tag": "pre" if node.block else "code", "children": [node.content]}
        else:
            start = {"start": node.attrs["start"]} if "start" in node.attrs else {}
            yield {"tag": node.tag, "children": list(_children(node)), **start}
