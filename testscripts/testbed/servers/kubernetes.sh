conda 'kubernetes-server=1.34' 'kubernetes-client=1.34' etcd
