"""Writes CPHD files and height models whose truth is known."""
