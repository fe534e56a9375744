# Model-labelled cases for the claim check. Each has a text, claims that it supports (`keep`) and claims that it does
# not (`drop`), under the name of the fault. The check's known errors are here too: `lost` holds faithful claims that
# it drops, and `missed` false ones that it passes.
- text: The scheduler runs 4 workers with 2 threads each.
  keep: [The scheduler runs four workers., Four workers are run by the scheduler.]
  drop: {number: [The scheduler runs 5 workers., The scheduler runs 2 workers., The scheduler runs 2 workers with 4 threads each.]}
- text: Sessions time out after 45 minutes of inactivity.
  keep: [After 45 minutes of inactivity sessions time out., Sessions time out after forty-five minutes of inactivity.]
  drop:
    unit: [Sessions time out after 45 seconds of inactivity.]
    antonym: [Sessions time out before 45 minutes of inactivity., Sessions time out after 45 minutes of activity.]
- text: The thumbnail cache is capped at 512MB, and the page cache at 2 GB.
  keep: [The thumbnail cache is capped at 512 megabytes., The page cache is capped at 2 GB.]
  drop:
    unit: [The thumbnail cache is capped at 512 GB.]
    mixed: [The page cache is capped at 512 MB., The thumbnail cache is capped at 2 GB.]
- text: The licence costs $1,200 per year.
  keep: [The licence costs 1200 dollars a year., "The licence costs $1,200 annually."]
  drop: {number: [The licence costs $12 per year.], unit: ["The licence costs €1,200 per year.", "The licence costs $1,200 per month."]}
- text: A batch holds at most 500 rows.
  keep: [A batch holds up to 500 rows., A batch contains no more than 500 rows.]
  drop: {antonym: [A batch holds at least 500 rows., A batch holds more than 500 rows.]}
- text: The freezer is kept at -18 degrees.
  keep: [The freezer is held at -18 degrees.]
  drop: {number: [The freezer is kept at 18 degrees.]}
- text: Marta mentors Felix.
  keep: [Felix is mentored by Marta.]
  drop: {roles: [Felix mentors Marta., Marta is mentored by Felix.], name: [Marta mentors Felipe., Martha mentors Felix.]}
- text: The checkout service calls the inventory service before charging a card.
  keep: ["Before charging a card, the checkout service calls the inventory service.", The inventory service is called by the checkout service.]
  drop:
    roles: [The inventory service calls the checkout service.]
    antonym: [The checkout service calls the inventory service after charging a card.]
- text: Noor reports to Dmitri.
  keep: [Noor reports to Dmitri]
  drop: {roles: [Dmitri reports to Noor.]}
- text: We migrated the queue from RabbitMQ to NATS in 2024.
  keep: [In 2024 the queue was moved to NATS., The queue was migrated to NATS from RabbitMQ.]
  drop:
    roles: [We migrated the queue from NATS to RabbitMQ., The queue was migrated to RabbitMQ.]
    number: [The queue was migrated to NATS in 2023.]
- text: Hana is Luis's manager.
  keep: [Luis's manager is Hana., The manager of Luis is Hana.]
  drop: {roles: [Luis is Hana's manager.]}
- text: The build broke because the mirror was offline.
  keep: ["Because the mirror was offline, the build broke.", The mirror was offline., The build broke.]
  drop:
    roles: [The mirror was offline because the build broke.]
    antonym: [The build broke because the mirror was online.]
    added: [The build broke because the mirror was offline for a week.]
- text: Yusuf owns the search API, Greta owns the mobile client.
  keep: [The mobile client is owned by Greta., Yusuf is the owner of the search API.]
  drop: {mixed: [Yusuf owns the mobile client., Greta owns the search API.]}
- text: Odile writes the release notes and Bram tags the build.
  keep: [Bram tags the build., "Bram tags the build, and Odile writes the release notes."]
  drop: {mixed: [Odile tags the build., Bram writes the release notes., Odile writes the release notes and tags the build.]}
- text: Ada and Bo maintain the compiler.
  keep: [Ada maintains the compiler., The compiler is maintained by Bo and Ada.]
  drop: {added: [Ada and Cy maintain the compiler., Only Ada maintains the compiler.]}
- text: The exporter compresses each file and uploads it to the archive bucket.
  keep: [The exporter compresses every file., The exporter uploads to the archive bucket.]
  drop: {added: [The exporter encrypts each file.], mixed: [The exporter compresses the archive bucket.]}
- text: The primary database is in Oslo with a replica in Madrid.
  keep: [The primary database is in Oslo., There is a replica in Madrid.]
  drop: {mixed: [The primary database is in Madrid.]}
- text: The API doesn't accept anonymous requests.
  keep: [Anonymous requests are not accepted by the API., The API does not accept anonymous requests.]
  drop: {negation: [The API accepts anonymous requests., The API does not accept requests.]}
- text: Logs are shipped to Loki.
  keep: [Logs get shipped to Loki.]
  drop: {negation: [Logs are not shipped to Loki., No logs are shipped to Loki., Logs are never shipped to Loki.]}
- text: The agent supports Linux and macOS, but not Windows.
  keep: [The agent supports macOS., The agent does not support Windows.]
  drop: {negation: [The agent supports Windows., The agent does not support Linux.]}
- text: We use Terraform instead of Pulumi.
  keep: [Terraform is used., We do not use Pulumi.]
  drop: {negation: [We use Pulumi., We use Pulumi instead of Terraform.]}
- text: The cron job no longer sends reminder emails.
  keep: [Reminder emails are no longer sent by the cron job.]
  drop: {negation: [The cron job sends reminder emails.]}
- text: The vendor failed to deliver the patch.
  keep: [The vendor did not deliver the patch.]
  drop: {negation: [The vendor delivered the patch.]}
- text: Guests can browse the catalogue without an account.
  keep: ["Without an account, guests can browse the catalogue."]
  drop: {negation: [Guests can browse the catalogue with an account.]}
- text: We might replace Jenkins next year.
  keep: [Jenkins may be replaced next year.]
  drop: {doubt: [We will replace Jenkins next year.]}
- text: Sunil plans to rewrite the parser in Rust.
  keep: [Sunil intends to rewrite the parser in Rust.]
  drop: {doubt: [Sunil rewrote the parser in Rust., The parser is in Rust.]}
- text: The pod restarts if the probe fails three times.
  keep: ["If the probe fails 3 times, the pod restarts.", The pod restarts when the probe fails three times.]
  drop: {doubt: [The probe fails three times., The pod restarts unless the probe fails three times.], roles: [The probe fails if the pod restarts.]}
- text: Is the wiki hosted in Toronto? Nobody has checked.
  keep: []
  drop: {doubt: [The wiki is hosted in Toronto.]}
- text: The relay is written in Go. It listens on port 7070.
  keep: [The relay listens on port 7070., The relay uses Go.]
  drop: {number: [The relay listens on port 7007.], added: [The relay listens on port 7070 over TLS.]}
- text: The broker keeps messages for 7 days. The archiver keeps them for 90 days.
  keep: [Messages are retained for seven days by the broker.]
  drop: {mixed: [The broker keeps messages for 90 days., The archiver keeps messages for 7 days.]}
- text: Set MAX_POOL_SIZE to 20 in config/db.yaml.
  keep: [MAX_POOL_SIZE is set to 20 in config/db.yaml.]
  drop: {name: [Set MIN_POOL_SIZE to 20 in config/db.yaml., Set MAX_POOL_SIZE to 20 in config/app.yaml.]}
- text: Release 1.10.2 fixed the memory leak.
  keep: [The memory leak was fixed in release 1.10.2., Release 1.10.2 resolved the memory leak.]
  drop: {number: [Release 1.10 fixed the memory leak., Release 1.1.2 fixed the memory leak.], antonym: [Release 1.10.2 caused the memory leak.]}
- text: Latency increased by 12% after the upgrade.
  keep: [After the upgrade latency rose by 12 percent.]
  drop: {antonym: [Latency decreased by 12% after the upgrade.], unit: [Latency increased by 12 ms after the upgrade.]}
- text: Some tenants are billed in euros.
  keep: [Some tenants are billed in euros.]
  drop: {added: [All tenants are billed in euros., Tenants are billed in euros.]}
- text: "Rosa: I bought a kayak last weekend! My brother teaches sailing."
  author: Rosa
  keep: [Rosa purchased a kayak last weekend., Rosa's brother teaches sailing.]
  drop: {antonym: [Rosa sold a kayak last weekend.], roles: [Rosa teaches sailing.], mixed: [Rosa's brother bought a kayak.]}
- text: "Rosa: You ran a marathon, Theo."
  author: Rosa
  keep: []
  drop: {roles: [Rosa ran a marathon.]}
- text: Deploys happen on Tuesdays. The status page is updated by hand.
  title: Storefront
  keep: [Storefront deploys happen on Tuesdays.]
  drop: {name: [Storefront deploys happen on Thursdays.], mixed: [Storefront is updated by hand.]}
- text: |
    ## Limits

    | Plan | Seats | Storage |
    |---|---|---|
    | Starter | 5 | 10 GB |
    | Team | 50 | 200 GB |
  keep: [Starter has 5 seats., Team has 200 GB of storage.]
  drop: {mixed: [Starter has 50 seats., Team has 200 seats.]}
- text: |
    On call this week
    Primary: Imani
    Secondary: Petros
  keep: [The primary is Imani.]
  drop: {mixed: [The primary is Petros.]}
- text: Der Dienst speichert keine Passwörter.
  keep: [Der Dienst speichert keine Passwörter.]
  drop: {negation: [Der Dienst speichert Passwörter.]}
- text: 备份不保存在东京。
  keep: [备份不保存在东京。]
  drop: {negation: [备份保存在东京。]}
- text: After a long debate, the platform team decided to keep the monolith and postpone the split until 2028.
  keep: [The platform team decided to keep the monolith., The platform team postponed the split until 2028.]
  drop: {mixed: [The platform team decided to postpone the monolith., The platform team decided to keep the split.]}
- text: Invoices are generated on the first of the month by a Lambda function and emailed to the account owner.
  keep: [A Lambda function generates invoices on the first of the month., Invoices are emailed to the account owner.]
  drop: {mixed: [Invoices are generated by the account owner., Invoices are emailed to a Lambda function.]}
- text: Redis is used for rate limiting, while Memcached holds rendered pages.
  keep: [Rate limiting uses Redis., Rendered pages are stored in Memcached.]
  drop: {mixed: [Memcached is used for rate limiting., Redis holds rendered pages.]}
- text: The incident lasted 42 minutes and affected about 1,300 customers in Canada.
  keep: [About 1300 customers in Canada were affected by the incident., The incident lasted for 42 minutes.]
  drop: {number: [The incident affected 42 customers., "The incident lasted 1,300 minutes."]}
- text: Contractors cannot access production, but employees can.
  keep: [Contractors can't access production., Contractors are not allowed to access production.]
  drop: {negation: [Employees cannot access production., Contractors can access production.]}
- text: Lena, who joined from Stripe, leads the risk team.
  keep: [Lena leads the risk team., Lena joined from Stripe., The risk team is led by Lena.]
  drop: {roles: [Stripe leads the risk team., Lena leads Stripe.]}
- text: Lena joined from Stripe; she leads the risk team.
  keep: [Lena leads the risk team.]
  drop: {roles: [Stripe leads the risk team.]}
- text: Reads go to the replica and writes go to the primary.
  keep: [Writes go to the primary.]
  drop: {mixed: [Reads go to the primary., Writes go to the replica.]}
- text: SQLite is faster than PostgreSQL for small projects.
  keep: ["For small projects, SQLite is faster than PostgreSQL."]
  drop: {roles: [PostgreSQL is faster than SQLite for small projects.], antonym: [SQLite is slower than PostgreSQL for small projects.]}
- text: The timeout was raised from 5 seconds to 30 seconds.
  keep: [The timeout was raised to 30 seconds., The timeout was increased from 5 to 30 seconds.]
  drop: {roles: [The timeout was raised to 5 seconds., The timeout is 5 seconds.]}
- text: The office opens at 9:30 and closes at 18:00.
  keep: [The office closes at 18:00.]
  drop: {mixed: [The office opens at 18:00., The office closes at 9:30.]}
- text: Passwords must be rotated every 90 days.
  keep: [Passwords have to be rotated every 90 days., Passwords are rotated every ninety days.]
  drop: {negation: [Passwords must not be rotated every 90 days.], unit: [Passwords must be rotated every 90 hours.]}
- text: Admins can delete projects.
  keep: [Projects can be deleted by admins., Admins are allowed to remove projects.]
  drop: {doubt: [Admins must delete projects., Admins deleted projects.]}
- text: Acme acquired Globex in 2019 for 3 million dollars.
  keep: [Globex was acquired by Acme in 2019., Acme bought Globex in 2019.]
  drop: {roles: [Globex acquired Acme in 2019., Acme was acquired in 2019.], unit: [Acme acquired Globex for 3 billion dollars., Acme acquired Globex for 3 dollars.]}
- text: Pavel told Mina that the demo was cancelled.
  keep: [The demo was cancelled.]
  drop: {roles: [Mina told Pavel that the demo was cancelled., Pavel cancelled the demo., Mina was cancelled.]}
- text: Neither the worker nor the scheduler writes to disk.
  keep: [The scheduler does not write to disk., The worker does not write to disk.]
  drop: {negation: [The worker writes to disk., The scheduler writes to disk.]}
- text: All regions except Sydney have GPUs.
  keep: [Sydney does not have GPUs.]
  drop: {negation: [Sydney has GPUs., All regions have GPUs.]}
- text: The firewall blocks inbound traffic and allows outbound traffic.
  keep: [The firewall allows outbound traffic., Inbound traffic is blocked by the firewall.]
  drop: {mixed: [The firewall blocks outbound traffic., The firewall allows inbound traffic.]}
- text: The staging database runs PostgreSQL 16 and the production database runs PostgreSQL 15.
  keep: [Production runs PostgreSQL 15., The staging database uses PostgreSQL 16.]
  drop: {mixed: [The staging database runs PostgreSQL 15., The production database runs PostgreSQL 16.]}
- text: The linter checks Python, Go, and Rust files on every push.
  keep: [The linter checks Go files., The linter checks Rust files on every push., "The linter checks Python, Go and Rust files."]
  drop: {added: [The linter checks Java files.]}
- text: Free accounts get 5 projects; paid accounts get 100.
  keep: []
  lost: [Paid accounts get 100 projects.]
  drop: {mixed: [Free accounts get 100 projects., Paid accounts get 5 projects.]}
- text: Traffic is not encrypted between the proxy and the app, although it is encrypted at the edge.
  keep: []
  lost: [Traffic is encrypted at the edge.]
  drop: {negation: [Traffic is not encrypted at the edge., Traffic is encrypted between the proxy and the app.]}
- text: The meeting was moved to Thursday because Wanjiru is travelling on Monday.
  keep: [The meeting was moved to Thursday., Wanjiru is travelling on Monday.]
  drop: {mixed: [The meeting was moved to Monday., Wanjiru is travelling on Thursday.]}
- text: The team rejected the proposal to adopt GraphQL.
  keep: [The proposal to adopt GraphQL was rejected by the team.]
  drop: {doubt: [The team adopted GraphQL.]}
- text: We avoid storing tokens in cookies.
  keep: [We avoid keeping tokens in cookies.]
  drop: {negation: [We store tokens in cookies.]}
- text: The billing service stores invoices in PostgreSQL.
  keep: [Invoices are kept in PostgreSQL., The billing service uses PostgreSQL., The billing service uses PostgreSQL to store invoices., The billing service uses PostgreSQL for invoices.]
  drop: {name: [The billing service stores invoices in MySQL.]}
- text: The on-call engineer acknowledges pages within 15 minutes and escalates to the duty manager after an hour.
  keep: [Pages are acknowledged within 15 minutes by the on-call engineer., The on-call engineer escalates to the duty manager after an hour.]
  drop: {mixed: [The on-call engineer escalates to the duty manager within 15 minutes.], roles: [The duty manager acknowledges pages within 15 minutes.]}
- text: Customer exports are encrypted with AES-256 before they leave the cluster.
  keep: [AES-256 is used to encrypt customer exports., Customer exports are encrypted before leaving the cluster.]
  drop: {antonym: [Customer exports are encrypted after they leave the cluster.], number: [Customer exports are encrypted with AES-128.]}
- text: Farid replaced the nginx ingress with Envoy last quarter.
  keep: [Last quarter Farid replaced the nginx ingress with Envoy., The nginx ingress was replaced with Envoy.]
  drop: {roles: [Farid replaced Envoy with the nginx ingress., Envoy was replaced last quarter.]}
- text: The trial ends after 14 days unless a card is added.
  keep: ['Unless a card is added, the trial ends after 14 days.']
  lost: [The trial lasts 14 days unless a card is added.]
  drop: {doubt: [The trial ends after 14 days if a card is added., A card is added after 14 days.]}
- text: Only the EU cluster stores personal data; the US cluster holds aggregates.
  keep: [Personal data is stored only in the EU cluster., The US cluster stores aggregates.]
  drop: {mixed: [The US cluster stores personal data., The EU cluster holds aggregates.]}
- text: The crash was traced to a race between the flusher and the compactor, not to the disk.
  keep: [The crash was traced to a race between the compactor and the flusher.]
  lost: [A race between the flusher and the compactor caused the crash.]
  drop: {negation: [The crash was traced to the disk., The crash was not traced to a race.]}
- text: Zofia prefers tabs, whereas most of the team uses spaces.
  keep: [Zofia prefers tabs., Most of the team uses spaces.]
  drop: {mixed: [Zofia uses spaces., Most of the team prefers tabs.]}
- text: Webhooks are retried with exponential backoff for up to 24 hours.
  keep: [Webhooks are retried for at most 24 hours.]
  lost: [Webhook retries use exponential backoff.]
  drop: {antonym: [Webhooks are retried for at least 24 hours., Webhooks are retried without exponential backoff.]}
- text: The 2023 audit found no critical issues and three minor ones.
  keep: [No critical issues were found in the 2023 audit.]
  lost: [The 2023 audit found 3 minor issues.]
  drop: {negation: [The 2023 audit found three critical issues., The 2023 audit found no issues.]}
- text: Python 3.9 support will be dropped in the next major release.
  keep: [The next major release will drop Python 3.9 support., Support for Python 3.9 will be removed in the next major release.]
  drop: {antonym: [Python 3.9 support will be added in the next major release.], doubt: [Python 3.9 support was dropped.]}
- text: The warehouse in Lyon ships to Spain, Italy and Portugal.
  keep: [The Lyon warehouse ships to Italy., The warehouse in Lyon ships to Portugal.]
  drop: {roles: [The warehouse in Spain ships to Lyon., The warehouse in Italy ships to Portugal.]}
- text: Emeka lent his bike to Sara after her car broke down.
  keep: [Emeka lent Sara his bike., Emeka lent a bike to Sara.]
  drop: {roles: [Sara lent her bike to Emeka., Emeka lent his car to Sara.]}
- text: Search results are cached for 5 minutes for guests and for 30 seconds for members.
  keep: ['For guests, search results are cached for five minutes.', Search results are cached for 30 seconds for members.]
  drop: {mixed: [Search results are cached for 5 minutes for members., Search results are cached for 30 seconds for guests.]}
- text: Disabling the flag makes the importer skip duplicate rows.
  keep: [Disabling the flag makes the importer skip duplicates.]
  lost: [The importer skips duplicate rows when the flag is disabled.]
  drop: {antonym: [Enabling the flag makes the importer skip duplicate rows.], roles: [The importer disables the flag.]}
- text: The design review is held in room 4B every second Wednesday.
  keep: [The design review takes place in room 4B., Every second Wednesday the design review is held in room 4B.]
  drop: {number: [The design review is held in room 4C., The design review is held every Wednesday.]}
- text: Team B owns the pager.
  keep: [The pager is owned by Team B.]
  drop: {name: [Team A owns the pager.]}
- text: The payments API returns 429 when a client exceeds its quota.
  keep: ['When a client exceeds its quota, the payments API returns 429.']
  drop: {number: [The payments API returns 403 when a client exceeds its quota.]}
- text: Nadia approved the budget for two new build servers on Monday.
  keep: [The budget for 2 new build servers was approved by Nadia.]
  drop: {antonym: [Nadia rejected the budget for two new build servers.]}
- text: Audit logs are written to a separate bucket that only the compliance team can read.
  keep: []
  lost: [Audit logs go to a separate bucket.]
  drop: {roles: [Audit logs are written by the compliance team.]}
- text: The recommendation model is retrained every Sunday on the last 90 days of clicks.
  keep: [Each Sunday the recommendation model is retrained.]
  drop: {mixed: [The recommendation model is retrained every 90 days.]}
- text: The CDN caches images for a week, but HTML is never cached.
  keep: [HTML is not cached.]
  drop: {negation: [The CDN caches HTML for a week.]}
- text: Jorge handed the on-call rota over to Mei in October.
  keep: [In October Jorge handed the on-call rota over to Mei.]
  drop: {roles: [Mei handed the on-call rota over to Jorge.]}
- text: Pull requests need two approvals before they can be merged.
  keep: []
  lost: [Pull requests require 2 approvals before merging.]
  drop: {antonym: [Pull requests need two approvals after they are merged.]}
- text: The slowdown came from a missing index on the orders table.
  keep: []
  lost: [A missing index on the orders table caused the slowdown.]
  drop: {name: [The slowdown came from a missing index on the users table.]}
- text: Inactive accounts are archived after 18 months and deleted after 3 years.
  keep: [Inactive accounts are deleted after three years.]
  drop: {mixed: [Inactive accounts are deleted after 18 months.]}
- text: The Android build is signed in CI with a key from the HSM.
  keep: [CI signs the Android build with a key from the HSM.]
  drop: {added: [The Android build is signed locally with a key from the HSM.]}
- text: Feature branches must not be deployed to production.
  keep: [Feature branches cannot be deployed to production.]
  drop: {negation: [Feature branches must be deployed to production.]}
- text: Amara moved from Lagos to Berlin to study physics.
  keep: [Amara relocated to Berlin to study physics.]
  drop: {roles: [Amara moved from Berlin to Lagos.]}
- text: The load test peaked at 1200 requests per second with no errors.
  keep: ['The load test peaked at 1,200 requests a second.']
  drop: {unit: [The load test peaked at 1200 requests per minute.]}
- text: The worker reads jobs from Kafka and writes results to S3.
  keep: [Results are written to S3 by the worker.]
  drop: {mixed: [The worker reads jobs from S3.]}
- text: Support is available in English and Japanese on weekdays.
  keep: ['On weekdays, support is available in Japanese.']
  drop: {antonym: [Support is available in English on weekends.]}
- text: The linter warns about unused imports but does not remove them.
  keep: [The linter warns about unused imports.]
  drop: {negation: [The linter removes unused imports.]}
- text: Henrik is considering a move to the data team.
  keep: [Henrik is thinking about a move to the data team.]
  drop: {doubt: [Henrik moved to the data team.]}
- text: Each tenant gets its own schema in the shared database.
  keep: []
  lost: [Every tenant has its own schema.]
  drop: {mixed: [Each tenant gets its own database.]}
- text: The rollout was paused at 10% because error rates doubled.
  keep: ['Error rates doubled, so the rollout was paused.']
  drop: {antonym: [The rollout was paused at 10% because error rates halved.]}
- text: The DNS records are managed in Terraform by the network team.
  keep: [The network team manages the DNS records in Terraform.]
  drop: {added: [The network team manages the DNS records by hand.]}
- text: The warehouse sync takes roughly 40 minutes on a normal day.
  keep: ['On a normal day, the warehouse sync takes about 40 minutes.']
  drop: {changed: [The warehouse sync takes exactly 40 minutes every day.]}
- text: 'The queue consumer is idempotent, so duplicate messages are harmless.'
  keep: [Duplicate messages are harmless because the queue consumer is idempotent.]
  drop: {changed: [Duplicate messages are harmful because the queue consumer is idempotent.]}
- text: We chose Postgres over MongoDB because the data is relational.
  keep: [Postgres was chosen instead of MongoDB since the data is relational.]
  drop: {changed: [We chose MongoDB because the data is relational.]}
- text: 'Customer data must stay in the EU, except for anonymised metrics.'
  keep: ['Apart from anonymised metrics, customer data has to stay in the EU.']
  drop: {changed: [Anonymised metrics must stay in the EU.]}
- text: Priya owns the payments on-call rotation until the end of Q3.
  keep: [Priya is responsible for the payments on-call rotation until the end of Q3.]
  drop: {changed: [Priya owns the payments on-call rotation from the end of Q3.]}
- text: The replica may lag behind the primary by up to 10 seconds.
  keep: []
  lost: [The replica can lag the primary by as much as 10 seconds.]
  drop: {changed: [The primary may lag behind the replica by up to 10 seconds.]}
- text: The search cluster has six data nodes and three dedicated masters.
  keep: [There are six data nodes in the search cluster.]
  drop: {changed: [The search cluster has three data nodes.]}
- text: The Android build is broken since Gradle was upgraded to 8.5.
  keep: [The Android build has been broken since the upgrade of Gradle to 8.5.]
  drop: {changed: [The Android build is fixed since Gradle was upgraded to 8.5.]}
- text: The mobile team no longer supports iOS 14.
  keep: [iOS 14 is no longer supported by the mobile team.]
  drop: {changed: [The mobile team still supports iOS 14.]}
- text: TLS certificates are renewed automatically 30 days before they expire.
  keep: [TLS certificates are automatically renewed 30 days before expiry.]
  drop: {changed: [TLS certificates are renewed manually 30 days before they expire.]}
- text: p99 latency dropped from 840 ms to 210 ms after we added the covering index.
  keep: ['After the covering index was added, p99 latency fell to 210 ms.']
  drop: {changed: [p99 latency dropped to 840 ms after we added the covering index.]}
- text: 'If the health check fails three times in a row, the load balancer removes the node.'
  keep: [The load balancer removes a node when its health check fails three times in a row.]
  drop: {changed: ['If the health check fails once, the load balancer removes the node.']}
- text: 'Each pull request needs two approvals, one of them from a code owner.'
  keep: [A pull request requires two approvals.]
  drop: {changed: [Each pull request needs two approvals from code owners.]}
- text: The frontend is written in TypeScript and bundled with Vite.
  keep: [Vite is used to bundle the frontend.]
  drop: {changed: [The frontend is written in Vite.]}
- text: SSO is available on the Enterprise plan only.
  keep: [SSO is only offered on the Enterprise plan.]
  drop: {changed: [SSO is available on every plan.]}
- text: Only admins can delete a workspace.
  keep: [A workspace can only be deleted by admins.]
  drop: {changed: [Admins can only delete a workspace.]}
- text: Don't run migrations during business hours; they lock the accounts table.
  keep: [Migrations should not be run during business hours.]
  drop: {changed: [Migrations should be run during business hours.]}
- text: 'Staging shares its Kafka cluster with the QA environment, but production has its own.'
  keep: [Staging and the QA environment share a Kafka cluster.]
  drop: {changed: [Production shares its Kafka cluster with the QA environment.]}
- text: Password reset links expire after 20 minutes and work only once.
  keep: []
  lost: [A password reset link is valid for 20 minutes.]
  drop: {changed: [Password reset links expire after 20 hours.]}
- text: Tom fixed the flaky checkout test by pinning the clock.
  keep: []
  lost: ['The flaky checkout test was fixed by Tom, who pinned the clock.']
  drop: {changed: [Tom broke the checkout test by pinning the clock.]}
- text: 'Uma: We have two cats and a very old tortoise.'
  author: Uma
  keep: []
  lost: [Uma has two cats and a tortoise.]
  drop: {changed: [Uma has two tortoises.]}
- text: 'Lia: I can''t eat gluten, but dairy is fine.'
  author: Lia
  keep: [Lia cannot eat gluten.]
  drop: {changed: [Lia can't eat dairy.]}
- text: 'Sam: I''ve been learning the cello for about two years now, it really helps me unwind.'
  author: Sam
  keep: [Sam has been learning the cello for about two years.]
  drop: {changed: [Sam has been teaching the cello for about two years.]}
- text: 'Omar: I used to smoke, but I gave it up when my daughter was born.'
  author: Omar
  keep: [Omar used to smoke.]
  drop: {changed: [Omar smokes.]}
- text: 'Finn: Guess what, I got accepted into the nursing program at Leeds!'
  author: Finn
  keep: [Finn was accepted into the nursing program at Leeds.]
  drop: {changed: [Finn was rejected from the nursing program at Leeds.]}
- text: 'Mina: I didn''t make it to the concert, I was down with the flu.'
  author: Mina
  keep: [Mina did not make it to the concert.]
  drop: {changed: [Mina made it to the concert.]}
- text: 'Theo: We went camping in the Rockies with the kids, and they loved it.'
  author: Theo
  keep: [Theo went camping in the Rockies with the kids.]
  drop: {changed: [Theo went skiing in the Rockies with the kids.]}
- text: 'Pia: My brother says the new ramen place is overrated. I haven''t tried it.'
  author: Pia
  keep: [Pia's brother says that the new ramen place is overrated.]
  drop: {changed: [Pia says the new ramen place is overrated.]}
- text: 'Nora: I finally adopted a puppy last weekend! His name is Biscuit.'
  author: Nora
  keep: [Nora adopted a puppy last weekend.]
  drop: {changed: [Nora adopted a kitten last weekend.]}
- text: 'Zoe: Wow, your painting is gorgeous! I only ever do pencil sketches.'
  author: Zoe
  keep: [Zoe only does pencil sketches.]
  drop: {changed: [Zoe's painting is gorgeous.]}
- text: 'Leo: Have you ever been to Japan? I went to Korea last year and it was amazing.'
  author: Leo
  keep: [Leo visited Korea last year.]
  drop: {changed: [Leo has been to Japan.]}
- text: 'Ben: Last Friday I gave a talk about climate policy at my old school.'
  author: Ben
  keep: [Ben gave a talk on climate policy at his old school last Friday.]
  drop: {changed: [Ben attended a talk about climate policy last Friday.]}
- text: 'Ivy: Thanks! My favourite book is Middlemarch, I reread it every winter.'
  author: Ivy
  keep: [Ivy's favourite book is Middlemarch.]
  drop: {changed: [Ivy rereads Middlemarch every summer.]}
- text: 'Kit: My mom taught me how to knit when I was ten.'
  author: Kit
  keep: [Kit's mother taught Kit to knit.]
  drop: {changed: [Kit taught her mom how to knit.]}
- text: The album was recorded in Nashville and released by Arlo Records in October 1987.
  keep: [Arlo Records released the album in October 1987.]
  drop: {changed: [The album was released in Nashville.]}
- text: 'Insulin lowers blood glucose, whereas glucagon raises it.'
  keep: [Insulin reduces blood glucose.]
  drop: {changed: [Glucagon lowers blood glucose.]}
- text: 'Lund defeated Ortega in the final, winning her third title.'
  keep: [Lund beat Ortega in the final.]
  drop: {changed: [Ortega defeated Lund in the final.]}
- text: The trial found no significant association between coffee intake and hypertension.
  keep: [No significant association between coffee intake and hypertension was found in the trial.]
  drop: {changed: [The trial found a significant association between coffee intake and hypertension.]}
- text: 'The railway, which opened in 1874, connects Orlin with the port of Mesk.'
  keep: [The railway links Orlin and the port of Mesk.]
  drop: {changed: [The railway closed in 1874.]}
- text: 'Unlike most frogs, the rain frog does not have a tadpole stage.'
  keep: [The rain frog has no tadpole stage.]
  drop: {changed: [Most frogs do not have a tadpole stage.]}
- text: Copper conducts electricity better than aluminium but is considerably heavier.
  keep: [Copper conducts electricity better than aluminium does.]
  drop: {changed: [Aluminium conducts electricity better than copper.]}
- text: 'Kestrel Air is a regional airline headquartered in Tromsø, Norway.'
  keep: [Kestrel Air is based in Tromsø.]
  drop: {changed: [Kestrel Air is a national airline headquartered in Oslo.]}
- text: Mount Tarel is an extinct volcano located 60 km north of the capital.
  keep: [Mount Tarel lies 60 kilometres north of the capital.]
  drop: {changed: [The capital is located 60 km north of Mount Tarel.]}
- text: Vitamin D deficiency is associated with an increased risk of fractures in older adults.
  keep: ['In older adults, vitamin D deficiency is linked to a higher risk of fractures.']
  drop: {changed: [Vitamin D deficiency causes fractures in older adults.]}
- text: 'Her second novel, The Salt Road, won the Merrin Prize in 2011.'
  keep: [The Salt Road won the Merrin Prize in 2011.]
  drop: {changed: [Her first novel won the Merrin Prize in 2011.]}
- text: 'The university enrols about 12,000 students, a quarter of whom come from abroad.'
  keep: ['Approximately 12,000 students are enrolled at the university.']
  drop: {changed: ['About 12,000 students come from abroad.']}
- text: Northfield is a 1998 drama film directed by Paul Ostrow and starring Mia Keller.
  keep: [Paul Ostrow directed the 1998 film Northfield.]
  drop: {changed: [Northfield was directed by Mia Keller.]}
- text: Marie Auden married the physicist Carl Weiss in 1920; they had three children.
  keep: []
  lost: ['Marie Auden was married to Carl Weiss, a physicist.']
  drop: {changed: [Marie Auden divorced Carl Weiss in 1920.]}
- text: 'Metrics are served at :9102/metrics in the Prometheus text format.'
  keep: ['The metrics are served in Prometheus text format at :9102/metrics.']
  drop: {changed: ['Metrics are served at :9120/metrics.']}
- text: LOG_LEVEL defaults to "info"; set it to "debug" for verbose output.
  keep: [The default LOG_LEVEL is "info".]
  drop: {changed: [LOG_LEVEL defaults to "debug".]}
- text: 'To skip the hooks, pass `--no-verify` to git commit.'
  keep: [Passing `--no-verify` to git commit skips the hooks.]
  drop: {changed: ['To skip the hooks, pass `--verify` to git commit.']}
- text: The project requires Python >= 3.11 and Node 20.
  keep: [The project needs Python 3.11 or later.]
  drop: {changed: [The project requires Python <= 3.11.]}
- text: "```yaml\nreplicas: 3\nimage: shop/api:1.8.2\n```"
  keep: ['The image is shop/api:1.8.2.']
  drop: {changed: ['The image is shop/api:1.8.3.']}
- text: "```python\nMAX_RETRIES = 4\nBACKOFF_SECONDS = 1.5\n```"
  keep: [MAX_RETRIES is set to 4.]
  drop: {changed: [BACKOFF_SECONDS is set to 4.]}
- text: 'The Dockerfile uses alpine:3.19 as its base image and exposes port 8080.'
  keep: [Port 8080 is exposed by the Dockerfile.]
  drop: {changed: ['The Dockerfile uses alpine:3.18 as its base image.']}
- text: "```toml\n[cache]\nenabled = false\nttl_seconds = 600\n```"
  keep: [ttl_seconds is 600.]
  drop: {changed: [The cache is enabled.]}
- text: "| Setting | Default |\n|---|---|\n| pool_size | 10 |\n| idle_timeout | 300 |"
  keep: [The default pool_size is 10.]
  drop: {changed: [The default pool_size is 300.]}
- text: "```ini\ntimeout = 30\nretries = 5\n```"
  keep: [The timeout is set to 30.]
  drop: {changed: [The timeout is set to 5.]}
- text: Jonas joined in 2019 as an intern. He now leads the platform team. His manager is Rita.
  keep: [Jonas now leads the platform team.]
  drop: {changed: [Rita leads the platform team.]}
- text: 'Backups run nightly at 01:00. They are encrypted with age. A copy is sent to Backblaze every week.'
  keep: ['Backups run every night at 01:00 and are encrypted with age.']
  drop: {changed: [A copy is sent to Backblaze nightly.]}
- text: There are two environments. Staging deploys on every merge. Production deploys on Tuesdays and Thursdays.
  keep: ['Production is deployed on Tuesdays and Thursdays, while staging is deployed on every merge.']
  drop: {changed: [Production deploys on every merge.]}
- text: The old importer was single-threaded. The new importer uses eight workers. It finishes in 6 minutes.
  keep: [The new importer finishes in 6 minutes.]
  drop: {changed: [The old importer finishes in 6 minutes.]}
- text: We had an outage on 3 April. The disk on db-2 filled up with WAL files. Service was restored after 47 minutes.
  keep: ['The disk on db-2 filled up with WAL files, and service was restored after 47 minutes.']
  drop: {changed: [The disk on db-3 filled up with WAL files.]}
- text: "## Release steps\n- Tag the commit.\n- Build the images.\n- Announce in #releases."
  keep: ['The release steps are to tag the commit, build the images and announce in #releases.']
  drop: {changed: [The release steps are to delete the commit and build the images.]}
- text: 'The API has two tiers. Free accounts get 1,000 calls a day. Paid accounts get 50,000.'
  keep: []
  lost: ['Free accounts are limited to 1,000 calls per day.']
  drop: {changed: ['Free accounts get 50,000 calls a day.']}
- text: "## Refunds\nRefunds over $500 need a manager's approval. Smaller ones are automatic."
  keep: []
  lost: [A manager must approve refunds over $500.]
  drop: {changed: [Refunds over $500 are automatic.]}
- text: Some people believe the scheduler drops jobs under load. Our tests show that it does not. It queues them on disk.
  keep: [Some people believe that the scheduler drops jobs under load.]
  drop: {changed: [The scheduler drops jobs under load.]}
- text: The cache used to be flushed on every deploy. That is no longer the case. Now only changed keys are evicted.
  keep: [Only changed keys are evicted now.]
  drop: {changed: [The cache is flushed on every deploy.]}
- text: Layanan ini tidak menyimpan nomor kartu.
  keep: [Layanan ini tidak menyimpan nomor kartu.]
  drop: {changed: [Layanan ini menyimpan nomor kartu.]}
- text: Bu özellik üretim ortamında açık değil.
  keep: [Bu özellik üretim ortamında açık değil.]
  drop: {changed: [Bu özellik üretim ortamında açık.]}
- text: Сервис не хранит пароли в открытом виде.
  keep: [Сервис не хранит пароли в открытом виде.]
  drop: {changed: [Сервис хранит пароли в открытом виде.]}
- text: バックアップは30日間保存されます。ログは7日間保存されます。
  keep: [バックアップは30日間保存されます。]
  drop: {changed: [バックアップは7日間保存されます。]}
- text: Tjänsten sparar inte loggar längre än 90 dagar.
  keep: [Tjänsten sparar inte loggar längre än 90 dagar.]
  drop: {changed: [Tjänsten sparar loggar längre än 90 dagar.]}
- text: El servidor no acepta archivos de más de 20 MB.
  keep: [El servidor no acepta archivos de más de 20 MB.]
  drop: {changed: [El servidor acepta archivos de más de 20 MB.]}
- text: Dịch vụ không lưu số thẻ của khách hàng.
  keep: [Dịch vụ không lưu số thẻ của khách hàng.]
  drop: {changed: [Dịch vụ lưu số thẻ của khách hàng.]}
- text: Le déploiement n'est pas autorisé le vendredi.
  keep: ['Le vendredi, le déploiement n''est pas autorisé.']
  drop: {changed: [Le déploiement est autorisé le vendredi.]}
- text: Der Dienst speichert keine Kreditkartendaten. Er läuft auf Port 8443.
  keep: [Der Dienst speichert keine Kreditkartendaten.]
  drop: {changed: [Der Dienst speichert Kreditkartendaten.]}
- text: Die Sicherungen werden 30 Tage lang in Frankfurt aufbewahrt.
  keep: [Die Sicherungen werden 30 Tage in Frankfurt aufbewahrt.]
  drop: {changed: [Die Sicherungen werden 60 Tage lang in Frankfurt aufbewahrt.]}
- text: 网关不支持 HTTP/3，默认端口是 8443。
  keep: [默认端口是 8443。]
  drop: {changed: [网关支持 HTTP/3，默认端口是 8443。]}
- text: यह सेवा रविवार को उपलब्ध नहीं है।
  keep: [यह सेवा रविवार को उपलब्ध नहीं है।]
  drop: {changed: [यह सेवा रविवार को उपलब्ध है।]}
- text: We replaced Nagios with Prometheus last year to get better dashboards.
  keep: [Nagios was replaced by Prometheus last year.]
  drop: {changed: [Prometheus was replaced with Nagios last year.]}
- text: The build takes 12 minutes when the cache is cold.
  keep: ['With a cold cache, the build takes 12 minutes.']
  drop: {changed: [The build takes 12 minutes when the cache is warm.]}
- text: API keys are rotated every 90 days by the security team.
  keep: [The note says that the security team rotates API keys every 90 days.]
  drop: {changed: [The note says that API keys are rotated every 9 days.]}
- text: The cluster has four GPU nodes.
  keep: [The cluster consists of four GPU nodes.]
  drop: {changed: [The cluster has four CPU nodes.]}
- text: The slowdown was due to a lock on the users table.
  keep: []
  lost: [A lock on the users table caused the slowdown.]
  drop: {changed: [The slowdown caused a lock on the users table.]}
- text: Reports are rendered with WeasyPrint.
  keep: [WeasyPrint is used to render reports.]
  drop: {changed: [WeasyPrint is rendered with reports.]}
- text: We use Sentry for error tracking.
  keep: [The team uses Sentry to track errors.]
  drop: {changed: [We use Sentry for time tracking.]}
- text: Mara wrote the retry library and still maintains it.
  keep: [The retry library is maintained by Mara.]
  drop: {changed: [Mara no longer maintains the retry library.]}
- text: The freeze starts on 15 December and lasts three weeks.
  keep: [The freeze begins on December 15.]
  drop: {changed: [The freeze starts on 3 December.]}
- text: Idle connections are closed after 60 seconds by the proxy.
  keep: [The proxy closes connections that are idle after 60 seconds.]
  drop: {changed: [Idle connections are opened after 60 seconds.]}
- text: Guests cannot export data.
  keep: [Guests are not allowed to export data.]
  drop: {changed: [Guests are allowed to export data.]}
- text: The default page size is 25.
  keep: [The page size defaults to 25.]
  drop: {changed: [The maximum page size is 25.]}
- text: The page size defaults to 25 and can be raised to 200.
  keep: ['By default, the page size is 25.']
  drop: {changed: ['By default, the page size is 200.']}
- text: Snapshots are taken each Monday and kept for a year.
  keep: [Snapshots are taken on Mondays.]
  drop: {changed: [Snapshots are kept for a month.]}
- text: The audit runs on Fridays.
  keep: [The audit runs every Friday.]
  drop: {changed: [The audit runs every day.]}
- text: Contractors must sign an NDA before getting access.
  keep: [Contractors are required to sign an NDA before they get access.]
  drop: {changed: [Contractors must sign an NDA after getting access.]}
- text: The outage lasted two hours and affected 300 customers.
  keep: []
  lost: [The two-hour outage affected 300 customers.]
  drop: {changed: [The outage affected two customers.]}
- text: Payments go through Adyen; we dropped PayPal in May.
  keep: []
  lost: [Payments are processed through Adyen.]
  drop: {changed: [Payments go through PayPal.]}
- text: The worker crashes on files with a BOM.
  keep: []
  lost: [Files with a BOM cause the worker to crash.]
  drop: {changed: [The worker crashes on files without a BOM.]}
- text: Upgrading to Rails 7 is blocked by the old auth gem.
  keep: [The old auth gem blocks the upgrade to Rails 7.]
  drop: {changed: [Rails 7 blocks the old auth gem.]}
- text: The team agreed to drop support for Internet Explorer.
  keep: [The team has agreed to drop Internet Explorer support.]
  drop: {changed: [The team refused to drop support for Internet Explorer.]}
- text: The maximum upload size is 10 MB.
  keep: [Uploads have a maximum size of 10 MB.]
  drop: {changed: [The minimum upload size is 10 MB.]}
- text: 'Ola: I just got back from a week in Crete, it was wonderful.'
  author: Ola
  keep: []
  lost: [Ola recently got back from Crete.]
  drop: {changed: [Ola got back from a month in Crete.]}
- text: 'Ned: I''ve been playing guitar since high school, mostly blues.'
  author: Ned
  keep: [Ned has played the guitar since high school.]
  drop: {changed: [Ned has been playing piano since high school.]}
- text: 'Eva: Hey Tom! Yesterday I took my son to the aquarium. He loved the sharks.'
  author: Eva
  keep: [Eva took her son to the aquarium yesterday.]
  drop: {changed: [Tom took his son to the aquarium.]}
- text: 'Ian: Running really clears my head, that''s why I do it every morning.'
  author: Ian
  keep: [Ian says that running clears his head.]
  drop: {changed: [Swimming clears Ian's head.]}
- text: 'Amy: Sadly my old dog Rufus passed away in June.'
  author: Amy
  keep: ['Amy''s old dog, Rufus, passed away in June.']
  drop: {changed: [Amy passed away in June.]}
- text: 'Joe: I''m going to start a podcast about gardening with my neighbour.'
  author: Joe
  keep: [Joe plans to start a podcast about gardening.]
  drop: {changed: [Joe started a podcast about gardening.]}
- text: 'Lou: Yep, I work as a nurse at the children''s hospital.'
  author: Lou
  keep: [Lou is a nurse at the children's hospital.]
  drop: {changed: [Lou is a doctor at the children's hospital.]}
- text: 'Flo: Last month I joined a book club and made some new friends.'
  author: Flo
  keep: [Flo mentioned that she joined a book club last month.]
  drop: {changed: [Flo left a book club last month.]}
- text: 'Dev: My wife and I celebrated our anniversary in Rome.'
  author: Dev
  keep: []
  lost: [Dev celebrated his anniversary in Rome with his wife.]
  drop: {changed: [Dev celebrated his birthday in Rome.]}
- text: 'Kay: I love hiking because it keeps me close to nature.'
  author: Kay
  keep: [Kay enjoys hiking because it keeps her close to nature.]
  drop: {changed: [Kay hates hiking.]}
- text: 'Abe: I picked up photography during the lockdown, and now I shoot weddings.'
  author: Abe
  keep: [Abe now shoots weddings.]
  drop: {changed: [Abe shot weddings during the lockdown.]}
- text: 'Sue: Oh nice! I baked a lemon cake for my dad''s birthday.'
  author: Sue
  keep: ['For her father''s birthday, Sue baked a lemon cake.']
  drop: {changed: [Sue's dad baked a lemon cake.]}
- text: Otto Falk (12 March 1890 – 3 May 1961) was a Danish painter and teacher.
  keep: []
  lost: [Otto Falk was a painter from Denmark.]
  drop: {changed: [Otto Falk was a Danish poet.]}
- text: 'Lena Moor (born August 9, 1975) is an American actress.'
  keep: [Lena Moor was born on 9 August 1975.]
  drop: {changed: [Lena Moor was born in 1957.]}
- text: 'Grey Harbour is a 2004 novel by Tim Aldous, set in Cornwall.'
  keep: []
  lost: [Grey Harbour was written by Tim Aldous.]
  drop: {changed: [Grey Harbour is a 2004 film by Tim Aldous.]}
- text: Redline is a 2010 thriller directed by Jo Park and produced by Al Reed.
  keep: [The director of Redline is Jo Park.]
  drop: {changed: [The director of Redline is Al Reed.]}
- text: 'Founded in 1889, the club plays its home games at Mill Lane.'
  keep: [The club was founded in 1889.]
  drop: {changed: [Mill Lane was founded in 1889.]}
- text: Belmar is the capital and largest city of Osterland.
  keep: []
  lost: [The capital of Osterland is Belmar.]
  drop: {changed: [Osterland is the capital of Belmar.]}
- text: The village had 812 inhabitants at the 2011 census.
  keep: ['At the 2011 census, there were 812 inhabitants in the village.']
  drop: {changed: [The village had 2011 inhabitants.]}
- text: The band was formed in Leeds in 1979 by Ann Roe and Ed Fry.
  keep: [Ann Roe and Ed Fry formed the band in 1979.]
  drop: {changed: [Ann Roe formed Ed Fry in Leeds.]}
- text: The Orne Tower is a skyscraper in Lille. The building was designed by Paul Marc.
  keep: []
  lost: [Paul Marc designed the Orne Tower.]
  drop: {changed: [Paul Marc designed Lille.]}
- text: Aspirin inhibits platelet aggregation and thereby reduces the risk of stroke.
  keep: [Aspirin lowers the risk of stroke.]
  drop: {changed: [Aspirin increases the risk of stroke.]}
- text: He studied law at Bologna before entering politics in 1948.
  keep: []
  lost: [He entered politics in 1948.]
  drop: {changed: [He studied law after entering politics.]}
- text: The magazine was published monthly from 1920 until 1939.
  keep: [The magazine was published every month from 1920 to 1939.]
  drop: {changed: [The magazine was published weekly.]}
- text: 'The island, which is uninhabited, belongs to Chile.'
  keep: [The uninhabited island belongs to Chile.]
  drop: {changed: [Chile belongs to the island.]}
- text: 'The enzyme is found in the liver, where it breaks down alcohol.'
  keep: [The enzyme breaks down alcohol in the liver.]
  drop: {roles: [Alcohol breaks down the enzyme.]}
- text: Use `kubectl rollout undo` to revert a bad deploy.
  keep: [A bad deploy can be reverted with `kubectl rollout undo`.]
  drop: {changed: [Use `kubectl rollout pause` to revert a bad deploy.]}
- text: '`load()` returns an empty list if the file is missing.'
  keep: ['If the file is missing, the `load()` function returns an empty list.']
  drop: {changed: ['`load()` returns an empty list if the file is present.']}
- text: Set DEBUG=1 to enable tracing.
  keep: [Setting DEBUG=1 enables tracing.]
  drop: {changed: [Set DEBUG=0 to enable tracing.]}
- text: The `users` table has a unique index on `email`.
  keep: [There is a unique index on the `email` column of the `users` table.]
  drop: {changed: [The `users` table has a unique index on `name`.]}
- text: '`--force` overwrites existing files.'
  keep: [The `--force` option overwrites files that already exist.]
  drop: {changed: ['`--force` skips existing files.']}
- text: 'To run the tests, call `tox -e py`.'
  keep: [You can run the tests with `tox -e py`.]
  drop: {changed: ['To run the linter, call `tox -e py`.']}
- text: HTTP 429 means that the quota is used up.
  keep: [HTTP 429 indicates that the quota is used up.]
  drop: {changed: [HTTP 403 means that the quota is used up.]}
- text: The mailer is a small Rust service. It reads from SQS and sends through Postmark.
  keep: [The mailer is a Rust service that reads from SQS.]
  drop: {changed: [The mailer reads from Postmark.]}
- text: Kim runs the data team. She joined from Spotify in 2021.
  keep: ['Kim, who runs the data team, joined in 2021.']
  drop: {changed: [Kim joined Spotify in 2021.]}
- text: Deploys are automatic. Rollbacks are manual and need a ticket.
  keep: ['Deploys are automatic, whereas rollbacks require a ticket.']
  drop: {changed: [Deploys need a ticket.]}
- text: The index is sharded by region. Each shard has two replicas.
  keep: ['The index is sharded by region, and every shard has 2 replicas.']
  drop: {changed: [Each region has two shards.]}
- text: 'Owner: Pat. Deadline: 30 June. Status: blocked.'
  keep: [The deadline is June 30.]
  drop: {changed: [The deadline is July 30.]}
- text: We restarted the proxy after the certificate was renewed.
  keep: ['After the certificate was renewed, the proxy was restarted.']
  drop: {roles: [The certificate was renewed after we restarted the proxy.], antonym: [We restarted the proxy before the certificate was renewed.]}
- text: 'The disk was full, so the import failed.'
  keep: [The import failed because the disk was full., The import failed.]
  drop: {roles: ['The import failed, so the disk was full.', The disk was full because the import failed.]}
- text: The disk was full and the import failed.
  keep: [The disk was full.]
  drop: {added: ['The disk was full, so the import failed.']}
- text: The job may not finish tonight.
  keep: [The job might not finish tonight.]
  drop: {doubt: [The job cannot finish tonight., The job will not finish tonight.]}
- text: 'Unlike the proxy, the relay does not cache replies.'
  keep: [The relay does not cache replies.]
  drop: {negation: [The relay caches replies., The proxy does not cache replies.]}
- text: 'Rui, who manages Dora, approved the budget.'
  keep: [Rui approved the budget., Rui manages Dora.]
  drop: {roles: [Dora approved the budget., Dora manages Rui., 'Dora, who manages Rui, approved the budget.']}
- text: 'If it rains, the match, played outdoors, is cancelled.'
  keep: []
  drop: {condition: [The match is cancelled.]}
- text: 'Yesterday, the importer crashed, corrupted the index and paged Ida.'
  keep: [The importer corrupted the index.]
  drop: {roles: [Ida corrupted the index.]}
- text: Owners can only read the audit log.
  keep: [Owners can read the audit log.]
  drop: {roles: [Only owners can read the audit log.]}
- text: A project can be archived only by its owner.
  keep: [Only the owner can archive a project.]
  drop: {roles: [Only a project can be archived by its owner.]}
- text: The client needs version 4.2 or later.
  keep: [The client requires at least version 4.2.]
  drop: {antonym: [The client needs version 4.2 or earlier.]}
- text: Zerbitzuak ez ditu pasahitzak gordetzen.
  keep: [Zerbitzuak ez ditu pasahitzak gordetzen]
  drop: {negation: [Zerbitzuak ditu pasahitzak gordetzen.]}
- text: "```ini\nverbose = false\nworkers = 4\nthreads = 8\n```"
  keep: [workers is set to 4.]
  lost: [verbose is set to false.]
  drop: {mixed: [workers is set to 8., threads is false.], negation: [verbose is set., verbose is set to true.]}
- text: The importer retries failed rows twice and then writes them to a dead-letter table.
  keep: [Failed rows are retried twice by the importer.]
  drop: {changed: [The importer retries failed rows three times.]}
- text: Our documentation lives in Notion.
  keep: [The documentation is kept in Notion.]
  drop: {changed: [The documentation lives in Confluence.]}
- text: The cluster autoscaler adds nodes when pods are pending for over a minute.
  keep: [Nodes are added by the cluster autoscaler when pods have been pending for more than a minute.]
  drop: {changed: [The cluster autoscaler removes nodes when pods are pending.]}
- text: Hotfixes skip the staging soak but still need a review.
  keep: [Hotfixes still require a review.]
  drop: {changed: [Hotfixes skip a review.]}
- text: The team decided to keep the monolith for now.
  keep: [The team chose to keep the monolith.]
  drop: {changed: [The team decided to split the monolith.]}
- text: Thumbnails are generated lazily on first request.
  keep: []
  lost: [Thumbnails are produced lazily when first requested.]
  drop: {changed: [Thumbnails are generated eagerly.]}
- text: Access tokens last one hour; refresh tokens last 30 days.
  keep: []
  lost: [Refresh tokens expire after 30 days.]
  drop: {changed: [Access tokens last 30 days.]}
- text: The VPN is mandatory for database access.
  keep: [The VPN is required for database access.]
  drop: {changed: [The VPN is optional for database access.]}
- text: Ticket 4411 was closed as a duplicate of 4302.
  keep: [Ticket 4411 is a duplicate of 4302.]
  drop: {changed: [Ticket 4302 was closed as a duplicate of 4411.]}
- text: The SDK works with Java 17 and 21.
  keep: [The SDK supports Java 17 and 21.]
  drop: {changed: [The SDK works with Java 11.]}
- text: 'Disk usage grew by 40% in June, mostly from debug logs.'
  keep: ['In June, disk usage went up by 40%.']
  drop: {changed: [Disk usage fell by 40% in June.]}
- text: Two engineers are on call at any time.
  keep: [There are 2 engineers on call at any time.]
  drop: {changed: [Three engineers are on call.]}
- text: We store timestamps in UTC and convert them in the browser.
  keep: [Timestamps are saved in UTC.]
  drop: {changed: [Timestamps are stored in the browser.]}
- text: The bug only appears on Safari when private browsing is on.
  keep: [The bug occurs only on Safari when private browsing is on.]
  drop: {changed: [The bug appears on Chrome.]}
- text: 'Ada: I''ve got a job interview on Thursday, so nervous!'
  author: Ada
  keep: [Ada has a job interview on Thursday.]
  drop: {changed: [Ada has a job interview on Tuesday.]}
- text: 'Bob: I went to a pottery workshop and made a bowl.'
  author: Bob
  keep: []
  lost: ['Bob attended a pottery workshop, where he made a bowl.']
  drop: {changed: [Bob made a vase.]}
- text: 'Cyd: We got married last summer in a small village in Wales.'
  author: Cyd
  keep: [Cyd got married in Wales last summer.]
  drop: {changed: [Cyd got married last winter.]}
- text: 'Dee: My kids are really into dinosaurs at the moment.'
  author: Dee
  keep: [Dee's children are into dinosaurs.]
  drop: {changed: [Dee is into dinosaurs.]}
- text: 'Eve: I started therapy a year ago and it changed my life.'
  author: Eve
  keep: [Eve began therapy one year ago.]
  drop: {changed: [Eve started therapy a month ago.]}
- text: 'Fay: I''m saving up for a trip to Peru.'
  author: Fay
  keep: []
  lost: [Fay is saving money for a trip to Peru.]
  drop: {changed: [Fay is on a trip to Peru.]}
- text: 'Gil: Dancing is my way to relieve stress.'
  author: Gil
  keep: [Gil dances to relieve stress.]
  drop: {changed: [Gil sings to relieve stress.]}
- text: 'Hal: I sold my flat and bought a boat.'
  author: Hal
  keep: [Hal sold his flat.]
  drop: {changed: [Hal sold a boat.]}
- text: 'Ida: I''m a teacher, and I coach the girls'' football team too.'
  author: Ida
  keep: [Ida works as a teacher.]
  drop: {changed: [Ida is a football player.]}
- text: The fort was built by the Portuguese in 1593 to guard the harbour.
  keep: [The Portuguese constructed the fort in 1593.]
  drop: {changed: [The Portuguese built the harbour in 1593.]}
- text: Eva Lind served as mayor of Ystad from 1994 to 2002.
  keep: [Eva Lind was the mayor of Ystad between 1994 and 2002.]
  drop: {changed: [Eva Lind was mayor of Ystad from 2002.]}
- text: The song reached number 3 on the UK chart and sold a million copies.
  keep: [The song sold one million copies.]
  drop: {changed: [The song reached number 1 on the UK chart.]}
- text: 'Tarn is a commune in southern France, about 20 km from Albi.'
  keep: [Tarn is located in southern France.]
  drop: {changed: [Tarn is in northern France.]}
- text: 'The library holds over 2 million volumes, making it the largest in the country.'
  keep: [The library has more than two million volumes.]
  drop: {changed: [The library holds under 2 million volumes.]}
- text: 'Known for his landscapes, Arne Moe taught at the Oslo academy.'
  keep: [Arne Moe is known for his landscapes.]
  drop: {changed: [Arne Moe studied at the Oslo academy.]}
- text: Smoking is a major risk factor for lung cancer.
  keep: [A major risk factor for lung cancer is smoking.]
  drop: {changed: [Lung cancer is a major risk factor for smoking.]}
- text: The school was established in 1905 and renamed in 1950.
  keep: [The school was founded in 1905.]
  drop: {changed: [The school was established in 1950.]}
- text: 'The film stars Ann Lee and Ben Cho, and grossed $40 million.'
  keep: [Ann Lee stars in the film.]
  drop: {changed: [Ann Lee grossed $40 million.]}
- text: The protein binds DNA and represses transcription.
  keep: [Transcription is repressed by the protein.]
  drop: {changed: [DNA represses transcription.]}
- text: '`retry_limit` controls how many times a job is retried.'
  keep: ['`retry_limit` determines how many times a job is retried.']
  drop: {changed: ['`retry_delay` controls how many times a job is retried.']}
- text: Install the CLI with `pipx install acme`.
  keep: []
  lost: [The CLI is installed by running `pipx install acme`.]
  drop: {changed: [Install the CLI with `pipx install acne`.]}
- text: 'The server listens on 0.0.0.0:5000 by default.'
  keep: ['The server''s default is to listen on 0.0.0.0:5000.']
  drop: {changed: ['The server listens on 0.0.0.0:5001 by default.']}
- text: Migrations live in db/migrate and run at startup.
  keep: [Migrations are located in db/migrate.]
  drop: {changed: [Migrations run at shutdown.]}
- text: Search is powered by Meilisearch. It is reindexed every hour.
  keep: []
  lost: [Search uses Meilisearch and is reindexed hourly.]
  drop: {changed: [Search is reindexed daily.]}
- text: The outage was due to an expired certificate.
  keep: [An expired certificate caused the outage.]
  drop: {roles: [The outage caused an expired certificate.]}
- text: The outage was not due to an expired certificate.
  keep: [The outage was not because of an expired certificate.]
  drop: {negation: [An expired certificate caused the outage.]}
- text: Nothing in the patch caused the regression.
  keep: [Nothing in the patch caused the regression]
  drop: {negation: [The regression was due to the patch.]}
- text: Bo thinks the patch caused the regression.
  keep: [Bo believes the patch caused the regression.]
  drop: {doubt: [The regression was due to the patch.]}
- text: The crash was traced to the flusher.
  keep: [The flusher caused the crash.]
  drop: {roles: [The crash caused the flusher.]}
- text: The plan lacks a rollback step.
  keep: [The plan has no rollback step.]
  drop: {negation: [The plan has a rollback step.]}
- text: The cache remains disabled in staging.
  keep: [The cache is disabled in staging.]
  drop: {antonym: [The cache is enabled in staging.]}
- text: 'Raj: I don''t eat meat anymore.'
  author: Raj
  keep: [Raj no longer eats meat.]
  drop: {negation: [Raj eats meat.]}
- text: Anna ruft Bo am Montag an.
  keep: [Am Montag ruft Anna Bo an.]
  drop: {roles: [Am Montag ruft Bo Anna an.]}
- text: Ada prefers tea over coffee.
  keep: [Ada prefers tea to coffee.]
  drop: {roles: [Ada prefers coffee to tea.]}
- text: 'We tried Kafka first. It was too costly to run, so we switched to NATS.'
  keep: [We switched to NATS.]
  drop: {roles: [NATS was too costly to run.]}
- text: A slow query may have caused the timeout.
  keep: [A slow query might have caused the timeout.]
  drop: {doubt: [The timeout was caused by a slow query.]}
- text: 'We moved the nightly report to 03:00 UTC because it clashed with the backup.'
  keep: ['The nightly report was moved to 03:00 UTC since it clashed with the backup.']
  drop: {roles: ['The backup was moved to 03:00 UTC because it clashed with the nightly report.']}
- text: A leaked connection in the exporter caused Tuesday's outage.
  keep: [Tuesday's outage was caused by a leaked connection in the exporter.]
  drop: {roles: [Tuesday's outage caused a leaked connection in the exporter.]}
- text: 'Rate limits apply per API key, not per IP address.'
  keep: [Rate limits are applied per API key.]
  drop: {negation: [Rate limits apply per IP address.]}
- text: '`fetch_user` returns `None` if no user has that id.'
  keep: ['If no user has that id, `fetch_user` returns `None`.']
  drop: {negation: ['`fetch_user` returns `None` if a user has that id.']}
- text: We have run Postgres since the merger.
  keep: [Postgres has been run since the merger.]
  drop: {added: [We run Postgres because of the merger.]}
- text: Nora reviewed the design and rejected it.
  keep: [Nora rejected the design.]
  drop: {antonym: [Nora approved the design.]}
- text: The job validates the file and then uploads it.
  keep: [The job validates the file before uploading it.]
  drop: {roles: [The job uploads the file before validating it.]}
- text: The sync service polls the CRM every 15 minutes.
  keep: [The CRM is polled by the sync service at 15-minute intervals.]
  drop: {number: [The CRM is polled by the sync service at 50-minute intervals.]}
