"""A review on screen: in the approval dialog, and again in Activity."""
