"""Judges a recorded call by two sets of layers, and says only what the record can prove.

An event keeps part of a call. So each source of verdicts (an operation's rules, a pack's rule, a
detector) answers with every verdict that it could have given, and a change is reported only if it
is the same whichever those were. See docs/replay.md.
"""
