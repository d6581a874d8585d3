"""The built-in models, each made as a user would make one."""
