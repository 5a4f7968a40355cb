"""The right and wrong claims that made_claims.py writes, by what they are about."""
