debian pdns-server pdns-backend-lmdb
provide pdns_server pdnsutil
