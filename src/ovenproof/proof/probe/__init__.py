"""The probe: it starts a server, asks it questions with known answers, and prints a verdict.

It runs inside images, with whatever Python they have, so it uses the standard library alone.
`proof/probe_file.py` joins its modules into one file.
"""
