"""Short ways to read a search's reply."""


def ids(reply):
    return [hit["id"] for hit in reply["results"]]


def status(reply, name):
    return next(stage["status"] for stage in reply["retrieval"]["stages"] if stage["name"] == name)


def score(reply, note):
    return next((hit["score"] for hit in reply["results"] if hit["id"] == note["id"]), 0)
