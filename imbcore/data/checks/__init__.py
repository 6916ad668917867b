"""Measurements that find what in a table would mislead."""
