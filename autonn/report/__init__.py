"""Findings as people read them: in a terminal, a page, a spreadsheet or a DataFrame."""
