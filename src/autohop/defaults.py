"""Defaults that the library and the command line share. Importing this costs nothing."""

from typing import Literal, get_args

SearchMode = Literal["hybrid", "dense", "keyword"]
SEARCH_MODES = get_args(SearchMode)

INDEX = ".autohop"
EMBEDDER = "intfloat/e5-small-v2"
BASE_MODEL = "google/flan-t5-base"
TOP_K = 3
MAX_SEARCHES = 6
