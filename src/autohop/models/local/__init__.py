"""The built-in engine: CTranslate2, with no torch."""
