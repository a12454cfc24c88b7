"""Whole jobs, such as exiting everything or putting a stop on every holding, as one proposal.

Each mode has a module with its arguments, a pure `plan_*` function from a snapshot to a Proposal,
and a `propose_*` function that reads the snapshot first. A Proposal with no steps means that there
is nothing to do: its headline says so, and its `left_out` says why.
"""
