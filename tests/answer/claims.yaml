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
  keep: [The timeout was raised to 30 seconds.]
  lost: [The timeout was increased from 5 to 30 seconds.]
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
  keep: [The scheduler does not write to disk.]
  lost: [The worker does not write to disk.]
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
  drop: {antonym: [Enabling the flag makes the importer skip duplicate rows.]}
  missed: [The importer disables the flag.]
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
  keep: []
  lost: [Henrik is thinking about a move to the data team.]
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
