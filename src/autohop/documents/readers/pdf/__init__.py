"""PDF, from the characters and rules on a page to its paragraphs and tables."""
