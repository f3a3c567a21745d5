#!/usr/bin/env bash
# Indexes the sample documents in a throwaway PostgreSQL, then follows an edit and a deletion. Run it with `make pgvector`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tools=$here/../../.tools/postgres
PATH=$tools/bin:$PATH

if ! { command -v pg_config > /dev/null && [ -e "$(pg_config --sharedir)/extension/vector.control" ]; }; then
  mamba=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "Install PostgreSQL with pgvector, or micromamba, which can fetch them." >&2; exit 1; }
  echo "Installing conda-forge's postgresql and pgvector into .tools."
  "$mamba" create -q -y -p "$tools" -c conda-forge postgresql pgvector
fi
bin=$(pg_config --bindir)

work=$(mktemp -d /tmp/pgvector.XXXXXX)  # A socket's path must be short.
cd "$work"
server() { "$@"; }
if [ "$(id -u)" = 0 ]; then  # PostgreSQL does not run as root.
  chown nobody .
  server() { runuser -u nobody -- "$@"; }
fi
trap 'server "$bin/pg_ctl" stop --silent -D data || true; rm -rf "$work"' EXIT
server "$bin/initdb" --username postgres --auth trust --encoding UTF8 --no-locale --no-sync -D data > /dev/null
server "$bin/pg_ctl" start --silent -D data --log postgres.log -o "-c listen_addresses= -k $work -p 5432"
unset "${!PG@}"
export PGHOST=$work PGUSER=postgres

step() { printf '\n== %s\n' "$1"; }
ask() { step "$1"; python "$here/index.py" ask "$1"; }
sync() {
  # Counted with the model's own tokenizer, so that it reads every chunk to the end.
  chunkmill run documents collection --tokenizer Xenova/all-MiniLM-L6-v2 --max-tokens 128 > /dev/null
  python "$here/index.py" sync collection
}

cp -R "$here/../documents" .
step "First sync"
sync
ask "How deep should the furrows be cut?"
ask "At what river level must the gate be closed?"

step "Edit one sentence of handbook.md, and delete spare-parts.csv"
sed 's/above 1.4 m/above 1.25 m/' "$here/../documents/handbook.md" > documents/handbook.md
rm documents/spare-parts.csv
sync
ask "At what river level must the gate be closed?"

step "The index holds exactly what the collection does"
diff <("$bin/psql" -XAtc "SELECT id FROM chunks" | sort) <(chunkmill export collection | cut -d '"' -f 4 | sort)
echo "Yes."
