"""Options and a table to a checked problem: column roles, costs, the objective and the splits."""
