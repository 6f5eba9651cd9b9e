"""Bursts of sympathetic nerve activity from skin conductance."""
