"""Finding an instrument from what a person typed."""
