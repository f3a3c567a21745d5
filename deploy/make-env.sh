#!/bin/sh
# Writes random passwords for compose.yaml to .env, beside this script. It never overwrites that file.
set -euC
umask 077
cat > "$(dirname "$0")/.env" <<END
REDIS_PASSWORD=$(openssl rand -hex 24)
AWS_ACCESS_KEY_ID=$(openssl rand -hex 10)
AWS_SECRET_ACCESS_KEY=$(openssl rand -hex 24)
FLOWER_BASIC_AUTH=admin:$(openssl rand -hex 12)
CHUNKMILL_CALLBACK_SECRET=whsec_$(openssl rand -base64 32)
END
