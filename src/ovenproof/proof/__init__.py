"""Proving a server: the probe, its verdicts, what counts as proven, and load tests."""
