"""Domains to time, and their problems."""
