"""The built-in model's dialect: short calls that plan, and short calls that read."""
