"""Processes of xnav's own: a child that cannot outlive it, and a pool of workers."""
