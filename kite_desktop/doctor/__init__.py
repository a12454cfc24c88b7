"""The checks of the set-up behind `kite doctor` and the Doctor page, each with its remedy."""
