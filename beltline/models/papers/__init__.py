"""What the methods from the literature share. The methods themselves are in `methods`."""
