"""Models of a numeric property, such as melt flow rate or density."""
