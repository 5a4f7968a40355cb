"""A question, a retriever and a model to a stream of events."""
