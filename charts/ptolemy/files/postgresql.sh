# Starts the bundled PostgreSQL. Each step is safe to repeat, so a pod that is killed at any point recovers.
set -eu

if [ ! -d "$PGDATA" ]; then
  rm -rf "$PGDATA.new"
  initdb --pgdata="$PGDATA.new" --encoding=UTF8 --locale=C.UTF-8 --auth-local=trust --auth-host=scram-sha-256 \
    --no-instructions
  # The superuser has no password, so it can connect only from inside this container.
  echo "host ptolemy ptolemy,ptolemy_owner all scram-sha-256" >>"$PGDATA.new/pg_hba.conf"
  sync "$PGDATA.new/pg_hba.conf"
  mv "$PGDATA.new" "$PGDATA"
fi
# Mounting a volume may add group write permission, which PostgreSQL refuses.
chmod 700 "$PGDATA"

# A failed statement and an error's detail can quote a password or a memory, so neither is logged.
options="-c unix_socket_directories=$PGHOST -c log_min_error_statement=panic -c log_error_verbosity=terse"

pg_ctl start --timeout=86400 --options="$options -c listen_addresses=''"
psql --quiet --set=ON_ERROR_STOP=1 --set=VERBOSITY=terse --dbname=postgres <<'SQL'
\getenv password PASSWORD
\getenv migration_password MIGRATION_PASSWORD
SELECT format('CREATE ROLE %I LOGIN', name) FROM unnest(ARRAY['ptolemy', 'ptolemy_owner']) AS name
WHERE to_regrole(name) IS NULL \gexec
ALTER ROLE ptolemy PASSWORD :'password';
ALTER ROLE ptolemy_owner PASSWORD :'migration_password';
SELECT 'CREATE DATABASE ptolemy OWNER ptolemy_owner'
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'ptolemy') \gexec
REVOKE ALL ON DATABASE ptolemy FROM PUBLIC;
GRANT CONNECT ON DATABASE ptolemy TO ptolemy;
\connect ptolemy
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS vector;
ALTER EXTENSION vector UPDATE;
SQL
pg_ctl stop --timeout=86400

unset PASSWORD MIGRATION_PASSWORD
exec postgres $options -c "listen_addresses=*" -c shared_buffers=512MB
