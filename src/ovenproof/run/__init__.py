"""Running a server: its launch, where its files come from, and the runtimes that start it."""
