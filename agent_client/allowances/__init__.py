"""The ways past a rule: a user's own exceptions, a pause, and what an admin has approved."""
