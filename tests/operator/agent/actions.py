"""The model's replies."""


def read(path, line=1):
    return {"action": "read", "path": path, "line": line}


def search(text):
    return {"action": "search", "text": text}


def edit(path, old, new):
    return {"action": "edit", "path": path, "old": old, "new": new}


def run(command):
    return {"action": "run", "command": command}


def recall(query):
    return {"action": "recall", "query": query}


FIX = edit("src/sum.sh", "$1 - $2", "$1 + $2")
FINISH = {"action": "finish", "summary": "It adds now."}
