"""The policy guard: judges an intent as allow, ask or deny, and keeps the approvals and the record."""
