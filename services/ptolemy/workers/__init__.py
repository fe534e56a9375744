"""What the services know of Workers: the operator's copy of their status and logs, and their outcomes in memory."""
