conda 'kubernetes-helm=4.2'
