"""Reads what a release of vLLM accepts from its source, which is parsed and never run."""
