conda ansible-core
