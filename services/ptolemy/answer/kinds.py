"""Well-known tools by their kind, so that a note which names PostgreSQL answers "Which database do we use?".

Such a note shares no word with the question, and a small embedder finds it no nearer than notes that do not answer.
"""

import re
from dataclasses import dataclass

from ptolemy.retrieval.terms import terms

_MEMBERS = {
    "database|db|dbms|datastore": "PostgreSQL|Postgres|MySQL|MariaDB|SQLite|MongoDB|DynamoDB|Cassandra|CockroachDB"
    "|ClickHouse|SQL Server|Oracle|Spanner|Firestore|Neo4j",
    "cache": "Redis|Valkey|Memcached",
    "(?:message )?(?:queue|broker|bus)": "Kafka|RabbitMQ|NATS|SQS|Pulsar|ActiveMQ",
    "search engine": "Elasticsearch|OpenSearch|Solr|Meilisearch|Typesense|Algolia",
    "cloud(?: provider)?": "AWS|Azure|GCP|Google Cloud|Hetzner|DigitalOcean",
    "(?:programming )?language": "Python|TypeScript|JavaScript|Java|Kotlin|Golang|in Go|Rust|Ruby|PHP|Scala|Elixir",
    "(?:web )?framework": "Django|Flask|FastAPI|Rails|Laravel|Spring Boot|React|Vue|Angular|Svelte",
    "ci(?:/cd)?": "Jenkins|GitHub Actions|GitLab CI|CircleCI|Buildkite|Tekton",
    "(?:web server|proxy|ingress)": "nginx|Nginx|NGINX|Caddy|Envoy|HAProxy|Traefik",
    "monitoring|observability": "Prometheus|Grafana|Datadog|New Relic|Sentry|Honeycomb",
    "operating system|os": "Linux|Ubuntu|Debian|Fedora|RHEL|FreeBSD|macOS|Windows",
    "licen[sc]e": "MIT|Apache 2|Apache-2|GPL|AGPL|BSD|MPL",
}
_ASKS = r"\b(?:which|what)(?: is|'s)?(?: our| the)?(?: (?:kind|sort|type) of)?"
_KINDS = [(re.compile(rf"{_ASKS} (?:{kind})s?\b", re.I), names) for kind, names in _MEMBERS.items()]
_IDLE = frozenset(terms("use run rely choose chose pick picked built written based project team tool system currently"))


@dataclass(frozen=True, slots=True)
class Kind:
    members: str
    rest: frozenset[str]
    """The question's other terms, such as the service that it asks about."""

    @property
    def query(self) -> str:
        return " ".join([*sorted(self.rest), *self.members.split("|")])

    def named_in(self, text: str) -> list[str]:
        """The members that the text names, if it also speaks of the rest of the question."""
        return re.findall(rf"\b(?:{self.members})\b", text) if self.rest.issubset(terms(text)) else []


def kind_asked(question: str) -> Kind | None:
    for pattern, members in _KINDS:
        if found := pattern.search(question):
            return Kind(members, frozenset(terms(question)) - _IDLE - set(terms(found[0])))
    return None
