"""What is claimed: a folder per paper, a file per statement."""
