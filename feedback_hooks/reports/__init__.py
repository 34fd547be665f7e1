"""What only reads: `validate`, `next`, `status`, `inbox`, `show` and the guard."""
