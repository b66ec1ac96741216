"""What a finished model says of new rows, beyond a bare prediction."""
