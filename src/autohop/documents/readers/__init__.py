"""One reader for each format. Each takes a file's bytes and yields blocks."""
