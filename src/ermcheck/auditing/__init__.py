"""The papers' checks on a user's loss and data."""
