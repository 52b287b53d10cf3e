"""The search for whole-grab recipes within stock, and for the reasons when there are none."""
