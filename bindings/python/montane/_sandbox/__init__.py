"""`Sandbox`: one conversation, with typed tools, files and approvals."""
