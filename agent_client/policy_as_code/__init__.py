"""Keeps a policy file in step with the server. See docs/policy-as-code.md."""
