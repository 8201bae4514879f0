"""What `scripts/package-tests` is made of."""
