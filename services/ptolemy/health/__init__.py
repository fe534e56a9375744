"""The deep `GET /health`: can Ptolemy do its work, and if not, which part is down."""
