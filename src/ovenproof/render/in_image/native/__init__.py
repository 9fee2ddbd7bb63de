"""Scripts about compiled libraries. They run inside a build, with the standard library alone."""
