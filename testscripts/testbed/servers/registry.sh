debian docker-registry
provide docker-registry
