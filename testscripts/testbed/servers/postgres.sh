debian postgresql
bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
provide "$bin/initdb" "$bin/postgres"
