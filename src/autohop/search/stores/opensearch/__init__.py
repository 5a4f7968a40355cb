"""An index in OpenSearch. Needs the `opensearch` extra."""
