"""From a caller's request to an order at Kite, by way of a person.

A Proposal is a request, checked and frozen: one or more Steps, each with one Action. An Action
makes one Write (an HTTP request, as a value) and one Review (what the person sees). A step's Effect
is what it would do to the account. An Approval is a proposal on its way through the Gate, and its
Entry in the Journal has an Attempt for each write.

proposals → planning → risk → approval → execution, in the order that `gate.py` lays out.
`plans` makes the proposals that are whole jobs, such as exiting everything.
"""
