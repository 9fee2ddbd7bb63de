"""Checks that hold for every engine. Each module judges one side of a `Case`, and touches nothing else."""
