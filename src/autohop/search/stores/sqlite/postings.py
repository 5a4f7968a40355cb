"""A large index's keywords in tantivy, which can skip the passages that FTS5 has to score.

It is a cache beside the SQLite file. It records which documents it holds in the same commit as
their words, so it is never taken for newer than it is, and it may be deleted at any time.
"""

import json
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import tantivy

from autohop.search.stores.store import KEYWORD_WEIGHTS, bigrams

log = logging.getLogger("autohop")
Rows = Callable[[str], Iterable[tuple[int, str, str, str, str]]]
"""For a path, each passage's row, and its fields in the order of `KEYWORD_WEIGHTS`."""
_CONTENTS = "contents"  # No document's path, since those are absolute.
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_unsigned_field("row", stored=True)
    .add_text_field("source", tokenizer_name="raw", index_option="basic")
    .add_text_field("words", tokenizer_name="words")
    .add_bytes_field("versions", stored=True)
    .build()
)


class Postings:
    """The cache as it stood when it was opened."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = tantivy.Index(_SCHEMA, str(folder))
        self._index.register_tokenizer("words", _ANALYZER)
        self._index.config_reader("manual")
        self._searcher = self._index.searcher()
        hits = self._searcher.search(
            tantivy.Query.term_query(_SCHEMA, "source", _CONTENTS, "basic")
        )
        stored = self._searcher.doc(hits.hits[0][1])["versions"][0] if hits.hits else "{}"
        self.versions: dict[str, str] = json.loads(stored)

    def update(self, versions: Mapping[str, str], rows: Rows) -> None:
        """Hold the documents at these `versions` and no others."""
        if versions == self.versions:
            return
        writer = self._index.writer(heap_size=200_000_000, num_threads=1)
        for path in [_CONTENTS, *(path for path, _ in self.versions.items() - versions.items())]:
            writer.delete_documents_by_term("source", path)
        for path, _ in sorted(versions.items() - self.versions.items()):
            for row, *fields in rows(path):
                weighed = zip(fields, KEYWORD_WEIGHTS, strict=True)
                words = [bigrams(text) for text, weight in weighed for _ in range(weight)]
                document = tantivy.Document(source=path, words=words)
                document.add_unsigned("row", row)
                writer.add_document(document)
        contents = tantivy.Document(source=_CONTENTS)
        contents.add_bytes("versions", json.dumps(versions).encode())
        writer.add_document(contents)
        writer.commit()
        writer.wait_merging_threads()

    def bm25(self, terms: Iterable[str], limit: int) -> dict[int, float] | None:
        """The best rows for any of `terms`, with their scores, or None if the cache is damaged.

        It is then deleted, for the next writer to make.
        """
        phrases = filter(None, map(_ANALYZER.analyze, terms))
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, _query(p)) for p in phrases])
        with _faults():
            hits = self._searcher.search(query, limit, count=False).hits
            return {self._searcher.doc(address)["row"][0]: score for score, address in hits}
        shutil.rmtree(self._folder, ignore_errors=True)
        return None


def opened(folder: Path, versions: Mapping[str, str]) -> Postings | None:
    """The cache, or None if it is behind or can't be read. FTS5 has the same words."""
    with _faults():
        if (postings := Postings(folder)).versions == versions:
            return postings
    return None


def refresh(folder: Path, versions: Mapping[str, str], rows: Rows) -> None:
    """Bring the cache up to date, or make it anew if that fails."""
    for _ in range(2):
        with _faults() as faults:
            folder.mkdir(0o700, exist_ok=True)
            Postings(folder).update(versions, rows)
            return
        shutil.rmtree(folder, ignore_errors=True)
    log.warning("%s: %s. Keywords are slower until the next `autohop index`", folder, faults[0])


@contextmanager
def _faults() -> Iterator[list[BaseException]]:
    """Swallows tantivy's errors. A panic of its is no `Exception`, and can't be imported."""
    faults: list[BaseException] = []
    try:
        yield faults
    except BaseException as error:
        if not isinstance(error, OSError | ValueError) and type(error).__name__ != "PanicException":
            raise
        faults.append(error)


def _query(words: list[str]) -> tantivy.Query:
    if len(words) == 1:
        return tantivy.Query.term_query(_SCHEMA, "words", words[0], "freq")
    return tantivy.Query.phrase_query(_SCHEMA, "words", [*words])
