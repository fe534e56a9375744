"""Ana, who may answer requests for approval."""

ANA = "anas-own-approver-token"


def add_approver(settings):
    (settings.data / "approvers").mkdir(parents=True, exist_ok=True)
    (settings.data / "approvers" / "ana").write_text(f"{ANA}\r\n")
