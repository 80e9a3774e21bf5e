"""Builds the tables in kg/data from public sources, and audits the facts read from labels."""
