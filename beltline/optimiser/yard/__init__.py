"""A yard's spreadsheets, and the stock, heats and piles that follow from them."""
