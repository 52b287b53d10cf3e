"""Labels for users who have none: rules on absorption minima, and a vote on each instance."""
