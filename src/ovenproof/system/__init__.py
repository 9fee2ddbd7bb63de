"""Errors, output, paths, processes and the container tool."""
