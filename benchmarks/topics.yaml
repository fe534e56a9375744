# A team's notes by topic, and broad questions about them. A language model wrote and labelled all of it.
questions:
  - What is this project about?
  - Give me an overview
  - What are the main topics?
  - Summarize everything you know
  - What have we been working on?
  - Catch me up
  - What's in these notes?
  - I'm new here, walk me through the system
topics:
  billing:
    - Invoices are generated on the first day of each month and emailed to the customer.
    - A failed card payment is retried three times before the subscription is paused.
    - Refunds above 500 euros need approval from finance before the payment is reversed.
    - VAT is added to the invoice according to the customer's billing country.
    - Annual subscriptions get two months free and are invoiced in advance.
    - A customer who upgrades mid-month is charged a prorated amount on the next invoice.
    - Stripe sends a webhook when a card payment succeeds or is disputed.
    - Credit notes are numbered in the same series as invoices.
    - Overdue invoices get a payment reminder after seven days.
    - Discount coupons apply to the subscription price but never to tax.
    - The billing project moved from flat prices to a charge for each seat.
    - Enterprise customers pay invoices by bank transfer within thirty days.
  database:
    - PostgreSQL is backed up every night and the backups are kept for thirty days.
    - The read replica of the database lags the primary by about two seconds.
    - Schema migrations must not lock a large table; create each index concurrently.
    - Autovacuum on the events table was tuned after the database grew bloated.
    - PgBouncer pools database connections in transaction mode.
    - Slow SQL queries are logged when they run for more than 200 ms.
    - The orders table is partitioned by month so that old rows are cheap to drop.
    - We practise restoring the database from a backup once a quarter.
    - The upgrade to PostgreSQL 17 used logical replication to a new primary.
  deployment:
    - Every merge to main builds a container image and deploys it to the staging cluster.
    - Production deploys roll out to a canary pod first, then to the whole Kubernetes cluster.
    - To roll back a bad release, run helm rollback with the previous revision.
    - No release is deployed to production on a Friday afternoon.
    - The CI pipeline signs each container image before it is pushed.
    - Kubernetes restarts a pod whose liveness probe fails three times.
    - Helm charts hold separate values for the staging and production clusters.
    - The cluster autoscaler adds nodes when pods stay pending.
  login:
    - Users log in with a password and a one-time code from an authenticator.
    - Passwords are hashed with Argon2 and must have at least twelve characters.
    - A login session expires after eight hours without activity.
    - Five wrong passwords lock the account for fifteen minutes.
    - Single sign-on lets users log in through their company's identity provider.
    - A password reset link is valid for one hour and works once.
  hiring:
    - Each candidate has a phone screen and two technical interviews.
    - Interviewers write their feedback on a candidate before the hiring debrief.
    - We are hiring two senior engineers and a recruiter this quarter.
    - A job offer stays open for a week while the candidate decides.
    - Employees get a bonus when a candidate they referred is hired.
  design:
    - Primary buttons are dark blue with white text and rounded corners.
    - The dark theme must keep a colour contrast of 4.5 to 1 for text.
    - Headings use the Inter font, and body text is 16 pixels.
    - Icons are drawn on a 24 pixel grid in the same colour as their text.
  kitchen:
    - The office coffee machine is descaled every Monday.
    - Lunch is delivered to the office kitchen at noon, with a vegetarian option.
    - Food left in the kitchen fridge is thrown out at the weekend.
    - Fruit, tea and coffee beans for the kitchen are ordered weekly.
  travel:
    - Book economy class for any flight shorter than six hours.
    - Hotels on a business trip may cost up to 180 euros a night.
    - Take the train instead of a flight when the trip is under four hours.
  mobile:
    - The iPhone app needs iOS 16, and the Android app needs version 11.
    - Push notifications reach the mobile app through Firebase on Android.
    - Apple's App Store review of the iPhone app takes about two days.
  privacy:
    - Under the GDPR, a request to erase personal data is met within thirty days.
    - A breach of personal data is reported to the privacy regulator within 72 hours.
    - Tracking cookies collect personal data only after the visitor consents.
